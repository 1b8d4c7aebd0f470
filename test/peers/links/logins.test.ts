import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { TestProject } from '../../support/project';
import { assertAllPass, record, serverOf } from '../support';

describe('a login that a client keeps along a redirect between peers', () => {
  it('reaches another port of the upstream, and no other host', async function () {
    // Only Linux has all of 127.0.0.0/8.
    if (process.platform !== 'linux') this.skip();
    const servers: Server[] = [];
    const start = async (host: string, server: Server) => {
      servers.push(server);
      await once(server.listen(0, host), 'listening');
      return `http://${host}:${(server.address() as AddressInfo).port}`;
    };
    const telling = () =>
      serverOf(({ headers }, response) => response.end(headers.authorization ? 'login\n' : 'none\n'));
    const [near, far] = [await start('127.0.0.1', telling()), await start('127.0.0.2', telling())];
    const api = await start(
      '127.0.0.1',
      serverOf(({ url }, response) =>
        response.writeHead(302, { location: `${url === '/near' ? near : far}/` }).end(),
      ),
    );
    const peers = Object.entries({ api, near, far }).map(
      ([name, upstream]) => [name, { protocol: 'http', upstream }] as const,
    );
    const project = TestProject.create({
      'retake.jsonc': JSON.stringify({
        env: { URL: '${peer.api.url}', FAR: '${peer.far.url}' },
        peers: Object.fromEntries(peers),
      }),
      // These options make curl follow a redirect as Go's client does.
      'get.sh': `curl -s --location-trusted -e ';auto' -H 'Authorization: Bearer made-up-token' $URL/near $URL/far $FAR`,
    });
    try {
      assert.equal(await record(project, 'a', ['sh', 'get.sh']), 'login\nnone\nlogin\n');
    } finally {
      for (const server of servers) server.close().closeAllConnections();
    }
    await assertAllPass(project, 1);
  });
});
