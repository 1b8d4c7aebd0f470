import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { resultFor, retake, retakeJson } from '../../support/cli';
import { cramFile, story } from '../../support/fixtures';
import { needsProgram, skipIfMissing } from '../../support/needs';
import { TestProject } from '../../support/project';
import { answer, assertAllPass, get, storedTraffic } from '../support';
import { OUTER_LOGIN, OUTER_PASSWORD, startHosts, type Hosts } from './hosts';

const FIXTURE = 'a.session.json';
const withConfig = (config: object) => TestProject.create({ 'retake.jsonc': JSON.stringify(config) });
const shell = (script: string) => ['--', 'sh', '-c', script];

describe('a recording behind the proxy', () => {
  let hosts: Hosts;
  before(async function () {
    needsProgram(this, 'curl', '--version');
    hosts = await startHosts({
      '/quote': ({ headers }, response) => response.end(`you sent ${headers['proxy-authorization'] ?? ''}\n`),
      '/empty': (_, response) => response.end(),
      '/moved': (_, response) => response.writeHead(302, { location: 'https://cdn.test/file' }).end(),
    });
  });
  beforeEach(() => hosts.seen.splice(0));
  after(() => hosts.close());

  it('stores no credential, and no login of either proxy', async () => {
    const project = TestProject.create({
      'calls.sh': `curl -s -H 'Authorization: Bearer made-up-8f3k2j9d' https://api.test/me
        curl -s -U inner:inner-password http://plain.test/quote`,
    });
    await hosts.record(project, FIXTURE, '--proxy', '--', 'sh', '${retake.root}/calls.sh');
    const stored = project.read(FIXTURE);
    assert.match(stored, /you sent Basic retake-hidden/);
    for (const secret of ['8f3k2j9d', 'roxy-Authorization', OUTER_LOGIN, OUTER_PASSWORD])
      assert.ok(!stored.includes(secret), secret);
    await assertAllPass(project, 1);
  });

  it('passes though the program prints all that is of the run, which holds no key', async () => {
    const project = TestProject.create();
    const script = `env | sort; curl -sv https://api.test/a 2>&1 | grep -E 'port|CA|date:|subject|issuer|Trying'
      grep -rl "PRIVATE KEY" .. || echo no key`;
    const { stdout } = await hosts.record(project, FIXTURE, '--proxy', ...shell(script));
    assert.match(stdout, /HTTPS_PROXY=http:\/\/127[^]*port \d+[^]*no key\n$/);
    await assertAllPass(project, 1);
  });

  for (const [what, env, says] of [
    [
      'a server that is not trusted',
      () => ({ SSL_CERT_FILE: '' }),
      /api\.test has a certificate that is not/,
    ],
    [
      'a login that the outer proxy refuses',
      () => ({ https_proxy: hosts.env.https_proxy?.replace('me:', 'you:') }),
      /the proxy in https_proxy refused your login/,
    ],
    [
      'a SOCKS proxy',
      () => ({ https_proxy: 'socks5://me:pass-word@127.0.0.1' }),
      /does not name an HTTP proxy/,
    ],
  ] as const) {
    it(`stops at ${what}`, async () => {
      const args = ['record', FIXTURE, '--proxy', '--', 'curl', '-s', 'https://api.test/'];
      const { stderr } = await retake(TestProject.create(), args, { env: { ...hosts.env, ...env() } });
      assert.match(stderr, /not recorded: /);
      assert.match(stderr, says);
      assert.doesNotMatch(stderr, /pass-word/);
      assert.deepEqual(hosts.seen, []);
    });
  }

  it('says that a client may have pinned a key', async () => {
    const pin = `sha256//${Buffer.alloc(32).toString('base64')}`;
    const script = `curl -s --pinnedpubkey ${pin} https://api.test/`;
    const { stderr } = await hosts.record(TestProject.create(), FIXTURE, '--proxy', ...shell(script));
    assert.match(stderr, /connected to https:\/\/api\.test and sent no request.* pins certificates/);
  });

  const direct = () => `curl -s --noproxy '*' http://127.0.0.1:${hosts.ports.plain}/direct`;

  it('says that a client ignores the proxy', async () => {
    const { stderr } = await hosts.record(TestProject.create(), FIXTURE, '--proxy', ...shell(direct()));
    assert.match(stderr, /the proxy got no call\. If the program calls a server, it ignores the proxy/);
  });

  it('is the only way out of an isolated network', async function () {
    const able = spawnSync('unshare', ['-cn', '--keep-caps', 'ip', 'link', 'set', 'lo', 'up']).status === 0;
    skipIfMissing(this, able ? undefined : 'this system cannot make a private network');
    const project = withConfig({ proxy: true, network: 'isolated' });
    await hosts.record(project, FIXTURE, ...shell(`curl -s https://api.test/a; ${direct()}`));
    await assertAllPass(project, 1);
    const through = shell(`curl -s --noproxy '' http://127.0.0.1:${hosts.ports.plain}/through`);
    assert.match((await retake(project, ['record', 'b.session.json', ...through])).stderr, /cannot reach/);
    assert.deepEqual(hosts.seen, ['GET https://api.test/a']);
  });

  it('blocks and allows hosts, records neither, and reports what it allowed', async () => {
    const project = withConfig({
      proxy: true,
      hosts: { '*.mirror.test': 'allow', 'ads.mirror.test': 'block' },
    });
    const script = `curl -s https://a.mirror.test/x -d 1 http://b.mirror.test/y
      curl -sf https://ads.mirror.test/ || curl -sf http://ads.mirror.test/ || echo blocked
      node -e "const show = (url) => fetch(url).then((it) => it.status, () => 'refused').then(console.log);
        show('https://a.mirror.test/z').then(() => show('https://ads.mirror.test/'))"`;
    const { stdout, stderr } = await hosts.record(project, FIXTURE, ...shell(script));
    assert.equal(stdout, 'a.mirror.test got POST /x 1\nb.mirror.test got POST /y 1\nblocked\n200\nrefused\n');
    assert.deepEqual(storedTraffic(project, 'a'), []);

    const report = await retake(project, ['run', '--junit', 'junit.xml'], { env: hosts.env });
    assert.equal(report.status, 0, report.stdout);
    for (const text of [stderr, report.stdout, project.read('junit.xml')])
      assert.match(text, /the program called a\.mirror\.test, b\.mirror\.test live/);
    const live = [
      'POST https://a.mirror.test/x',
      'POST http://b.mirror.test/y',
      'GET https://a.mirror.test/z',
    ];
    assert.deepEqual(hosts.seen, [...live, ...live]);
  });

  it('replays a recorded call though its host is allowed since, and names the file that holds it', async () => {
    const project = TestProject.create();
    const { stderr } = await hosts.record(
      project,
      'a.t',
      '--proxy',
      '--',
      'curl',
      '-s',
      'https://api.test/a',
    );
    assert.match(stderr, /Saved a\.t\.traffic\.json.*\n.*put "proxy": true/);
    project.write({ 'retake.jsonc': JSON.stringify({ hosts: { '*.test': 'allow' } }) });
    assert.equal((await retake(project, ['run', 'a.t'], { env: hosts.env })).status, 0);
    assert.deepEqual(hosts.seen, ['GET https://api.test/a']);
  });

  it('passes on a WebSocket to an allowed host that is asked for without a tunnel', async () => {
    const project = withConfig({ proxy: true, hosts: { 'chat.test': 'allow' } }).write({
      'client.cjs': `const headers = { connection: 'Upgrade', upgrade: 'websocket', 'sec-websocket-version': 13,
          'sec-websocket-key': 'a'.repeat(22) + '==' };
        require('http').get(process.env.HTTP_PROXY, { path: 'http://chat.test/room', headers })
          .on('upgrade', (answer, socket) => console.log(answer.statusCode, socket.destroy().destroyed));`,
    });
    assert.equal((await hosts.record(project, FIXTURE, '--', 'node', 'client.cjs')).stdout, '101 true\n');
  });

  it('leaves a peer its calls and its certificate, and takes the redirect that it gives', async () => {
    const project = withConfig({
      peers: { api: { protocol: 'http', tls: true, upstream: `http://127.0.0.1:${hosts.ports.plain}` } },
      env: { URL: '${peer.api.url}', CURL_CA_BUNDLE: '${peer.api.cert}' },
    });
    const { stdout } = await hosts.record(project, FIXTURE, '--proxy', ...shell('curl -sSL $URL/moved'));
    assert.equal(stdout, 'cdn.test got GET /file\n');
    assert.deepEqual(
      storedTraffic(project, 'a').flatMap(({ peer, origin }) => peer ?? origin ?? []),
      ['api', 'https://cdn.test'],
    );
    await assertAllPass(project, 1);
  });

  it('can be amended, with new fields and with the calls of another fixture', async () => {
    const project = TestProject.create({ 'call.sh': 'curl -s -o /dev/null https://api.test/a?v=1' });
    await hosts.record(project, FIXTURE, '--proxy', '--', 'sh', '${retake.root}/call.sh');
    project.replace('call.sh', 'v=1', 'v=2');
    assert.equal((await retake(project, ['amend', '--yes'])).status, 0);
    assert.equal(storedTraffic(project, 'a')[0]?.path, '/a?v=2');

    const calls = ['staging', 'api'].flatMap((host) => [
      get('/me', { origin: `https://${host}.test` }),
      answer(host),
    ]);
    project.write({ 'donor.session.json': story('true', ...calls) });
    project.replace('call.sh', 'v=2', 'v=2 -o /dev/null https://api.test/me');
    const { stdout, stderr } = await retake(project, ['amend', '--add-calls', '--yes', FIXTURE]);
    const [request, response] = storedTraffic(project, 'a').slice(2);
    assert.deepEqual(
      [request?.origin, request?.peer, response?.text],
      ['https://api.test', undefined, 'api'],
      stdout + stderr,
    );
  });

  for (const file of [FIXTURE, 'a.t']) {
    it(`keeps ${file} behind it, with no call, when it gets a step and when it is recorded again`, async () => {
      const project = TestProject.create({ 'tool.sh': 'echo quiet' });
      const verdict = async () =>
        resultFor(await retakeJson(project, ['run', file], { env: hosts.env }), file).verdict;
      const again = () => hosts.record(project, '--again', '--yes', '--allow-failure', file);
      await hosts.record(project, file, '--proxy', '--', 'sh', '${retake.root}/tool.sh');
      await hosts.record(project, file, '--append', '--', 'true');
      project.write({ 'tool.sh': 'echo calm' });
      await again();
      project.write({ 'tool.sh': 'curl -s -o /dev/null https://api.test/new; echo calm' });
      assert.equal(await verdict(), 'diverged');
      assert.deepEqual(hosts.seen, []);

      await again();
      await hosts.record(project, file, '--append', '--', 'curl', '-s', 'https://api.test/last');
      assert.equal(await verdict(), 'passed');
      assert.deepEqual(hosts.seen, ['GET https://api.test/new', 'GET https://api.test/last']);
    });
  }

  it('takes over a transcript that was written by hand, and hides the outer proxy from it', async () => {
    const project = TestProject.create({
      'a.t': cramFile('$ curl -s https://api.test/a', '$ echo "[$PIP_PROXY]"'),
    });
    const env = { ...hosts.env, PIP_PROXY: hosts.env.https_proxy };
    await retake(project, ['record', '--again', '--yes', '--proxy', 'a.t'], { env });
    assert.match(project.read('a.t'), /api\.test got GET \/a\n.*\n {2}\[\]\n/);
    assert.equal((await retake(project, ['run', 'a.t'], { env })).status, 0);
    assert.deepEqual(hosts.seen, ['GET https://api.test/a']);
  });

  it('keeps a fixture behind it that loses its only call', async () => {
    const project = TestProject.create({
      [FIXTURE]: story('true', get('/', { origin: 'https://api.test' })),
    });
    await hosts.record(project, '--again', '--yes', '--allow-failure', FIXTURE);
    assert.match(project.read(FIXTURE), /"proxy": true/);
  });

  it("hides a secret that is part of a host's name", async () => {
    const project = withConfig({ proxy: true, secrets: ['ACCOUNT'] });
    const args = ['record', FIXTURE, ...shell('curl -s https://$ACCOUNT.api.test/empty')];
    await retake(project, args, { env: { ...hosts.env, ACCOUNT: 'Made7Up9Account' } });
    assert.equal(storedTraffic(project, 'a')[0]?.origin, 'https://${secret.ACCOUNT}.api.test');
    await assertAllPass(project, 1);
  });

  it('is not given to a child program that has a stand-in, which a replay does not run', async () => {
    const project = withConfig({
      proxy: true,
      peers: { fetcher: { protocol: 'exec' } },
      path: ['bin'],
    }).write({
      'bin/fetcher': `#!/bin/sh\necho "[$RETAKE_PROXY]"\n`,
    });
    assert.equal((await hosts.record(project, FIXTURE, ...shell('fetcher'))).stdout, '[]\n');
  });

  it('is checked by doctor', async () => {
    const doctor = async (env: NodeJS.ProcessEnv) =>
      (await retake(withConfig({ proxy: true }), ['doctor'], { env: { ...hosts.env, ...env } })).stdout;
    assert.match(await doctor({}), /reaches servers through the proxy in https_proxy/);
    assert.match(await doctor({ https_proxy: 'socks5://127.0.0.1' }), /does not name an HTTP proxy/);
  });

  it('is refused under a harness', async () => {
    const project = withConfig({ harness: { command: ['true'] } });
    const { stderr } = await retake(project, ['record', FIXTURE, '--proxy', '--', 'true']);
    assert.match(stderr, /a harness replays no fixtures behind the proxy/);
  });
});
