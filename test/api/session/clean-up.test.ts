import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { needsProgram } from '../../support/needs';
import { hasEnded, pidsIn, until, WORKER_PID } from '../../support/processes';
import { TestProject } from '../../support/project';
import { LIBRARY, sh } from './support';

/** It leaves a child in a session of its own, and waits for an answer that never comes. */
const PROGRAM = `setsid sleep 600 & echo $PORT $$ $! ${WORKER_PID} > "$PIDS"; exec curl -s 127.0.0.1:$PORT`;

/** Runs a test process whose session is open when it comes to `ending`. */
async function runTest(ending: string, terminal = false) {
  const temp = TestProject.create().root;
  const options = {
    args: sh(PROGRAM),
    env: { PIDS: '${retake.root}/pids', PORT: '${peer.api.port}' },
    terminal,
    timeoutMs: 100,
  };
  const project = TestProject.create({
    'retake.jsonc': JSON.stringify({ peers: { api: { protocol: 'http', upstream: 'http://127.0.0.1:9' } } }),
    'test.cjs': `(async () => {
      const replies = { api: [new Promise(() => {})] };
      const session = await require(${JSON.stringify(LIBRARY)}).launch({ ...${JSON.stringify(options)}, replies });
      await session.waitForRequest(undefined, { timeoutMs: 50000 });
      ${ending}
    })()`,
  });
  const child = spawn(process.execPath, ['test.cjs'], {
    cwd: project.root,
    env: { ...process.env, TMPDIR: temp },
  });
  const [stderr] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  assert.ok(existsSync(project.path('pids')), stderr);
  const [port = 0, ...pids] = await pidsIn(project.path('pids'));
  const isClean = () => pids.every(hasEnded) && readdirSync(temp).length === 0;
  const wasClean = isClean();
  await until(isClean);
  await assert.rejects(once(connect(port, '127.0.0.1'), 'connect'), /ECONNREFUSED/);
  return { status: child.signalCode ?? child.exitCode, stderr, wasClean };
}

describe('a session leaves no process, port or folder', () => {
  before(function () {
    needsProgram(this, 'curl', '--version');
    needsProgram(this, 'setsid', '--version');
  });

  it('when it is closed', async () => {
    assert.deepEqual(await runTest('await session.close()'), { status: 0, stderr: '', wasClean: true });
  });

  it('when the test throws', async () => {
    assert.equal((await runTest('throw new Error("failed")')).status, 1);
  });

  for (const terminal of [false, true]) {
    it(`when the test is killed, ${terminal ? 'on a terminal' : 'on pipes'}`, async () => {
      assert.equal((await runTest('process.kill(process.pid, "SIGKILL")', terminal)).status, 'SIGKILL');
    });
  }

  it('when the test exits, which does not pass after a reply has failed unseen', async () => {
    const { status, stderr } = await runTest(`
      session.setReply('api', [() => { setImmediate(process.exit, 0); throw new Error('unseen'); }]);
      setTimeout(() => {}, 50000);
      fetch('http://127.0.0.1:' + parseInt(require('fs').readFileSync('pids', 'utf8')));`);
    assert.equal(status, 1);
    assert.match(stderr, /threw: unseen/);
  });

  it('when the test waits for what never comes, which then does not pass', async () => {
    const { status, stderr } = await runTest('await new Promise(() => {})');
    assert.equal(status, 1);
    assert.match(stderr, /was still open when this process had nothing left to do/);
  });
});
