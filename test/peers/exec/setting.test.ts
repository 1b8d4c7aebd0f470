import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { retake } from '../../support/cli';
import { cramFile } from '../../support/fixtures';
import { skipIfMissing } from '../../support/needs';
import { TestProject } from '../../support/project';
import { assertAllPass, record, serverOf } from '../support';
import { projectWith, realHasRun, recordScript, storedCalls } from './support';

const EXEC = { protocol: 'exec' };

describe('a peer for a child program', () => {
  it("also stands for the fixture's own command, and for one that `programs` maps to it", async () => {
    const project = projectWith({ b: 'short b' }, { config: { programs: { short: ['tool', 'say'] } } });
    assert.equal(await record(project, 'a', ['tool', 'say', 'a']), 'a\n');
    assert.equal(await recordScript(project, 'b'), 'b\n');
    assert.equal(realHasRun(project), true);
    await assertAllPass(project, 2);
    assert.equal(realHasRun(project), false);
  });

  it('records the program under `programs` of the same name, which may have a dot or a plus', async () => {
    const config = {
      peers: { 'g++3.1': EXEC, tool: EXEC },
      programs: { 'g++3.1': ['tool', 'say', 'mapped'] },
    };
    const project = projectWith({ a: 'g++3.1 a' }, { config });
    assert.equal(await recordScript(project, 'a'), 'mapped a\n');
    assert.deepEqual(
      storedCalls(project, 'a').flatMap(({ peer }) => peer ?? []),
      ['g++3.1'],
    );
    realHasRun(project);
    await assertAllPass(project, 1);
    assert.equal(realHasRun(project), false);
  });

  it("keeps a transcript's calls beside it", async () => {
    const project = projectWith({}, { files: { 'a.t': cramFile('$ echo a | tool copy', 'a') } });
    assert.equal((await retake(project, ['record', '--again', '--yes', 'a.t'])).status, 0);
    assert.match(project.read('a.t.traffic.json'), /"copy"/);
    realHasRun(project);
    assert.match((await retake(project, ['run', 'a.t'])).stdout, /1 passed/);
    assert.equal(realHasRun(project), false);
  });

  it('leaves the keys of a terminal to the program', async () => {
    const project = projectWith({
      a: `tool run sh -c 'test -t 0 && echo terminal'; read -r x; echo "got $x"`,
    });
    const args = ['record', '--terminal', 'a.session.json', '--', 'sh', project.path('a.sh')];
    const { status, stderr } = await retake(project, args, { input: 'keys\n' });
    assert.equal(status, 0, stderr);
    assert.match(project.read('a.session.json'), /"terminal\\n"[^]*got keys/);
    await assertAllPass(project, 1);
  });

  it('gives the real program the network that an isolated program lacks', async function () {
    const able = spawnSync('unshare', ['-cn', '--keep-caps', 'ip', 'link', 'set', 'lo', 'up']).status === 0;
    skipIfMissing(this, able ? undefined : 'this system cannot make a private network');
    const server = serverOf((_, response) => response.end('reached\n'));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const curl = `curl -s http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const project = projectWith(
      { a: `${curl}; echo $?; tool run ${curl}` },
      { config: { network: 'isolated' } },
    );
    assert.equal(await recordScript(project, 'a').finally(() => server.close()), '7\nreached\n');
    await assertAllPass(project, 1);
  });

  it("keeps the real program's own calls from the proxy, since a replay does not make them", async () => {
    const show = 'echo ${HTTPS_PROXY:+proxied}.';
    const project = projectWith({ a: `${show}; tool run sh -c '${show}'` }, { config: { proxy: true } });
    assert.equal(await recordScript(project, 'a'), 'proxied.\n.\n');
  });

  it('says so if the real program is missing, or is called by its path', async () => {
    const project = projectWith({ a: 'tool say a', b: '"$(dirname "$0")/bin/tool" say a' });
    const recording = (name: string) => retake(project, ['record', '.', '--', 'sh', project.path(name)]);
    assert.match(
      (await recording('b.sh')).stderr,
      /peer "tool" got no call. If the program starts it by its full path/,
    );
    rmSync(project.path('bin/tool'));
    const { status, stderr } = await recording('a.sh');
    assert.notEqual(status, 0);
    assert.match(stderr, /the real "tool" is not on the program's PATH/);
    assert.match((await retake(project, ['doctor'])).stdout, /the real "tool" is not found/);
  });

  it('takes no path for a name, and no key of a server', async () => {
    const peers = {
      'bin/tool': EXEC,
      tool: { ...EXEC, upstream: 'http://a.test' },
      'a.b': { protocol: 'http' },
    };
    const { stdout, stderr } = await retake(
      TestProject.create({ 'retake.jsonc': JSON.stringify({ peers }) }),
      ['doctor'],
    );
    for (const fault of [
      /is no name of a program/,
      /upstream.* means nothing/,
      /cannot stand in a placeholder/,
    ])
      assert.match(stdout + stderr, fault);
  });
});
