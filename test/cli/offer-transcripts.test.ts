import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { retake, retakeJson, verdicts } from '../support/cli';
import { fixtureText, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject, type Files } from '../support/project';
import { KEYS, startOnTerminal } from '../support/terminal';

const CRAM = '  $ echo hi\n  hi\n';
const PAGE = '```console\n$ touch "$RETAKE_ROOT/ran"\n```\n';
const CONFIG = '\ufeff{\r\n  // mine\r\n  "fixtures": ["old/*.t", "!tests/slow.t"],\r\n}\r\n';

function suite(files: Files = {}): TestProject {
  return TestProject.create({ 'README.md': PAGE, 'tests/a.t': CRAM, 'tests/b.t': CRAM, ...files });
}

describe('retake init, in a project with transcripts', () => {
  it('says what it found and how to add it, and adds nothing unasked', async () => {
    const project = TestProject.create({
      'app/README.md': PAGE,
      'app/tests/a.t': CRAM,
      'app/tests/b.t': CRAM,
      'app/t/perl.t': `use strict;\n${CRAM}`,
      'app/CHANGES.md': '```sh\n$ make\n```\n',
      'app/vendor/retake.jsonc': '{}',
      'app/vendor/own.t': CRAM,
      'app/node_modules/x/README.md': PAGE,
    });
    const call = await retake(project, ['init', 'app']);
    assert.equal(call.status, 0, call.stderr);
    assert.equal(
      call.stdout.slice(call.stdout.indexOf('Found 3'), call.stdout.indexOf('\nNext:')),
      `Found 3 transcripts that "fixtures" in retake.jsonc does not name:
  1 .md file: "README.md"
  2 .t files: "tests/*.t"
Once a transcript is named, "retake run" runs every command in it.
Add those that you want to "fixtures". To add them all, run: retake init app --add-transcripts
`,
    );
    assert.match((await retake(project, ['run'])).stderr, /no fixture found/);
    assert.ok(!existsSync(project.path('app/ran')));
  });

  it('adds them with the flag, runs none, and keeps the other fixtures', async () => {
    const project = suite({ 'hi.session.json': fixtureText({ args: ['echo', 'hi'] }, stdout('hi\n')) });
    assert.equal((await retake(project, ['init', '--add-transcripts'])).status, 0);
    assert.ok(!existsSync(project.path('ran')));
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), {
      'README.md': 'passed',
      'hi.session.json': 'passed',
      'tests/a.t': 'passed',
      'tests/b.t': 'passed',
    });
    assert.ok(existsSync(project.path('ran')));
  });

  it('adds to an existing config once, and offers nothing that it names or excludes', async () => {
    const project = suite({
      'retake.jsonc': CONFIG,
      'old/c.t': CRAM,
      'tests/slow.t': CRAM,
      'package.json': '{',
    });
    const unasked = await retake(project, ['init']);
    assert.deepEqual([unasked.status, project.read('retake.jsonc')], [2, CONFIG]);
    assert.match(unasked.stdout, /^Found 3 transcripts[^]*retake init --add-transcripts/);

    const expected = CONFIG.replace(']', ', "README.md", "tests/*.t"]');
    for (const said of [/Added to "fixtures": "README.md", "tests\/\*.t"/, /^Found no transcript/]) {
      const call = await retake(project, ['init', '--add-transcripts']);
      assert.deepEqual([call.status, project.read('retake.jsonc')], [0, expected]);
      assert.match(call.stdout, said);
    }
  });

  it('names the fault of an invalid config, and leaves it alone', async () => {
    const project = suite({ 'retake.jsonc': '{"fixtures": "*.t"}' });
    const { status, stderr } = await retake(project, ['init', '--add-transcripts']);
    assert.deepEqual([status, project.read('retake.jsonc')], [2, '{"fixtures": "*.t"}']);
    assert.match(stderr, /^retake\.jsonc:1:\d+: error: .*fixtures/);
  });

  describe('on a terminal', () => {
    before(function () {
      needsProgram(this, 'python3', '--version');
    });

    async function answer(pages: string, tests: string): Promise<string> {
      const project = suite({ 'retake.jsonc': '{"fixtures": []}' });
      const terminal = startOnTerminal(project, ['init']);
      await terminal.waitFor('Add 1 .md file? [y/N]');
      terminal.type(pages);
      await terminal.waitFor('Add 2 .t files? [y/N]');
      terminal.type(tests);
      await terminal.done;
      return project.read('retake.jsonc');
    }

    it('asks about pages and tests apart, and takes Enter for no', async () => {
      assert.equal(await answer('\r', 'y\r'), '{"fixtures": ["tests/*.t"]}');
    });

    it('adds nothing after Ctrl-C', async () => {
      assert.equal(await answer('y\r', KEYS.interrupt), '{"fixtures": []}');
    });
  });
});
