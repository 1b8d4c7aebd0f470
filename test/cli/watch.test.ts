import assert from 'node:assert/strict';
import { existsSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { startRetake } from '../support/cli';
import { cramFile, markdownFile, shell, shellWith, stdout } from '../support/fixtures';
import { hasEnded, pidsIn, until } from '../support/processes';
import { TestProject, type Files } from '../support/project';
import { follow } from './follow';

const IDLE = /Watching for changes/;
const PASSING = shell('true');

describe('retake run --watch', () => {
  let running: ReturnType<typeof startRetake>;
  afterEach(async () => {
    running.child.kill('SIGTERM');
    await running.done;
  });

  function start(project: TestProject) {
    running = startRetake(project, ['run', '--watch', '--jobs', '1']);
    return follow(running.child);
  }

  /** As editors save. */
  function save(project: TestProject, name: string, text: string): void {
    renameSync(project.write({ '.saving': text }).path('.saving'), project.path(name));
  }

  /** Its fixtures print the built word, and note their turn. */
  function building(build: string, files: Files = {}): TestProject {
    const fixture = (name: string, word: string) =>
      shellWith(
        { env: { ROOT: '${retake.root}' } },
        `echo ${name} >>"$ROOT/turns"; cat "$ROOT/built"`,
        stdout(word),
      );
    return TestProject.create({
      'retake.jsonc': JSON.stringify({
        watch: ['src/**'],
        build: ['sh', '-c', `cp src/word built; ${build}`],
      }),
      'src/word': 'one\n',
      'a.session.json': fixture('a', 'one\n'),
      'b.session.json': fixture('b', 'two\n'),
      ...files,
    });
  }

  it('replays what --bail skipped in the next round, and removes the folder that --keep left', async () => {
    const project = TestProject.create({
      'retake.jsonc': JSON.stringify({ watch: ['src/**'], build: ['false'] }),
      'a.session.json': shell('false'),
      'b.session.json': shell('test -e "${retake.root}/go" || sleep 600'),
    });
    const flags = ['--watch', '--bail', '--keep', '--no-build', '--jobs', '2'];
    running = startRetake(project, ['run', ...flags], { env: { TMPDIR: TestProject.create().root } });
    const next = follow(running.child);
    const first = await next(IDLE);
    assert.match(first, /2 fixtures: 1 diverged, 1 skipped/);
    const kept = /^ {2}a\.session\.json: (.+work)$/m.exec(first)?.[1] ?? '';
    assert.ok(existsSync(kept));
    save(project.write({ go: '' }), 'a.session.json', PASSING);
    assert.match(await next(IDLE), /2 fixtures: 2 passed/);
    assert.ok(!existsSync(kept));
  });

  it('replays a transcript when it or a file that belongs to it is saved', async () => {
    const project = TestProject.create({
      'retake.jsonc': JSON.stringify({ fixtures: ['*.t', '*.md'], watch: ['src/**'] }),
      'a.t': cramFile('$ true'),
      'b.md': markdownFile('$ echo one >f'),
      'b.out/f': 'one\n',
    });
    const next = start(project);
    assert.match(await next(IDLE), /2 fixtures: 2 passed/);
    save(project, 'a.t', cramFile('$ true', '$ false'));
    assert.match(await next(IDLE), /In step 2: \$ false.*1 fixture: 1 diverged/s);
    save(project, 'b.out/f', 'two\n');
    assert.match(await next(IDLE), /two → one/);
  });

  it('replays only a fixture that is saved, new or linked, and recalls the other failures', async () => {
    const project = TestProject.create({ 'a.session.json': PASSING, 'real/b.json': shell('false') });
    symlinkSync('real/b.json', project.path('b.session.json'));
    const next = start(project);
    assert.match(await next(IDLE), /2 fixtures: 1 passed, 1 diverged/);
    for (const [text, verdict] of [
      [shell('echo new'), /1 fixture: 1 changed/],
      [PASSING, /1 fixture: 1 passed/],
    ] as const) {
      save(project, 'a.session.json', text);
      const shown = await next(IDLE);
      assert.match(shown, verdict);
      assert.match(shown, /failed before: b\.session\.json\n/);
    }
    project.write({ 'new/deep/c.session.json': PASSING });
    assert.match(await next(IDLE), /c\.session\.json changed[^]*1 fixture: 1 passed/);
    save(project, 'real/b.json', PASSING);
    assert.match(await next(IDLE), /1 fixture: 1 passed.*\nWatching/);
  });

  it('rebuilds for a source, replays last failures first, and hears nothing that is ignored', async () => {
    const ignored = {
      'src/out/x': '',
      'src/node_modules/x': '',
      'src/x.log': '',
      'src/.word.swp': '',
      notes: '',
    };
    const project = building('', { ...ignored, '.git/HEAD': '', '.gitignore': 'out/\n*.log\n' });
    const next = start(project);
    await next(IDLE);
    project.write({ ...ignored, turns: '' });
    save(project, 'src/word', 'two\n');
    assert.match(await next(IDLE), /^src\/word changed: replaying 2 fixtures[^]*one → two/m);
    assert.equal(project.read('turns'), 'b\na\na\n');
  });

  it('watches the whole project where "watch" is absent, but not the file that takes its own report', async () => {
    const project = TestProject.create({
      'retake.jsonc': '{"cwd": "${retake.root}"}',
      'a.session.json': shell('cat lib/word', stdout('one\n')),
      'lib/word': 'one\n',
    });
    const next = start(project);
    const first = await next(IDLE);
    assert.doesNotMatch(first, /No source is watched/);
    project.write({ 'report.txt': 'Watching for changes. Ctrl-C stops.\n' });
    project.write({ 'lib/word': 'two\n' });
    assert.match(await next(IDLE), /^lib\/word changed: replaying 1 fixture[^]*one → two/m);
  });

  it('says so where no source is watched', async () => {
    const config = '{"watch": ["scr/**"]}';
    const next = start(
      TestProject.create({ 'retake.jsonc': config, 'a.session.json': PASSING, 'src/code': '' }),
    );
    assert.match(await next(IDLE), /No source is watched in "\."/);
  });

  it('hears of a folder of sources that is moved away or made anew', async () => {
    const project = building('');
    const next = start(project);
    await next(IDLE);
    renameSync(project.path('src'), project.path('elsewhere'));
    assert.match(await next(IDLE), /src\/word changed/);
    project.write({ 'src/word': 'two\n' });
    assert.match(await next(IDLE), /one → two/);
  });

  it('follows a config that appears, breaks and goes', async () => {
    const project = TestProject.create({ 'a.session.json': shell('echo "$WORD"', stdout('set\n')) });
    const next = start(project);
    await next(IDLE);
    save(project, 'retake.jsonc', '{"env": {"WORD": "set"}}');
    assert.match(await next(IDLE), /1 passed/);
    save(project, 'retake.jsonc', '{');
    assert.match(await next(IDLE), /1 errored/);
    rmSync(project.path('retake.jsonc'));
    assert.match(await next(IDLE), /1 changed/);
  });

  it('comes to rest though the build writes among its sources', async () => {
    const project = building('echo $$ >src/stamp; echo >>builds');
    const next = start(project);
    assert.match(await next(IDLE), /Taken for the build's output.*src\/stamp/);
    save(project, 'src/word', 'two\n');
    assert.match(await next(IDLE), /one → two/);
    assert.equal(project.read('builds').length, 3);
  });

  it('comes to rest, marked outdated, though each build writes a new name', async () => {
    const next = start(building('echo >src/chunk-$$'));
    assert.match(await next(IDLE), /Outdated: .* That keeps happening/);
  });

  it('does not show a run during which a source changed', async () => {
    const project = building('echo $$ >building; until [ -e go ]; do sleep 0.02; done');
    const next = start(project);
    await pidsIn(project.path('building'));
    save(project, 'src/word', 'two\n');
    project.write({ go: '' });
    const shown = await next(IDLE);
    assert.match(shown, /^Outdated: src\/word changed during this run[^]*one → two/);
    assert.doesNotMatch(shown, /two → one/);
  });

  it('cancels a replay that a save outdates, and leaves no process after Ctrl-C', async () => {
    const project = TestProject.create();
    const hanging = (name: string) =>
      shellWith({ timeout_ms: 600_000 }, `sleep 600 & echo $$ $! $PPID >'${project.path(name)}'; wait`);
    const next = start(project.write({ 'a.session.json': hanging('first') }));
    const first = await pidsIn(project.path('first'));
    save(project, 'a.session.json', hanging('second'));
    await next(/Outdated: a\.session\.json/);
    const second = await pidsIn(project.path('second'));
    await until(() => first.slice(0, 2).every(hasEnded));
    running.child.kill('SIGINT');
    assert.equal((await running.done).status, 130);
    await until(() => second.every(hasEnded));
  });
});
