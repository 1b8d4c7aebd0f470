import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { createProtocolConnection } from 'vscode-languageserver/node';
import { CLI, startRetake } from '../support/cli';
import { shell, stdin, stdout } from '../support/fixtures';
import { hasEnded, pidsIn, until } from '../support/processes';
import { TestProject } from '../support/project';

/* It reports its worker, then itself and its child. */
const STUBBORN = `trap '' TERM INT HUP; read go; worker=$PPID
  until ps -o args= -p $worker | grep -q 'worker[.]js'; do worker=$(ps -o ppid= -p $worker); done
  sleep 600 & echo $worker $$ $! >'\${retake.root}/pids'; wait`;
const FIXTURE = shell(STUBBORN, stdin('go\n'), stdout('old\n'));

function scene() {
  const project = TestProject.create({ 'a.session.json': FIXTURE });
  const temp = TestProject.create().root;
  return {
    project,
    env: { TMPDIR: temp },
    assertNothingLost: async (pids: number[]) => {
      await until(() => pids.every(hasEnded));
      await until(() => readdirSync(temp).length === 0);
      assert.deepEqual(readdirSync(project.root).sort(), ['a.session.json', 'pids']);
      assert.equal(project.read('a.session.json'), FIXTURE);
    },
  };
}

describe('a kill leaves no process, no scratch folder and the old fixture', () => {
  it('when it ends the language server during a replay', async () => {
    const { project, env, assertNothingLost } = scene();
    const server = spawn(process.execPath, [CLI, 'lsp', '--stdio'], { env: { ...process.env, ...env } });
    const client = createProtocolConnection(server.stdout, server.stdin);
    client.listen();
    await client.sendRequest('initialize', {
      processId: process.pid,
      capabilities: {},
      workspaceFolders: [{ name: 'project', uri: pathToFileURL(project.root).href }],
      initializationOptions: { trusted: true, unsaved: [] },
    });
    await client.sendNotification('initialized', {});
    const run = client.sendRequest('retake/run', { runId: 0, paths: [project.path('a.session.json')] });
    const pids = await pidsIn(project.path('pids'));
    server.kill('SIGKILL');
    client.dispose();
    await assert.rejects(run);
    await assertNothingLost(pids);
  });

  it('when it ends a "retake run" of one fixture, which may have no worker', async () => {
    const project = TestProject.create({
      'a.session.json': shell(
        `trap '' TERM; touch left; sleep 600 & echo $$ $! >'\${retake.root}/pids'; wait`,
      ),
    });
    const temp = TestProject.create().root;
    const { child } = startRetake(project, ['run'], { env: { TMPDIR: temp } });
    const pids = await pidsIn(project.path('pids'));
    child.kill('SIGKILL');
    await until(() => pids.every(hasEnded) && readdirSync(temp).length === 0);
  });

  it('when it ends "retake record --again"', async () => {
    const { project, env, assertNothingLost } = scene();
    const { child } = startRetake(project, ['record', '--again', '--yes', '.'], { env });
    const pids = await pidsIn(project.path('pids'));
    child.kill('SIGKILL');
    await assertNothingLost(pids);
  });

  it('when it ends the worker of a recording, which is said', async () => {
    const { project, env, assertNothingLost } = scene();
    const { done } = startRetake(project, ['record', '--again', '--yes', '.'], { env });
    const pids = await pidsIn(project.path('pids'));
    process.kill(pids[0] ?? assert.fail('no worker'), 'SIGKILL');
    const { status, stderr } = await done;
    assert.match(stderr, /worker process died \(SIGKILL\)/);
    assert.equal(status, 2);
    await assertNothingLost(pids);
  });
});
