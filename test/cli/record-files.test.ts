import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { CLI, resultFor, retake, retakeJson, type CallOptions } from '../support/cli';
import { TestProject } from '../support/project';

const FILE = 'a.session.json';
const NOBODY = 65_534;
const sh = (script: string) => ['--', 'sh', '-c', script];

async function record(project: TestProject, args: string[], options?: CallOptions): Promise<string> {
  const { status, stderr } = await retake(project, ['record', FILE, ...args], options);
  assert.equal(status, 0, stderr);
  return stderr;
}

async function replay(project: TestProject) {
  const report = await retakeJson(project, ['run']);
  return { ...resultFor(report, FILE), warnings: report.problems.map(({ message }) => message).join('\n') };
}

describe('retake record, of files', () => {
  it('says what the program wrote and it left out', async () => {
    const project = TestProject.create({ read: '', edited: '' });
    const script = 'mkdir app empty; mkfifo app/pipe; touch app/f stray ~/.rc "$TMPDIR/t"; echo >edited';
    const said = await record(project, [
      '--file',
      'read',
      '--file',
      'edited',
      '--output',
      'app/**',
      ...sh(script),
    ]);
    assert.match(said, /are not compared: edited, empty\/, stray\. /);
    assert.match(said, /no pipes, sockets or devices: app\/pipe\./);
    const { verdict, warnings } = await replay(project);
    assert.equal(verdict, 'passed');
    assert.match(warnings, /app\/pipe/);
  });

  it('gives inputs the same time in each run', async () => {
    const project = TestProject.create({ 'a/f': '', 'b/f': '' });
    symlinkSync('f', project.path('b/link'));
    await record(project, [
      '--file',
      'a',
      '--from',
      'b',
      ...sh('find a b -newermt 2000-01-03; date -r b/f +%F'),
    ]);
    assert.match(project.read(FILE), /"lines": \[\s*"2000-01-01\\n"\s*\]/);
    assert.equal((await replay(project)).verdict, 'passed');
  });

  it('remarks on a helper that a script did not find, though it went on', async () => {
    const said = await record(TestProject.create(), sh('./lib/h.sh; true'));
    assert.match(said, /It expects the command to print a shell's error\..*--from/);
  });

  it('keeps a secret out of names and targets', async () => {
    const project = TestProject.create({ 'retake.jsonc': '{"secrets": ["KEY"]}' });
    const said = await record(
      project,
      ['--output', 'o/*', ...sh('mkdir o; touch "o/$KEY" "$KEY"; ln -s "$KEY" o/l')],
      {
        env: { KEY: 'made-up-value' },
      },
    );
    assert.doesNotMatch(said + project.read(FILE), /made-up-value/);
    assert.match(project.read(FILE), /"link": "\$\{secret\.KEY\}"/);
    assert.equal((await replay(project)).verdict, 'passed');
  });

  it('refers to a template with --from, and stores none of it that git ignores', async () => {
    const project = TestProject.create({ 't/a': 'one\n', 't/.gitignore': '*.env\n', 't/[a].env': 'private' });
    await record(project, ['--from', 't', '--output', 't/*.env', '--', 'cat', 't/a']);
    assert.doesNotMatch(project.read(FILE), /private/);
    project.write({ 't/a': 'two\n' });
    assert.match((await replay(project)).diff, /\+two/);
  });

  it('warns of a copy whose original changed, which recording again takes anew', async () => {
    const project = TestProject.create({
      'retake.jsonc': '{}',
      'sub/t/a': 'one\n',
      'sub/t/b': 'same\n',
      'sub/t/gone': '',
    });
    await retake(project, ['record', `../${FILE}`, '--file', 't', ...sh('cat t/b')], { cwd: 'sub' });
    project.replace(FILE, '"t/b": {', '// note\n"t/b":{');
    assert.equal((await replay(project)).warnings, '');
    project.write({ 'sub/t/a': 'two\n', 'sub/t/new': '' });
    rmSync(project.path('sub/t/gone'));
    assert.match((await replay(project)).warnings, /"sub\/t" differs from the copy/);

    await record(project, ['--again', '--yes']);
    assert.match(project.read(FILE), /"two\\n"[^]*\/\/ note\n"t\/b":\{[^]*"t\/new"/);
    assert.doesNotMatch(project.read(FILE), /gone/);
    const { verdict, warnings } = await replay(project);
    assert.deepEqual([verdict, warnings], ['passed', '']);
  });

  it('records and replays what the program made unreadable, and a name in Latin-1', function () {
    const project = TestProject.create();
    chmodSync(project.root, 0o777);
    // Root may read anything. Another user may not reach the build, so it gets a copy.
    const build = TestProject.create();
    chmodSync(build.root, 0o755);
    cpSync(path.dirname(CLI), build.root, { recursive: true });
    const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
    const call = (...args: string[]) => {
      const { status, stdout, stderr } = spawnSync(process.execPath, [build.path('cli.js'), ...args], {
        ...user,
        cwd: project.root,
        env: { PATH: process.env.PATH, HOME: project.root },
        encoding: 'utf8',
      });
      assert.equal(status, 0, stdout + stderr);
    };
    const script = String.raw`mkdir shut; echo a >o.txt; echo b >shut/o.txt; : >"$(printf '\351').txt"; chmod 0 shut/o.txt shut`;
    call('record', FILE, '--output', '**/*.txt', ...sh(script));
    const { events } = JSON.parse(project.read(FILE)) as { events: { kind: string; data: unknown }[] };
    assert.deepEqual(
      events.filter(({ kind }) => kind === 'file').map(({ data }) => data),
      [
        { path: '${byte.E9}.txt', mode: '644', lines: [] },
        { path: 'o.txt', mode: '644', lines: ['a\n'] },
        { path: 'shut/o.txt', mode: '000', lines: ['b\n'] },
      ],
    );
    call('run');
  });
});
