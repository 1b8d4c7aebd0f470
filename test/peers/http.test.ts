import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { createServer as createTlsServer } from 'node:https';
import { brotliCompressSync, createGzip, constants, gzipSync } from 'node:zlib';
import { loopbackCertificate } from '../../src/peers/certificate';
import { resultFor, retake, retakeJson } from '../support/cli';
import { needsProgram } from '../support/needs';
import type { TestProject } from '../support/project';
import { assertAllPass, record, serverOf, storedTraffic, withUpstream, type Handler } from './support';

const BYTES = Buffer.from([0xff, 0x00, 0xfe, 0x0a]);
const PRETTY = '{\n    "n": 9007199254740993,\n    "x": 1.50\n}\n';
const ODD = '{ "a" : "\\u003c" }';
const sh = (script: string) => ['sh', '-c', script];

const routes: Record<string, Handler> = {
  '/pretty': (_, response) => response.end(PRETTY),
  '/odd': (_, response) => response.end(ODD),
  '/bytes': (_, response) => response.setHeader('content-type', 'image/png').end(BYTES),
  '/gzip': (_, response) =>
    response.setHeader('content-encoding', 'gzip').end(gzipSync('squeezed\n', { level: 1 })),
  '/br': (_, response) => response.setHeader('content-encoding', 'br').end(brotliCompressSync('tight\n')),
  '/archive': (_, response) =>
    response
      .writeHead(200, { 'content-type': 'application/x-tar', 'content-encoding': 'gzip' })
      .end(gzipSync('tar', { level: 1 })),
  '/chunked': (_, response) => response.write('{"a":', () => response.end('1}')),
  '/events': (_, response) => response.setHeader('content-type', 'text/event-stream').write('data: 1\n\n'),
  '/gzip-events': (_, response) => {
    const gzip = createGzip({ flush: constants.Z_SYNC_FLUSH });
    gzip.pipe(response.setHeader('content-type', 'text/event-stream').setHeader('content-encoding', 'gzip'));
    gzip.write('data: z\n\n');
  },
  '/moved': (request, response) =>
    response.writeHead(302, { location: `http://${request.headers.host ?? ''}/odd` }).end(),
  '/cut': (_, response) => response.setHeader('content-length', 10).write('half', () => response.destroy()),
  '/size': (_, response, body) => response.end(String(body.length > 0)),
  '/none': (_, response) => response.writeHead(204).end(),
};
const route: Handler = (request, response, body) => routes[request.url ?? '']?.(request, response, body);

