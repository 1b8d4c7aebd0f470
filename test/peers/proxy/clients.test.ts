import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { resultFor, retakeJson } from '../../support/cli';
import { needsProgram, skipIfMissing } from '../../support/needs';
import { TestProject } from '../../support/project';
import { assertAllPass, storedTraffic } from '../support';
import { startHosts, type Hosts } from './hosts';

const COMMIT = 'a'.repeat(40);

const PYTHON = `import ssl, urllib.request, requests, httpx
strict = ssl.create_default_context()
strict.verify_flags |= ssl.VERIFY_X509_STRICT
print(urllib.request.urlopen("https://api.test/urllib", context=strict).read().decode(), end="")
print(requests.post("https://api.test/requests", data={"a": 1}).text, end="")
print(httpx.get("https://api.test:8443/httpx").text, end="")
print(requests.get("http://plain.test/requests").text, end="")
`;

const GO = `package main

import ("io"; "net/http"; "os")

func main() {
	for _, url := range os.Args[1:] {
		response, err := http.Get(url)
		if err != nil {
			panic(err)
		}
		io.Copy(os.Stdout, response.Body)
	}
}
`;

const NODE = `import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import WebSocket from ${JSON.stringify(require.resolve('ws'))};

const show = (answer) => process.stdout.write(answer);
const got = async (request) => show(await text((await once(request, 'response'))[0]));
show(await (await fetch('https://api.test/fetch', { method: 'POST', body: 'milk' })).text());
show(await (await fetch('http://plain.test/fetch')).text());
await got(https.get('https://api.test:8443/https', { agent: new https.Agent() }));
await got(http.get('http://plain.test/http'));
for (const url of ['wss://chat.test/room', 'ws://chat.test/room']) {
  const socket = new WebSocket(url);
  await once(socket, 'open');
  socket.send('hello');
  show((await once(socket, 'message'))[0] + '\\n');
  socket.close();
  await once(socket, 'close');
}
const own = http.createServer((_, response) => response.end('its own server\\n')).listen(0, '127.0.0.1');
await once(own, 'listening');
await got(http.get('http://localhost:' + own.address().port, { family: 4, agent: false }));
own.close();
`;

describe('a client behind the proxy', () => {
  let hosts: Hosts;
  before(async () => {
    hosts = await startHosts({
      '/repo.git/info/refs': (_, response) => response.end(`${COMMIT}\trefs/heads/main\n`),
      '/repo.git/HEAD': (_, response) => response.end('ref: refs/heads/main\n'),
    });
  });
  after(() => hosts.close());

  /** Records the command, and replays it with no config while its servers hear nothing. */
  async function check(project: TestProject, command: string[], printed: string[]): Promise<void> {
    const { stdout, stderr } = await hosts.record(project, 'a.session.json', '--proxy', '--', ...command);
    assert.equal(stdout, `${printed.join('\n')}\n`, stderr);
    assert.doesNotMatch(stderr, /Warning/);
    const calls = hosts.seen.length;
    await assertAllPass(project, 1, { env: hosts.env });
    assert.equal(hosts.seen.length, calls);
  }

  it('may be curl', async function () {
    needsProgram(this, 'curl', '--version');
    const project = TestProject.create();
    await check(
      project,
      [
        'curl',
        '-sS',
        '-d',
        'milk',
        'https://api.test/a/../b?c=d',
        '--path-as-is',
        'http://plain.test:8080/e',
      ],
      ['api.test got POST /a/../b?c=d milk', 'plain.test:8080 got POST /e milk'],
    );
    assert.deepEqual(
      storedTraffic(project, 'a').flatMap(({ origin, peer, path }) => (path ? [[origin, peer, path]] : [])),
      [
        ['https://api.test', undefined, '/a/../b?c=d'],
        ['http://plain.test:8080', undefined, '/e'],
      ],
    );
  });

  it('may be git', async function () {
    needsProgram(this, 'git', '--version');
    await check(
      TestProject.create(),
      ['git', 'ls-remote', 'https://git.test/repo.git'],
      [`${COMMIT}\tHEAD`, `${COMMIT}\trefs/heads/main`],
    );
  });

  it("may be Python's urllib with strict verification, requests and httpx", async function () {
    const python = ['python3', '/usr/bin/python3'].find(
      (each) => spawnSync(each, ['-c', 'import requests, httpx']).status === 0,
    );
    skipIfMissing(this, python ? undefined : 'no Python has requests and httpx');
    await check(
      TestProject.create({ 'client.py': PYTHON }),
      [python ?? '', 'client.py'],
      [
        'api.test got GET /urllib',
        'api.test got POST /requests a=1',
        'api.test:8443 got GET /httpx',
        'plain.test got GET /requests',
      ],
    );
  });

  it('may be written in Go', async function () {
    needsProgram(this, 'go', 'version');
    this.timeout(180_000);
    const source = TestProject.create({ 'main.go': GO });
    execFileSync('go', ['build', '-o', 'client', 'main.go'], { cwd: source.root });
    await check(
      TestProject.create(),
      [source.path('client'), 'https://api.test/go', 'http://plain.test/go'],
      ['api.test got GET /go', 'plain.test got GET /go'],
    );
  });

  it("may be Node's fetch, https and http, or a WebSocket; its own server is not proxied", async () => {
    const project = TestProject.create({ 'client.mjs': NODE });
    await check(
      project,
      ['node', '${retake.root}/client.mjs'],
      [
        'api.test got POST /fetch milk',
        'plain.test got GET /fetch',
        'api.test:8443 got GET /https',
        'plain.test got GET /http',
        'chat.test heard hello',
        'chat.test heard hello',
        'its own server',
      ],
    );
    assert.doesNotMatch(project.read('a.session.json'), /localhost/);
    project.replace('client.mjs', 'wss://chat.test', 'wss://other.test');
    assert.match(
      resultFor(await retakeJson(project, ['run']), 'a.session.json').reason,
      /^now calls WebSocket wss:\/\/other\.test\/room, which was not recorded/,
    );
  });
});
