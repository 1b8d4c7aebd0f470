import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { needsProgram } from '../../support/needs';
import { assertAllPass } from '../support';
import { labProject, record } from './lab';

/** Node's own client refuses to repeat some names, and curl does not. */
const CALL = `printf '\\0\\0\\0\\0\\0' | curl -s --http2-prior-knowledge -D- -o out --data-binary @- \\
  -H content-type:application/grpc -H x-tag:a -H x-tag:b -H from:c -H from:d $LAB_URL/lab.Lab/Echo | grep ^x-tag`;

describe('repeated gRPC metadata', () => {
  it('is recorded and replayed', async function () {
    needsProgram(this, 'curl', '--version');
    const seen: string[] = [];
    const server = createServer().on('stream', (stream, _head, _flags, raw: string[] = []) => {
      seen.push(
        ...raw.flatMap((name, at) => (/^(x-tag|from)$/.test(name) ? `${name}=${raw[at + 1] ?? ''}` : [])),
      );
      stream.resume().once('end', () => {
        stream.respond(
          { 'content-type': 'application/grpc', 'x-tag': ['e', 'f'] },
          { waitForTrailers: true },
        );
        stream.once('wantTrailers', () => stream.sendTrailers({ 'grpc-status': '0' })).end(Buffer.alloc(5));
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const upstream = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const project = labProject({ upstream, protos: ['lab.proto'] });
    const { printed } = await record(project, 'a', ['sh', '-c', CALL]).finally(() => server.close());
    assert.deepEqual([seen, printed], [['from=c,d', 'x-tag=a', 'x-tag=b'], 'x-tag: e\r\nx-tag: f\r\n']);
    project.replace('a.session.json', '"x-tag": ["e"', '"etag": ["1", "2"], "x-tag": ["e"');
    await assertAllPass(project, 1);
  });
});
