import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { checkCases } from '../support/cases';
import { retake } from '../support/cli';
import { shell } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';
import { answer, assertAllPass, get, record, ws } from './support';

const NAMES = 'X-Name: é€\r\nContent-Disposition: attachment; filename="é€.txt"\r\n';
const RAW: Record<string, string> = {
  '/v1/whole': `200 OK\r\nContent-Length: 0\r\n${NAMES}`,
  '/v1/stream': `200 OK\r\n${NAMES}`,
  '/v1/moved': '302 Found\r\nLocation: /v1/here\r\nSet-Cookie: a=b; Domain=example.com; Path=/v1\r\n',
};

describe('a recording peer', () => {
  let project: TestProject;
  let printed: string;

  before(async function () {
    needsProgram(this, 'curl', '--version');
    const server = createServer((socket) =>
      socket.once('data', (bytes) => {
        const path = bytes.toString().split(' ')[1] ?? '';
        const cookie = /^cookie: (.*)/im.exec(bytes.toString())?.[1] ?? 'none';
        socket.end(
          `HTTP/1.1 ${RAW[path] ?? '200 OK\r\n'}\r\n${RAW[path] ? '' : `${path} ${cookie.length}\n`}`,
        );
      }),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const upstream = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
    project = TestProject.create({
      'retake.jsonc': JSON.stringify({
        env: { URL: '${peer.api.url}' },
        peers: { api: { protocol: 'http', upstream } },
      }),
      'calls.sh': `curl -si $URL/whole $URL/stream; curl -siL -c jar $URL/moved
        curl -s -H 'Connection: Upgrade' -H 'Upgrade: h2c' -d a=1 $URL/offer $URL/offer2
        curl -s -H 'Expect: more' $URL/expect`,
    });
    try {
      printed = await record(project, 'a', ['sh', 'calls.sh']);
    } finally {
      server.close();
    }
  });

  it('keeps the bytes of headers that are not ASCII', () => {
    assert.equal(printed.split(NAMES).length, 3, printed);
  });

  it('lets redirects and cookies work under a base path', () => {
    assert.match(printed, /^\/v1\/here 3$/m);
  });

  it('declines an upgrade to anything but a WebSocket', () => {
    assert.match(printed, /^\/v1\/offer 4\n\/v1\/offer2 4$/m);
  });

  it('passes on a request with an unknown expectation', () => {
    assert.match(printed, /^\/v1\/expect 4$/m);
  });

  it('replays all that', () => assertAllPass(project, 1));

  for (const [what, call, says] of [
    ['is no proxy', 'curl -s -p -x $URL $URL', /not recorded: the program took peer "api" for a proxy/],
    ['needs an encoded URL', 'curl -s --request-target /?q=é $URL', /not recorded: .* Percent-encode/],
  ] as const) {
    it(`says that it ${what}`, async () => {
      assert.match(
        (await retake(project, ['record', 'b.session.json', '--', 'sh', '-c', call])).stderr,
        says,
      );
    });
  }

  it('refuses a password in its upstream, and does not show it', async () => {
    project.replace('retake.jsonc', 'http://', 'http://me:hush@');
    const { stdout, stderr } = await retake(project, ['record', 'b.session.json', '--', 'true']);
    assert.match(stdout + stderr, /has a user name, a password or a query/);
    assert.doesNotMatch(stdout + stderr, /hush/);
  });
});

describe('events written by hand', () => {
  before(function () {
    needsProgram(this, 'curl', '--version');
  });

  checkCases(
    {
      'trailers on a whole response': [
        shell(
          'curl -sD- -o body $URL/a | grep -q "^x-sum: 1"',
          get('/a'),
          answer('a', { trailers: { 'x-sum': '1' } }),
        ),
        'passed',
      ],
      'a late handshake': [
        shell('true', ws('open'), ws('recv'), ws('refuse', { status: 401 })),
        'errored',
        /this "refuse" answers a handshake/,
      ],
      'a frame after the close': [
        shell('true', ws('open'), ws('close', { by: 'server' }), ws('recv')),
        'errored',
        /this "recv" follows a "close"/,
      ],
    },
    { config: { env: { URL: '${peer.api.url}' }, peers: { api: { protocol: 'http' } } } },
  );
});