describe('recording HTTP', () => {
  let project: TestProject;
  const printed = new Map<string, string>();
  const lastOf = (name: string) => storedTraffic(project, name).at(-1);

  before(async function () {
    needsProgram(this, 'curl', '--version');
    const scripts = {
      json: 'curl -s $URL/pretty $URL/odd $URL/chunked',
      bytes: 'curl -s $URL/bytes | od -An -tx1; curl -s $URL/archive | sha256sum',
      packed: 'curl -si --compressed $URL/gzip $URL/br; curl -sI $URL/pretty; curl -si $URL/none',
      // A proxy that held the event back would hang this.
      endless: `for path in events gzip-events; do mkfifo $path; curl -sN --compressed $URL/$path >$path & head -n1 $path; kill $!; done`,
      moved: 'curl -sL $URL/moved',
      cut: 'curl -s $URL/cut; echo " $?"',
      form: 'curl -s -F a=1 $URL/size',
    };
    project = await withUpstream(serverOf(route), {}, (made) =>
      Promise.all(
        Object.entries(scripts).map(async ([name, script]) =>
          printed.set(name, await record(made, name, sh(script))),
        ),
      ),
    );
  });

  it('replays every recording with the server gone', () => assertAllPass(project, printed.size));

  it('stores JSON as a value where that gives the same bytes, and else as text', () => {
    assert.equal(printed.get('json'), `${PRETTY}${ODD}{"a":1}`);
    assert.match(project.read('json.session.json'), /"json": \{"n": 9007199254740993,\s+"x": 1\.50/);
    const [, , , odd, , chunked, ...rest] = storedTraffic(project, 'json');
    assert.deepEqual([odd?.text, chunked?.json, rest], [ODD, { a: 1 }, []]);
  });

  it('passes binary bodies and archives on byte for byte', () => {
    const sum = createHash('sha256')
      .update(gzipSync('tar', { level: 1 }))
      .digest('hex');
    assert.equal(printed.get('bytes'), ` ff 00 fe 0a\n${sum}  -\n`);
  });

  it('stores compressed text decoded', () => {
    assert.match(
      printed.get('packed') ?? '',
      /content-encoding: gzip[^]*squeezed[^]*content-encoding: br[^]*tight/,
    );
    assert.deepEqual(storedTraffic(project, 'packed')[1]?.lines, ['squeezed\n']);
  });

  it('forwards the events of an endless stream at once, and saves them', () => {
    assert.equal(printed.get('endless'), 'data: 1\ndata: z\n');
    assert.deepEqual([lastOf('endless')?.sse, lastOf('endless')?.open], [[{ data: 'z' }], true]);
  });

  it('points links to the upstream at the peer', () => {
    assert.match(project.read('moved.session.json'), /"location": "\$\{peer\.api\.url\}\/odd"/);
  });

  it('stores a response that was cut short', () => {
    assert.deepEqual([printed.get('cut'), lastOf('cut')?.event], ['half 18\n', 'cut']);
  });

  it('compares multipart bodies by their fields', async () => {
    project.replace('form.session.json', '-F a=1', '-F a=2');
    const { verdict, reason } = resultFor(
      await retakeJson(project, ['run', 'form.session.json']),
      'form.session.json',
    );
    assert.deepEqual(
      [verdict, reason],
      ['diverged', 'the request to POST /size changed: form.a\n- form.a: "1"\n+ form.a: "2"'],
    );
  });

  it('asks before a recording loses its answers to a server that is down', async () => {
    const before = project.read('json.session.json');
    project.replace('json.session.json', '$URL/chunked"', '$URL/chunked; true"');
    const { status, stderr } = await retake(project, ['record', '--again', 'json.session.json', '--yes']);
    assert.equal(status, 2);
    assert.match(stderr, /loses the recorded response 2xx.*--allow-failure/);
    assert.equal(project.read('json.session.json').replace('; true"', '"'), before);
  });
});

describe('a peer', () => {
  it('never contacts the upstream in a replay, and leaves a recording alone if only its date differs', async () => {
    let calls = 0;
    const server = serverOf((_, response) => response.setHeader('Date', `day ${++calls}`).end('hi'));
    await withUpstream(server, { config: { keepHeaders: ['date'] } }, async (project) => {
      await record(project, 'a', sh('curl -s $URL/a'));
      const again = await retake(project, ['record', '--again', '.', '--yes']);
      assert.match(again.stderr, /Upstreams: api at http:[^]*only timing or masked text differs/);
      await assertAllPass(project, 1);
      project.replace('a.session.json', '$URL/a', '$URL/b');
      assert.equal((await retake(project, ['run'])).status, 1);
      assert.equal(calls, 2);
    });
  });

  it('speaks TLS on both sides, to curl and to Python, and refuses an upstream that is not trusted', async function () {
    needsProgram(this, 'python3', '--version');
    const certificate = loopbackCertificate();
    const server = createTlsServer(certificate, (_, response) => response.end('secure'));
    const files = {
      'upstream.pem': certificate.cert,
      'get.py':
        'import os, urllib.request\nprint(urllib.request.urlopen(os.environ["URL"] + "/a", b"x=1").read())\n',
    };
    const config = { env: { URL: '${peer.api.url}', SSL_CERT_FILE: '${peer.api.cert}' } };
    const project = await withUpstream(
      server,
      { scheme: 'https', peer: { tls: true }, files, config },
      async (made) => {
        const curl = ['curl', '-sS', '--cacert', '${peer.api.cert}', '${peer.api.url}/a'];
        const refused = await retake(made, ['record', 'curl.session.json', '--', ...curl]);
        assert.match(refused.stderr, /not recorded: .*not trusted.*"upstreamCert"/);
        made.replace('retake.jsonc', '"tls": true', '"tls": true, "upstreamCert": "upstream.pem"');
        assert.equal(await record(made, 'curl', curl), 'secure');
        assert.equal(await record(made, 'python', ['python3', 'get.py']), "b'secure'\n");
      },
    );
    await assertAllPass(project, 2);
  });

  it('trusts the upstreams that NODE_EXTRA_CA_CERTS does, and gives that variable to the build', async () => {
    const certificate = loopbackCertificate();
    const server = createTlsServer(certificate, (_, response) => response.end('secure'));
    const files = { 'upstream.pem': certificate.cert };
    const config = { build: ['sh', '-c', 'cmp "$NODE_EXTRA_CA_CERTS" upstream.pem'] };
    await withUpstream(server, { scheme: 'https', files, config }, async (made) => {
      const env = { NODE_EXTRA_CA_CERTS: made.path('upstream.pem') };
      const call = await retake(
        made,
        ['record', 'a.session.json', '--', 'curl', '-sS', '${peer.api.url}/a'],
        { env },
      );
      assert.deepEqual([call.status, call.stdout], [0, 'secure'], call.stderr);
    });
  });

  it('refuses to record a call that it has no upstream for', async () => {
    const project = await withUpstream(serverOf(route), { peer: { upstream: undefined } }, () =>
      Promise.resolve(),
    );
    const { status, stderr } = await retake(project, [
      'record',
      'a.session.json',
      '--',
      ...sh('curl -s $URL'),
    ]);
    assert.equal(status, 2);
    assert.match(stderr, /peer "api", which has no "upstream"/);
  });
});
