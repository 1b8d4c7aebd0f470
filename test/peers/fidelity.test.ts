import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { deflateRawSync, gzipSync } from 'node:zlib';
import { WebSocketServer } from 'ws';
import { checkCases } from '../support/cases';
import { retake } from '../support/cli';
import { shell, shellWith, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';
import { answer, assertAllPass, get, storedTraffic, type Handler } from './support';

const sumOf = (algorithm: string, bytes: string | Buffer, as: 'hex' | 'base64' = 'base64') =>
  createHash(algorithm).update(bytes).digest(as);
const PACKED = gzipSync('a text that is fetched in two ranges\n', { level: 1 });

/** Prints each checksum of a response, and whether it is right. It decodes nothing. */
const CHECK = `
const sumOf = (algorithm, bytes, as) => require('crypto').createHash(algorithm).update(bytes).digest(as);
require('http').get(process.env.URL + process.argv[2], async (response) => {
  const body = Buffer.concat(await response.toArray());
  const sums = { 'content-md5': sumOf('md5', body, 'base64'), etag: '"' + sumOf('md5', body, 'hex') + '"',
    'content-digest': 'sha-256=:' + sumOf('sha256', body, 'base64') + ':' };
  const fields = { ...response.headers, ...response.trailers };
  for (const name in sums) if (fields[name]) console.log(name, fields[name] === sums[name], fields[name]);
});
`;

/** Offers a subprotocol, and takes a handshake without one. */
const OFFER = `
const headers = { connection: 'upgrade', upgrade: 'websocket', 'sec-websocket-version': 13,
  'sec-websocket-key': 'AAAAAAAAAAAAAAAAAAAAAA==', 'sec-websocket-protocol': 'v9' };
require('http').get(process.env.URL + '/live', { headers }).on('upgrade', (response) => {
  console.log(response.statusCode, response.headers['sec-websocket-protocol']);
  process.exit();
});
`;

describe('what a recording passes on', () => {
  const seen = new Map<string, Pick<IncomingMessage, 'url' | 'headers'> & { body: string }>();
  const said = new Map<string, { stdout: string; stderr: string }>();
  const printed = (name: string) => said.get(name)?.stdout ?? '';
  let project: TestProject;
  let origin: string;

  const routes: Record<string, Handler> = {
    range({ headers }, response) {
      const [from = 0, to = 0] = (headers.range ?? '').slice('bytes='.length).split('-').map(Number);
      const range = `bytes ${from}-${to}/${PACKED.length}`;
      response.writeHead(206, { 'content-encoding': 'gzip', 'content-range': range });
      response.end(PACKED.subarray(from, to + 1));
    },
    raw: (_, response) => response.setHeader('content-encoding', 'deflate').end(deflateRawSync('raw\n')),
    rawStream: (_, response) =>
      response.writeHead(200, { 'content-encoding': 'deflate' }).end(deflateRawSync('streamed\n')),
    summed(_, response) {
      const body = `first ${origin}/rpc/next`;
      const etag = `"${sumOf('md5', body, 'hex')}"`;
      response.writeHead(200, { 'content-md5': sumOf('md5', body), etag }).end(body);
    },
    packed(_, response) {
      response.writeHead(200, { 'content-encoding': 'gzip', trailer: 'Content-Digest' });
      response.addTrailers({ 'content-digest': `sha-256=:${sumOf('sha256', PACKED)}:` });
      response.end(PACKED);
    },
    corrupt: (_, response) => response.setHeader('content-md5', sumOf('md5', 'other')).end('body'),
  };

  before(async function () {
    needsProgram(this, 'curl', '--version');
    const server = createServer((request, response) => {
      const { url = '', headers } = request;
      if (url === '/rpc/early')
        response.writeHead(413, { connection: 'close' }).end('too large\n', () => request.socket.destroy());
      else
        void buffer(request).then((body) => {
          seen.set(String(headers['x-case']), { url, headers, body: body.toString() });
          (routes[url.slice('/rpc/'.length)] ?? (() => response.end()))(request, response, body);
        });
    });
    server.on('checkContinue', (request, response) => {
      if (request.url === '/rpc/refused') response.writeHead(413).end();
      else {
        response.writeContinue();
        server.emit('request', request, response);
      }
    });
    new WebSocketServer({ server, handleProtocols: () => false });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    project = TestProject.create({
      'retake.jsonc': JSON.stringify({
        env: { URL: '${peer.api.url}' },
        peers: { api: { protocol: 'http', upstream: `${origin}/rpc` } },
      }),
      'check.js': CHECK,
      'offer.js': OFFER,
    });
    const status = `curl -s -w '%{http_code}\\n'`;
    const scripts = {
      requests: `curl -s -H 'x-case: bare' -d 1 $URL; curl -s -H 'x-case: query' "$URL?back=$URL/a"
        curl -s -H 'x-case: own' -H "Origin: $URL" -e $URL/page --data-urlencode hook=$URL/h -d plain=$URL $URL/a`,
      signed: `curl -s -H 'x-case: signed' --aws-sigv4 aws:amz:r:s -u made:made-up-key -d $URL $URL/a -o out`,
      codings: `(curl -s -r 0-9 $URL/range; curl -s -r 10-${PACKED.length - 1} $URL/range) | gunzip
        curl -s --compressed $URL/raw $URL/rawStream; curl -s $URL/raw | od -An -tx1 -N1`,
      sums: 'for path in summed packed corrupt; do node ${retake.root}/check.js /$path; done',
      early: `for path in refused taken; do ${status} -H 'x-case: expect' -H 'Expect: 100-continue' -d abc $URL/$path; done
        head -c 4000000 /dev/zero | ${status} -H Expect: --data-binary @- $URL/early`,
      offer: 'node ${retake.root}/offer.js',
    };
    try {
      for (const [name, script] of Object.entries(scripts))
        said.set(name, await retake(project, ['record', `${name}.session.json`, '--', 'sh', '-c', script]));
    } finally {
      server.close().closeAllConnections();
    }
  });

  it("takes the peer's bare URL for the upstream's", () => {
    assert.deepEqual([seen.get('bare')?.url, seen.get('query')?.url], ['/rpc', `/rpc?back=${origin}/rpc/a`]);
  });

  it('shows the upstream its own address', () => {
    const { headers, body } = seen.get('own') ?? {};
    assert.deepEqual(
      [headers?.origin, headers?.referer, body],
      [origin, `${origin}/rpc/page`, `hook=${encodeURIComponent(`${origin}/rpc/h`)}&plain=${origin}/rpc`],
    );
  });

  it('leaves a signed request as it is, and says why it may be refused', () => {
    assert.match(seen.get('signed')?.body ?? '', /^http:\/\/127\.0\.0\.1:\d+$/);
    assert.match(said.get('signed')?.stderr ?? '', /signs its requests to peer "api"/);
    assert.doesNotMatch(said.get('requests')?.stderr ?? '', /signs/);
  });

  it('keeps ranges of gzip, and raw deflate', () => {
    const first = deflateRawSync('raw\n').toString('hex', 0, 1);
    assert.equal(printed('codings'), `a text that is fetched in two ranges\nraw\nstreamed\n ${first}\n`);
    assert.deepEqual(storedTraffic(project, 'codings')[5]?.lines, ['raw\n']);
  });

  it('keeps a right checksum right, and a wrong one wrong', () => {
    assert.equal(
      printed('sums').replace(/ \S+$/gm, ''),
      'content-md5 true\netag true\ncontent-digest true\ncontent-md5 false\n',
    );
  });

  it('gives an answer that comes before the body', () => {
    assert.deepEqual([printed('early'), seen.get('expect')?.body], ['413\n200\ntoo large\n413\n', 'abc']);
  });

  it('lets the program judge a declined subprotocol', () =>
    assert.equal(printed('offer'), '101 undefined\n'));

  it('replays all that, with an edited body too', async () => {
    project.replace('sums.session.json', 'first ', 'edited ');
    await assertAllPass(project, said.size);
  });
});

describe('a replayed answer', () => {
  before(function () {
    needsProgram(this, 'curl', '--version');
  });

  const date = 'Wed, 01 Jan 2020 00:00:00 GMT';
  const sendsBack = (cookie: string, count: number, headers: object = { date }, metadata = {}) =>
    shellWith(
      metadata,
      `curl -s -c jar -D head $URL/a; grep -c kept jar; grep ^set-cookie head`,
      get('/a'),
      answer('', { headers: { ...headers, 'set-cookie': `kept=1; ${cookie}` } }),
      stdout(`${count}\nset-cookie: kept=1; ${cookie}\r\n`),
    );
  const stale = sumOf('md5', 'other');
  const summed = (isRight: boolean) => [
    get('/a'),
    answer('body', { headers: { 'content-md5': stale } }),
    stdout(`content-md5 ${isRight} ${stale}\n`),
  ];
  const check = 'node ${retake.root}/check.js /a';

  checkCases(
    {
      'keeps a cookie that has expired since': [
        sendsBack('Expires=Thu, 02-Jan-2020 00:00:00 GMT', 1),
        'passed',
      ],
      'does so by the clock of the fixture': [
        sendsBack('expires=Thu, 02 Jan 2020 00:00:00 GMT', 1, {}, { clock_start_unix: 1577836800 }),
        'passed',
      ],
      'still deletes a cookie': [sendsBack(`Expires=${date}`, 0), 'passed'],
      'lets Max-Age decide': [sendsBack('Max-Age=0; Expires=Thu, 02 Jan 2020 00:00:00 GMT', 0), 'passed'],
      'has a checksum of its body in format 2': [shellWith({ format: 2 }, check, ...summed(true)), 'passed'],
      'has the written checksum in format 1': [shell(check, ...summed(false)), 'passed'],
    },
    {
      config: { env: { URL: '${peer.api.url}' }, peers: { api: { protocol: 'http' } } },
      files: { 'check.js': CHECK },
    },
  );
});
