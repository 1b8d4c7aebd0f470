import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { loopbackCertificate } from '../../../src/peers/certificate';
import { resultFor, retake, retakeJson, type JsonReport } from '../../support/cli';
import { shell, stdout } from '../../support/fixtures';
import { needsProgram } from '../../support/needs';
import { TestProject } from '../../support/project';
import { answer, assertAllPass, get, record, serverOf, storedTraffic, ws, type Handler } from '../support';
import { CLIENT } from '../ws-client';

/** Fetches a URL, decodes the first link in the answer as its argument says, and follows it. */
const FOLLOW = `
const decoders = {
  plain: (text) => text,
  json: JSON.parse,
  url: decodeURIComponent,
  html: (text) => text.replace(/&#x(..);/g, (_, hex) => String.fromCharCode(parseInt(hex, 16))),
  link: (_, headers) => /<(.*)>/.exec(headers.get('link'))[1],
  refresh: (_, headers) => headers.get('refresh').split('url=')[1],
};
(async () => {
  for (const step of process.argv.slice(2)) {
    const [path, how] = step.split(':');
    const response = await fetch(process.env.URL + path);
    const next = new URL(decoders[how](await response.text(), response.headers), response.url);
    console.log(await (await fetch(next)).text());
  }
})();
`;

describe('a replay', () => {
  const servers: Server[] = [];
  let [api, files, stranger, connections] = ['', '', '', 0];
  const sh = (script: string) => ['sh', '-c', script];

  async function start(server: Server): Promise<string> {
    servers.push(server.on('connection', () => connections++));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  const configOf = (more: object = {}) =>
    JSON.stringify({
      env: { URL: '${peer.api.url}' },
      peers: {
        api: { protocol: 'http', upstream: `http://${api}/v1` },
        files: { protocol: 'http', upstream: `http://${files}` },
        ...more,
      },
    });
  const projectWith = (more: Record<string, string> = {}) =>
    TestProject.create({ 'retake.jsonc': configOf(), 'follow.js': FOLLOW, 'client.js': CLIENT, ...more });

  const handle: Handler = ({ url = '' }, response) => {
    const next = `http://${files}/next`;
    const redirects: Record<string, string> = {
      '/v1/second': next,
      '/v1/relative': `//${files}/next`,
      '/v1/upper': `HTTPS://${api.replace('127.0.0.1', 'LOCALHOST')}/v1/next`,
      '/v1/outside': `http://${api}/v2/next`,
      '/v1/rooted': '/login',
      '/v1/up': '../login',
      '/v1': '/v1/',
      '/v1/away': `http://${stranger}/next?a=1`,
    };
    const bodies: Record<string, string> = {
      '/v1/json': JSON.stringify(next).replaceAll('/', '\\/'),
      '/v1/url': encodeURIComponent(`http://${api}/v1/next`),
      '/v1/html': next.replaceAll('/', '&#x2F;'),
      '/v1/foreign': 'see https://docs.example.test/a',
    };
    if (redirects[url]) response.writeHead(302, { location: redirects[url] }).end();
    else if (url === '/v1/link') response.setHeader('link', '</v1/next?page=2>; rel="next"').end();
    else if (url === '/v1/refresh') response.setHeader('refresh', `0; url=${next}`).end();
    else if (url === '/v1/opaque') response.setHeader('content-type', 'application/octet-stream').end(next);
    else if (url === '/v1/split') response.write(next.slice(0, 12), () => response.end(next.slice(12)));
    else response.end(bodies[url] ?? `api ${url}`);
  };

  before(async function () {
    needsProgram(this, 'curl', '--version');
    const server = serverOf(handle);
    new WebSocketServer({ server }).on('connection', (socket) => socket.send(`ws://${files}/feed`));
    api = await start(server);
    files = await start(serverOf(({ url = '' }, response) => response.end(`files ${url}`)));
    stranger = await start(serverOf((_, response) => response.end('stranger')));
  });
  after(() => servers.forEach((server) => server.close().closeAllConnections()));

  async function assertPassesOffline(project: TestProject, count: number): Promise<void> {
    connections = 0;
    await assertAllPass(project, count);
    assert.equal(connections, 0);
  }

  it('follows redirects and links to any upstream through its peer, in any spelling', async () => {
    const project = projectWith();
    const paths = ['second', 'relative', 'upper', 'outside', 'rooted', 'up'].map((path) => `$URL/${path}`);
    assert.equal(
      await record(project, 'redirects', sh(`curl -sL -w '\\n' ${paths.join(' ')} $URL`)),
      'files /next\nfiles /next\napi /v1/next\napi /v2/next\napi /login\napi /login\napi /v1/\n',
    );
    const steps = '/json:json /url:url /html:html /link:link /refresh:refresh /opaque:plain /split:plain';
    assert.equal(
      await record(project, 'links', ['node', 'follow.js', ...steps.split(' ')]),
      `files /next\napi /v1/next\nfiles /next\napi /v1/next?page=2\n${'files /next\n'.repeat(3)}`,
    );
    await record(project, 'printed', sh('curl -s $URL/json $URL/url $URL/html'));
    await record(project, 'frame', ['node', 'client.js', '<']);
    assert.equal(storedTraffic(project, 'frame')[1]?.text, 'ws://${peer.files.address}/feed');
    await assertPassesOffline(project, 4);
  });

  it('is not recorded past a redirect to a host with no peer, and is with the peer that Retake names', async () => {
    const project = projectWith();
    const command = ['record', 'a.session.json', '--', ...sh('curl -sL $URL/away')];
    const { status, stderr } = await retake(project, command);
    const advice = /which has no peer\. Add (.*) to "peers"/.exec(stderr)?.[1];
    assert.ok(status !== 0 && advice, stderr);
    project.write({ 'retake.jsonc': configOf(JSON.parse(`{${advice}}`) as object) });
    assert.equal((await retake(project, command)).stdout, 'stranger');
    await assertPassesOffline(project, 1);
  });

  it('keeps a foreign address that is only printed, and the recording says that a body has one', async () => {
    const project = projectWith();
    const script = `curl -s -w '%{redirect_url}\\n' $URL/away $URL/foreign`;
    const { stderr } = await retake(project, ['record', 'a.session.json', '--', ...sh(script)]);
    assert.match(stderr, /link to https:\/\/docs\.example\.test, for which there is no peer/);
    assert.ok(project.read('a.session.json').includes(`"http://${stranger}/next?a=1\\n"`));
    assert.doesNotMatch(project.read('a.session.json'), /\.retake/);
    await assertPassesOffline(project, 1);
  });

  describe('of a format 1 fixture that holds live addresses', () => {
    const from = (path: string, peer = 'api') => get(path, { peer });
    const moved = (location: string) => answer('', { status: 302, headers: { location } });
    const follows = (location: string) => shell('curl -sL $URL/a', from('/a'), moved(location));
    const cases: Record<string, () => [fixture: string, verdict: string]> = {
      'a foreign redirect': () => [follows(`http://${stranger}/x`), 'diverged'],
      'one with no scheme': () => [follows(`//${stranger}/x`), 'diverged'],
      'one with a login and one slash': () => [follows(`HTTP:/me:pw@${stranger}/x`), 'diverged'],
      'one with an encoded host': () => [follows(`http://%31${stranger.slice(1)}/x`), 'diverged'],
      'one to a second peer, whose call is missing': () => [follows(`http://${files}/x`), 'diverged'],
      'one to a second peer, whose call is there': () => [
        shell('curl -sL $URL/a', from('/a'), moved(`http://${files}/x`), from('/x', 'files'), answer('')),
        'passed',
      ],
      'a link in a body': () => [
        shell(
          'curl -s $(curl -s $URL/a)',
          ...[from('/a'), answer(`http://${api}/v1/b?c=1`), from('/b?c=1'), answer('')],
        ),
        'passed',
      ],
      'a foreign redirect whose path the program takes to the peer': () => [
        shell(
          `curl -s $URL/$(curl -s -w '%{redirect_url}' $URL/a | cut -d/ -f4-)`,
          ...[from('/a'), moved('https://inner.test/b'), from('/b'), answer('')],
        ),
        'passed',
      ],
      'a foreign Link header': () => [
        shell(
          'node ${retake.root}/follow.js /a:link',
          ...[from('/a'), answer('', { headers: { link: `<http://${stranger}/x>; rel=next` } })],
        ),
        'diverged',
      ],
      'a foreign link in a body that is followed': () => [
        shell('curl -s $(curl -s $URL/a) >/dev/null; true', from('/a'), answer(`http://${stranger}/x`)),
        'diverged',
      ],
      'one that is escaped, and followed by Node': () => [
        shell(
          'node ${retake.root}/follow.js /a:json',
          ...[from('/a'), answer(`"http:\\/\\/${stranger}\\/x"`), stdout('stranger\n')],
        ),
        'diverged',
      ],
      'one that is shortened for a table': () => [
        shell(
          'curl -s $URL/a | cut -c1-14',
          from('/a'),
          answer('https://docs.example.test/x\n'),
          stdout('https://docs.e\n'),
        ),
        'passed',
      ],
      'one whose host is checked': () => [
        shell('curl -s $URL/a | grep -q ^https://docs', from('/a'), answer('https://docs.example.test/x\n')),
        'passed',
      ],
      'a refused WebSocket': () => [
        shell(
          'curl -sL -H "Connection: Upgrade" -H "Upgrade: websocket" $URL/a',
          ws('open', { peer: 'api' }),
          ws('refuse', { status: 302, headers: { location: `http://${stranger}/x` } }),
        ),
        'diverged',
      ],
      'addresses that are only printed': () => {
        const body = `http:\\/\\/${files}\\/a ${encodeURIComponent(`https://${api}/b`)} ${files} //${api}\n`;
        const headers = { location: 'https://example.test/x', 'alt-svc': 'h3=":443"; ma=1, h2="b.test:1"' };
        const head = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
        const script = 'curl -s -D head $URL/a; grep -e ^loc -e ^alt head; grep -c "svc: h3" head; true';
        return [
          shell(script, from('/a'), answer(body, { headers }), stdout(`${body}${head.join('')}0\n`)),
          'passed',
        ];
      },
    };
    let report: JsonReport;

    before(async () => {
      const fixtures = Object.values(cases).map((make, at) => [`${at}.session.json`, make()[0]] as const);
      connections = 0;
      report = await retakeJson(projectWith(Object.fromEntries(fixtures)), ['run']);
    });

    it('reaches no server', () => assert.equal(connections, 0));

    for (const [at, [title, make]] of Object.entries(cases).entries()) {
      it(`judges ${title}`, () => {
        const { verdict, reason, diff } = resultFor(report, `${at}.session.json`);
        assert.equal(verdict, make()[1], `${reason}\n${diff}`);
      });
    }
  });

  it('of a TLS upstream makes no connection, and the recording needs its certificate', async function () {
    needsProgram(this, 'python3', '--version');
    const certificate = loopbackCertificate();
    const server = createTlsServer(certificate, ({ url, headers }, response) => {
      const cookies = ['a=first-cookie; Secure; Path=/', '__Host-b=second-cookie; Secure; Path=/'];
      const location = `https://${headers.host ?? ''}/me`;
      if (url === '/login') response.writeHead(302, { location, 'set-cookie': cookies }).end();
      else response.end(`${headers.cookie?.split(';').length ?? 0} cookies\n`);
    });
    const upstream = `https://${await start(server)}`;
    const project = projectWith({
      'upstream.pem': certificate.cert,
      'retake.jsonc': configOf({ api: { protocol: 'http', upstream } }),
      'get.py': `import os, urllib.request as u
print(u.build_opener(u.HTTPCookieProcessor()).open(os.environ["URL"] + "/login").read().decode(), end="")`,
    });
    const command = sh('curl -sL -c jar $URL/login; python3 ${retake.root}/get.py');
    const refused = await retake(project, ['record', 'a.session.json', '--', ...command]);
    assert.match(refused.stderr, /not recorded: .*not trusted.*"upstreamCert"/);
    project.write({
      'retake.jsonc': configOf({ api: { protocol: 'http', upstream, upstreamCert: 'upstream.pem' } }),
    });
    assert.equal(await record(project, 'a', command), '2 cookies\n2 cookies\n');
    await assertPassesOffline(project, 1);
  });
});
