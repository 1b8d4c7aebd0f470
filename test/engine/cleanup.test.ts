import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { resultFor, retakeJson, startRetake, verdicts } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { hasEnded, pidsIn, until, WORKER_PID } from '../support/processes';
import { TestProject } from '../support/project';

/* Stdin closes only after the worker has reported the group, so `cat` waits for that. The worker's pid is first. */
const STUBBORN = `trap '' TERM INT; cat; sleep 600 & echo ${WORKER_PID} $PPID $$ $! >'\${retake.root}/pids'; wait`;
const CHANGED = shell('echo new', stdout('old\n'));

async function startStuck(command: string, files = {}) {
  const project = TestProject.create({
    'a.session.json': CHANGED,
    'b.session.json': shell(STUBBORN),
    'c.session.json': shell('true'),
    ...files,
  });
  const temp = TestProject.create().root;
  const call = startRetake(project, [command, '--json', '--jobs', '1'], { env: { TMPDIR: temp } });
  const pids = await pidsIn(project.path('pids'));
  return {
    ...call,
    project,
    worker: pids[0] ?? assert.fail('no worker'),
    report: async () => {
      const { status, stdout: json } = await call.done;
      const { results } = JSON.parse(json) as { results: { verdict: string; reason: string }[] };
      return { status, results, verdicts: results.map((result) => result.verdict) };
    },
    assertNothingLeft: async () => {
      await until(() => pids.every(hasEnded));
      assert.deepEqual(readdirSync(temp), []);
    },
  };
}

describe('the end of a run', () => {
  it('errors only the fixture of a worker that dies, and goes on', async () => {
    const run = await startStuck('run');
    process.kill(run.worker, 'SIGKILL');
    const report = await run.report();
    assert.deepEqual([report.status, ...report.verdicts], [2, 'changed', 'errored', 'passed']);
    assert.match(report.results[1]?.reason ?? '', /worker process died \(SIGKILL\)/);
    await run.assertNothingLeft();
  });

  for (const [signal, status] of [
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ] as const) {
    it(`on ${signal} skips the rest, ends the whole group and blesses nothing`, async () => {
      const run = await startStuck('bless');
      run.child.kill(signal);
      const report = await run.report();
      assert.deepEqual([report.status, ...report.verdicts], [status, 'changed', 'skipped', 'skipped']);
      assert.equal(run.project.read('a.session.json'), CHANGED);
      await run.assertNothingLeft();
    });
  }

  it('cancels a build', async () => {
    const run = await startStuck('run', {
      'retake.jsonc': JSON.stringify({ build: ['sh', '-c', STUBBORN] }),
    });
    run.child.kill('SIGINT');
    assert.deepEqual((await run.report()).verdicts, ['skipped', 'skipped', 'skipped']);
    await run.assertNothingLeft();
  });

  it('cancels a worker that does not answer, as in a long diff', async () => {
    const run = await startStuck('run');
    process.kill(run.worker, 'SIGSTOP');
    run.child.kill('SIGINT');
    assert.deepEqual((await run.report()).verdicts, ['changed', 'skipped', 'skipped']);
    await run.assertNothingLeft();
  });

  it('leaves nothing behind when retake is killed', async () => {
    const run = await startStuck('bless');
    run.child.kill('SIGKILL');
    await run.assertNothingLeft();
    assert.equal(run.project.read('a.session.json'), CHANGED);
  });

  it('removes folders that a program locked', async () => {
    const project = TestProject.create({
      'a.session.json': shell('mkdir -p a/b; touch a/b/c; chmod 0 a/b a'),
    });
    const temp = TestProject.create().root;
    const report = await retakeJson(project, ['run'], { env: { TMPDIR: temp } });
    assert.deepEqual(verdicts(report), { 'a.session.json': 'passed' });
    assert.deepEqual(readdirSync(temp), []);
  });

  it('names TMPDIR when there is no place for scratch folders', async () => {
    const project = TestProject.create({ 'a.session.json': shell('true') });
    const report = await retakeJson(project, ['run'], { env: { TMPDIR: project.path('gone') } });
    assert.equal(report.status, 2);
    assert.match(resultFor(report, 'a.session.json').reason, /TMPDIR/);
  });
});
