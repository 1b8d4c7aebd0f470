import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { CLI, resultFor, retake, retakeJson, stepVerdicts, verdicts } from '../support/cli';
import { cramFile, markdownFile, run, shell, stdout, story } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject, type Files } from '../support/project';
import { startOnTerminal } from '../support/terminal';

function projectWith(files: Files, config: object = {}): TestProject {
  const fixtures = ['*.t', '*.md', '*.json'];
  return TestProject.create({ 'retake.jsonc': JSON.stringify({ fixtures, ...config }), ...files });
}

/** Each session as a cram file and as a Markdown file. */
function inBothFormats(sessions: Record<string, string[]>): Files {
  return Object.fromEntries(
    Object.entries(sessions).flatMap(([name, lines]) => [
      [`${name}.t`, cramFile(...lines)],
      [`${name}.md`, markdownFile(...lines)],
    ]),
  );
}

function forBothFormats(values: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) => ['t', 'md'].map((end) => [`${name}.${end}`, value])),
  );
}

describe('transcripts on the command line', () => {
  it('get each verdict, and only a changed one is blessed', async () => {
    const files = {
      ...inBothFormats({
        passes: ['$ A=1', '$ echo $A', '1'],
        changes: ['$ true', '$ echo new', 'old'],
        varies: ['$ true', '$ echo pid $$', 'pid 0'],
        exits: ['$ false', '$ echo new', 'old'],
        crashes: ['$ echo "Traceback (most recent call last):"', 'fine'],
        unclosed: ['$ true', '$ echo "a', '$ true'],
      }),
      'skips.t': cramFile('$ exit 80', '$ false'),
    };
    const project = projectWith(files);
    const report = await retakeJson(project, ['bless']);
    assert.deepEqual(stepVerdicts(report), {
      ...forBothFormats({
        passes: 'passed: passed passed',
        changes: 'changed: passed changed',
        varies: 'unstable: passed unstable',
        exits: 'diverged: diverged changed',
        crashes: 'diverged: diverged',
        unclosed: 'errored: passed errored skipped',
      }),
      'skips.t': 'skipped:',
    });
    assert.match(resultFor(report, 'varies.t').reason, /as in: pid \* \(glob\)$/);
    assert.match(resultFor(report, 'varies.md').reason, /as in: pid \[\.\.\]$/);
    assert.deepEqual(resultFor(report, 'exits.t').location, { file: 'exits.t', line: 1 });
    assert.deepEqual(resultFor(report, 'exits.md').location, { file: 'exits.md', line: 2 });
    assert.deepEqual(Object.fromEntries(Object.keys(files).map((name) => [name, project.read(name)])), {
      ...files,
      ...inBothFormats({ changes: ['$ true', '$ echo new', 'new'] }),
    });
  });

  it("have the config's masks, divergeOn, programs and path", async () => {
    const project = projectWith(
      {
        'bin/on-path': '#!/bin/sh\necho found\n',
        'src/tool.sh': 'echo mapped "$@"\n',
        ...inBothFormats({
          masked: ['$ echo took 5ms', 'took 12ms', '$ printf "ok b\\nok a\\n"', 'ok a', 'ok b'],
          forbidden: ['$ echo FATAL', 'fine'],
          programs: ['$ on-path', 'found', '$ tool 1', 'mapped 1', '$ sh -c "tool 2"', 'mapped 2'],
        }),
      },
      {
        masks: ['duration', { pattern: '^ok ', anyOrder: true }],
        divergeOn: ['^FATAL'],
        path: ['bin'],
        programs: { tool: ['sh', '${retake.root}/src/tool.sh'] },
      },
    );
    assert.deepEqual(
      verdicts(await retakeJson(project, ['run'])),
      forBothFormats({ masked: 'passed', forbidden: 'diverged', programs: 'passed' }),
    );
    assert.deepEqual((await retakeJson(project, ['check', 'masked.t'])).problems, []);
  });

  it('share a group with JSON fixtures, which one bless writes into all three formats', async () => {
    const filesWith = (word: string) => ({
      ...inBothFormats({ a: ['$ echo Hi Ada', `${word} Ada`, '$ echo other', 'stale'] }),
      'a.json': story('true', run('echo Hi Bob'), stdout(`${word} Bob\n`)),
    });
    const project = projectWith(filesWith('Hello'));
    const [group] = (await retakeJson(project, ['run'])).groups;
    assert.deepEqual(group?.fixtures, ['a.json', 'a.md', 'a.t']);
    assert.equal((await retake(project, ['bless', '--group', group.id])).status, 0);
    for (const [name, text] of Object.entries(filesWith('Hi'))) assert.equal(project.read(name), text);
  });

  it('are recorded again with new statuses, and keep their prose and the patterns that match', async () => {
    const filesWith = (word: string, inCram: string[], inMarkdown: string[]) => ({
      'a.t': `Prose\n${cramFile('$ echo $$; echo new', '\\d+ (re)', word, '$ (exit 2)', ...inCram)}End\n`,
      'a.md': `Prose\n${markdownFile('$ echo $$; echo new', '[..]', word, '$ (exit 2)', ...inMarkdown)}End\n`,
    });
    const project = projectWith(filesWith('old', [], []));
    assert.equal((await retake(project, ['record', '--again', '-y', '--allow-failure', '.'])).status, 0);
    for (const [name, text] of Object.entries(filesWith('new', ['[2]'], ['? 2'])))
      assert.equal(project.read(name), text);
  });

  it('get no wildcard from output that looks like a template', async () => {
    const project = projectWith(inBothFormats({ a: ["$ echo '${any}'"] }));
    await retake(project, ['bless']);
    assert.equal(project.read('a.t'), cramFile("$ echo '${any}'", '${any}'));
    assert.equal(project.read('a.md'), markdownFile("$ echo '${any}'", '${any}'));
  });

  it('have their output files and their bytes in the patch of --dry-run', function () {
    needsProgram(this, 'git', '--version');
    const latin1 = (word: string) => Buffer.from(`caf\xe9\n${word}\n`, 'latin1');
    const project = projectWith({
      'a.md': markdownFile("$ printf 'caf\\351\\nnew\\n' >f"),
      'a.out/f': latin1('old'),
      'b.t': cramFile('$ echo new'),
    });
    const patch = execFileSync(process.execPath, [CLI, 'bless', '--dry-run'], {
      cwd: project.root,
      stdio: 'pipe',
    });
    assert.deepEqual(readFileSync(project.path('a.out/f')), latin1('old'));
    execFileSync('git', ['apply'], { cwd: project.root, input: patch });
    assert.equal(project.read('b.t'), cramFile('$ echo new', 'new'));
    assert.deepEqual(readFileSync(project.path('a.out/f')), latin1('new'));
  });

  it('fail a check if they were moved away from their traffic', async () => {
    const project = projectWith({ 'b.t': cramFile('$ true'), 'a.t.traffic.json': shell('true') });
    const { status, stdout, stderr } = await retake(project, ['check']);
    assert.notEqual(status, 0);
    assert.match(stdout + stderr, /a\.t\.traffic\.json.*move this file too/);
  });

  it('run only if the config or the command line names them', async () => {
    const project = TestProject.create({
      ...inBothFormats({ a: ['$ false'] }),
      'b.session.json': shell('true'),
    });
    assert.deepEqual(verdicts(await retakeJson(project, ['run', '.'])), { 'b.session.json': 'passed' });
    assert.deepEqual(
      verdicts(await retakeJson(project, ['run', 'a.t', 'a.md'])),
      forBothFormats({ a: 'diverged' }),
    );
  });

  it('show which step a long run has come to', async function () {
    needsProgram(this, 'python3', '--version');
    const project = projectWith({
      'a.t': cramFile('$ true', '$ until [ -e "$TESTDIR/go" ]; do sleep 0.1; done'),
    });
    const terminal = startOnTerminal(project, ['run']);
    await terminal.waitFor('a.t is at step 2/2');
    project.write({ go: '' });
    assert.equal((await terminal.done).status, 0);
  });

  it('are each in one shard, and list and doctor take shell syntax for what it is', async () => {
    const files = inBothFormats({
      a: ['$ cd /', '$ export A=1'],
      b: ['$ f() { :; }', '$ echo a | cat', 'a'],
    });
    const project = projectWith(files);
    const shards = await Promise.all(
      ['1/2', '2/2'].map((each) => retakeJson(project, ['run', '--shard', each])),
    );
    assert.deepEqual(shards.flatMap((each) => Object.keys(verdicts(each))).sort(), Object.keys(files).sort());
    assert.match((await retake(project, ['list'])).stdout, /^echo.* 2 +- +-$/m);
    assert.deepEqual(
      (await retakeJson(project, ['doctor'])).problems.filter(({ severity }) => severity === 'error'),
      [],
    );
  });
});
