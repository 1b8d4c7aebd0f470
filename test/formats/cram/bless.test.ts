import assert from 'node:assert/strict';
import { retake, retakeJson, verdicts } from '../../support/cli';
import { TestProject } from '../../support/project';
import { needsTool, passedBy, type Tool } from './tools';

const file = (...lines: string[]) => lines.map((line) => `  ${line}\n`).join('');

const COMMAND = '$ pwd; dirname "$PWD"; echo "$PWD/../a" "$TMPDIR/b"; echo "$TESTDIR/../c*"';

const FOLDERS: [options: string, tools: Tool[], lines: string[]][] = [
  [
    '.cramrc',
    ['cram'],
    ['/*/cramtests-*/a.t', '/*/cramtests-*', '/*/cramtests-*/a.t/../a /*/cramtests-*/tmp/b'],
  ],
  [
    '.pryskrc',
    ['prysk'],
    ['/*/prysk-tests-*/a.t', '/*/prysk-tests-*', '/*/prysk-tests-*/a.t/../a $TMPDIR/b'],
  ],
  ['no options', ['cram', 'prysk'], ['/*tests-*/a.t', '/*tests-*', '/*tests-*/a.t/../a */b']],
];

describe("blessing a cram file's folders", () => {
  for (const [options, tools, lines] of FOLDERS)
    it(`keeps all that is the same in every run, with ${options}`, async function () {
      const commands = tools.map((tool) => needsTool(this, tool));
      const project = TestProject.create({ [options]: '', 'retake.jsonc': '{}', 'a.t': file(COMMAND) });
      await retake(project, ['bless', 'a.t']);
      assert.equal(
        project.read('a.t'),
        file(COMMAND, ...[...lines, '/*/../c\\*'].map((line) => `${line} (glob)`)),
      );
      assert.deepEqual(verdicts(await retakeJson(project, ['run', 'a.t'])), { 'a.t': 'passed' });
      for (const command of commands) assert.ok(passedBy(command, project, ['a.t']).has('a.t'), command);
    });
});

describe('recording a transcript again', () => {
  it('rewrites statuses and text, and keeps prose and the patterns that match', async () => {
    const cram = (first: string[], second: string[]) =>
      `Title\n${file('$ echo 12; echo new; (exit 2)', '\\d+ (re)', ...first)}\nMore\n${file('$ true', ...second)}`;
    const markdown = (first: string[], second: string[]) =>
      [
        '# Title',
        '```console',
        '$ echo id 12; echo new; (exit 2)',
        ...first,
        '$ true',
        ...second,
        '$ false',
        '? failed',
        '```',
      ].join('\n');
    const project = TestProject.create({
      'b.t': file('$ pwd'),
      'a.t': cram(['old'], ['[1]']),
      'a.md': markdown(['id [..]', 'old'], ['? failed']),
    });
    const { status, stderr } = await retake(project, [
      'record',
      '--again',
      '--yes',
      '--allow-failure',
      'a.t',
      'b.t',
      'a.md',
    ]);
    assert.equal(status, 0, stderr);
    assert.equal(project.read('a.t'), cram(['new', '[2]'], []));
    assert.equal(project.read('b.t'), file('$ pwd', '/*tests-*/b.t (glob)'));
    assert.equal(project.read('a.md'), markdown(['? 2', 'id [..]', 'new'], []));
  });
});
