import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import { placeholdersFor } from '../../src/project/placeholders';
import { checkCases } from '../support/cases';
import { fixtureText, shell, shellWith, stdout } from '../support/fixtures';

const WORK = '/tmp/retake-0123456789/00/work';
const ODD = '/srv/my (old) café';

function placeholders(root: string, work: string | undefined, format = 2) {
  const project = { root, config: {}, configSource: undefined };
  return placeholdersFor(project, work, { values: new Map(), live: false }, format);
}

const json = (text: string) => JSON.stringify(text).replaceAll('/', '\\/');
const url = (file: string) => pathToFileURL(file).href;

/** How a program prints a path, and whether exactly that comes back from the placeholder. */
const PRINTED: Record<string, [(file: string) => string, boolean]> = {
  plain: [(file) => `a=${file}:${file}`, true],
  'a file URL': [url, true],
  'a URL path': [encodeURI, false],
  'a query': [(file) => `?p=${encodeURIComponent(file)}&q`, true],
  'a form': [(file) => new URLSearchParams({ file }).toString(), false],
  'a file URL in a query': [(file) => encodeURIComponent(url(file)), true],
  'JSON with escaped slashes': [json, true],
  'a file URL in such JSON': [(file) => json(url(file)), true],
  'ASCII JSON': [(file) => JSON.stringify(file).replace('é', '\\u00e9'), false],
  "Python's bytes": [(file) => `b'${file.replace('é', '\\xc3\\xa9')}'`, false],
  'octal bytes': [(file) => `"${file.replace('é', '\\303\\251')}"`, false],
  'a line of JSON text': [(file) => JSON.stringify(`a\n${file}`), true],
  'a shell word': [(file) => file.replace(/[ ()]/g, '\\$&'), false],
  'an option': [(file) => `-I${file}`, true],
  'a cleared line': [(file) => `\x1b[2K${file}`, true],
};

describe('the spellings of a folder', () => {
  for (const [title, [print, comesBack]] of Object.entries(PRINTED)) {
    it(`are the same in any checkout: ${title}`, () => {
      const [here, there] = [placeholders('/app', WORK), placeholders(ODD, `${ODD}-tmp/work`)];
      for (const [first, second] of [
        ['/app/a.txt', `${ODD}/a.txt`],
        [`${WORK}/a.txt`, `${ODD}-tmp/work/a.txt`],
      ] as const) {
        const stored = here.restore(print(first));
        assert.match(stored, /\$\{retake\./);
        assert.equal(there.restore(print(second)), stored);
        assert.equal(here.expand(stored), print(first));
        if (comesBack) assert.equal(there.expand(stored), print(second));
      }
    });
  }

  it('tell an encoded path from a plain one', () => {
    assert.equal(placeholders('/app', WORK).restore('/app %2Fapp'), '${retake.root} ${retake.root_encoded}');
  });

  it('take the way from the scratch folder to the root, and no other', () => {
    const restored = placeholders('/app', WORK).restore(
      '../../../../app/a ../../../../../app /apple /usr/app',
    );
    assert.equal(restored, '${retake.root_relative}/a ../../../../../app /apple /usr/app');
  });

  it("keep a shell's escapes in what a program is given", () => {
    const typed = 'cat /srv/my\\ \\(old\\)\\ café/a';
    const run = placeholders(ODD, WORK);
    for (const stored of [placeholders(ODD, undefined).restore(typed), run.folders.keepEscapes(typed)]) {
      assert.equal(run.expand(stored), typed);
      assert.equal(placeholders('/app', WORK).expand(stored), 'cat /app/a');
    }
  });

  it('are only the plain one in format 1', () => {
    const old = placeholders(ODD, WORK, 1);
    assert.equal(old.restore(`${ODD} ${url(ODD)}`), `\${retake.root} ${url(ODD)}`);
    assert.equal(old.expand('file://${retake.root}'), `file://${ODD}`);
  });
});

describe('the temporary folder of a run', () => {
  const listens = `require('net').createServer().listen(process.env.TMPDIR + '/' + 's'.repeat(70), function () {
    console.log(require('fs').readdirSync(process.env.TMPDIR)[0].length); this.close() })`;
  checkCases(
    {
      'has room for the name of a socket': [
        fixtureText({ format: 2, args: ['node', '-e', listens] }, stdout('70\n')),
        'passed',
      ],
      'is under no dot': [
        shellWith(
          { format: 2 },
          'echo $TMPDIR; cd $TMPDIR; pwd -P | grep -c "[.]"; cd ..; pwd',
          stdout('${retake.tmp}\n0\n${retake.work}/..\n'),
        ),
        'passed',
      ],
      'stays where a fixture puts files for it': [
        shellWith({ format: 2, files: { '.tmp/a': { lines: ['a\n'] } } }, 'cat $TMPDIR/a', stdout('a\n')),
        'passed',
      ],
      'stays where it was in format 1': [shell('echo $TMPDIR', stdout('${retake.work}/.tmp\n')), 'passed'],
    },
    { env: { TMPDIR: '/tmp' } },
  );
});
