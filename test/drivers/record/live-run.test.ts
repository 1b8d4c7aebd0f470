import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { retake, retakeJson, startRetake, verdicts } from '../../support/cli';
import { needsProgram } from '../../support/needs';
import { until } from '../../support/processes';
import { TestProject } from '../../support/project';

const FILE = 'a.session.json';

async function assertPasses(project: TestProject): Promise<void> {
  assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [FILE]: 'passed' });
}

describe('a live run', () => {
  /** Ctrl-C comes once the program has made the file "due". */
  async function interrupt(project: TestProject, ...command: string[]): Promise<string> {
    const { child, done } = startRetake(project, ['record', FILE, '--', ...command], { input: null });
    await until(() => existsSync(project.path('due')));
    child.kill('SIGINT');
    const { stdout, stderr } = await done;
    return stdout + stderr;
  }

  it('of a Python loop that is interrupted passes', async function () {
    needsProgram(this, 'python3', '--version');
    const loop = `import sys, time
for n, pause in enumerate([0.3, 0.3, 600]):
    print(n)
    if n == 2: open(sys.argv[1], 'w').close()
    time.sleep(pause)`;
    const project = TestProject.create({ 'loop.py': loop });
    assert.doesNotMatch(await interrupt(project, 'python3', 'loop.py', '${retake.root}/due'), /Warning/);
    assert.match(project.read(FILE), /"2\\n"[^]*"interrupt"/);
    await assertPasses(project);
  });

  it('offers a terminal where no output marks the moment of a signal', async () => {
    const loop =
      'trap "echo \\$n; exit" INT; for n in $(seq 9999); do sleep 0.1; [ $n = 15 ] && : >"${retake.root}/due"; done';
    assert.match(
      await interrupt(TestProject.create(), 'sh', '-c', loop),
      /working without printing.*--terminal/,
    );
  });

  for (const flags of [[], ['--terminal']]) {
    it(`goes on past the timeout while it prints ${flags.join()}`, async () => {
      const project = TestProject.create({ 'retake.jsonc': '{"timeoutMs": 1500}' });
      const loop = 'for n in $(seq 10); do echo $n; sleep 0.2; done';
      const { status, stderr } = await retake(project, [
        'record',
        FILE,
        '--unattended',
        ...flags,
        '--',
        'sh',
        '-c',
        loop,
      ]);
      assert.equal(status, 0, stderr);
      await assertPasses(project);
    });
  }

  describe('of a launcher', () => {
    it('is not saved if that lacks its project, and works with the config that is named', async function () {
      needsProgram(this, 'make', '--version');
      const project = TestProject.create({ Makefile: 'run:\n\t@echo ran\n' });
      const record = () => retake(project, ['record', FILE, '--', 'sh', '-c', 'make run | cat']);
      const { status, stderr } = await record();
      assert.deepEqual([status, existsSync(project.path(FILE))], [2, false]);
      project.write({ 'retake.jsonc': `{${/"cwd": "\S+"/.exec(stderr)?.[0] ?? ''}}` });
      await record();
      assert.match(project.read(FILE), /"ran\\n"/);
      await assertPasses(project);
    });

    it('names the build of a compiled program', async function () {
      needsProgram(this, 'go', 'version');
      const project = TestProject.create({
        'go.mod': 'module notes\n',
        'main.go': 'package main\n\nfunc main() {}\n',
      });
      const { status, stderr } = await retake(project, ['record', FILE, '--', 'go', 'run', '.']);
      assert.equal(status, 2);
      assert.match(stderr, /"go" found no go.mod.*"build":\["go","build".*by its name, "notes"/);
      assert.doesNotMatch(stderr, /"cwd"/);
    });

    it('is saved if that has its project, and fails', async function () {
      needsProgram(this, 'make', '--version');
      const project = TestProject.create({ Makefile: 'run:\n' });
      const { status } = await retake(project, [
        'record',
        FILE,
        '--',
        'make',
        '-C',
        '${retake.root}',
        'other',
      ]);
      assert.equal(status, 0);
      assert.match(project.read(FILE), /No rule to make target/);
    });
  });
});
