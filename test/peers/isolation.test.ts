import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import type { AddressInfo } from 'node:net';
import { resultFor, retakeJson } from '../support/cli';
import { shell } from '../support/fixtures';
import { skipIfMissing } from '../support/needs';
import { TestProject } from '../support/project';
import { assertAllPass, record, serverOf, withUpstream } from './support';

const config = { network: 'isolated' };

describe('an isolated network', () => {
  it('leaves the program its peers, and not even another port on loopback', async function () {
    const able = spawnSync('unshare', ['-cn', '--keep-caps', 'ip', 'link', 'set', 'lo', 'up']).status === 0;
    skipIfMissing(this, able ? undefined : 'this system cannot make a private network');
    const paths: string[] = [];
    const server = serverOf(({ url = '' }, response) => response.end(`${paths.push(url)}`));
    await withUpstream(server, { config }, async (project) => {
      const direct = `http://127.0.0.1:${(server.address() as AddressInfo).port}/direct`;
      const script = `curl -s $URL/by-peer; curl -s ${direct}; echo " $?"; kill -TERM $$`;
      assert.equal(await record(project, 'a', ['sh', '-c', script]), '1 7\n');
      project.write({
        'b.session.json': project.read('a.session.json'),
        'c.session.json': project.read('a.session.json'),
      });
      await assertAllPass(project, 3);
      assert.deepEqual(paths, ['/by-peer']);
    });
  });

  it('is an error where the system refuses, and the program does not run', async () => {
    const project = TestProject.create({
      'retake.jsonc': JSON.stringify(config),
      'a.session.json': shell('touch ${retake.root}/ran'),
      'bin/unshare': '#!/bin/sh\necho "unshare: Operation not permitted" >&2; exit 1\n',
    });
    const env = { PATH: `${project.path('bin')}:${process.env.PATH ?? ''}` };
    const { verdict, reason } = resultFor(await retakeJson(project, ['run'], { env }), 'a.session.json');
    assert.equal(verdict, 'errored');
    assert.match(
      reason,
      /^retake\.jsonc:1: cannot isolate the network: (unshare: Operation not permitted|that needs Linux)/,
    );
    assert.throws(() => project.read('ran'));
  });

  it('is an error under a harness', async () => {
    const project = TestProject.create({
      'retake.jsonc': JSON.stringify({ ...config, harness: { command: ['true'] } }),
      'a.session.json': shell('true'),
    });
    assert.match(
      resultFor(await retakeJson(project, ['run']), 'a.session.json').reason,
      /harness runs with your own network/,
    );
  });
});
