import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { describeActivity, readActivity } from '../../src/os/activity';
import { nodeLauncher } from '../../src/os/node-launcher';
import { until } from '../support/processes';

/** The script prints once it has started, so that what its start-up does is not taken for the result. */
async function check(script: string, expected: RegExp): Promise<void> {
  const child = await nodeLauncher.launch(
    {
      executable: '/bin/sh',
      args: ['-c', script],
      cwd: tmpdir(),
      env: { PATH: process.env.PATH },
    },
    { followed: true },
  );
  try {
    await new Promise((resolve) => void child.read(resolve));
    let doing = '';
    await until(() => {
      const activity = readActivity(child.pid, child.stdinId);
      doing = describeActivity(activity, 'is');
      if (!expected.source.includes('input')) assert.notEqual(activity.kind, 'input');
      return expected.test(doing);
    });
    assert.match(doing, expected);
  } finally {
    child.end();
    await child.exit;
  }
}

describe('what a program is doing', () => {
  const server = createServer((socket) => socket.resume().on('error', () => undefined));
  before(async function () {
    if (process.platform !== 'linux') this.skip();
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });
  after(() => void server.close());

  const python = (code: string) => `python3 -uc 'import select, socket, sys, time; print()\n${code}'`;
  const node = (code: string) => `node -e 'console.log(); ${code}'`;
  const cases: [script: string, doing: RegExp][] = [
    ['echo; read x', /^"sh" is waiting for input$/],
    ['echo; cat | sort', /^"cat" is waiting for input$/],
    ['exec 7<&0 </dev/null; echo; read x <&7', /waiting for input/],
    ['echo; cat /dev/stdin', /waiting for input/],
    ["bash -c 'echo; read -t 600 x'", /^"bash" is waiting for input$/],
    [python('input()'), /waiting for input/],
    [python('select.select([0], [], [], 600)'), /waiting for input/],
    [python('p = select.poll(); p.register(0, select.POLLIN); p.poll()'), /waiting for input/],
    [node('process.stdin.resume()'), /waiting for input/],
    [node('fs.readFileSync(0)'), /waiting for input/],
    ['echo; while :; do :; done', /^"sh" is busy$/],
    [python('while True: pass'), /busy/],
    [node('for (;;);'), /busy/],
    ['echo; sleep 600', /^"sleep" is asleep$/],
    ['echo; sleep 600 | cat', /asleep/],
    ["bash -c 'echo; sleep 600 | read -t 600 x'", /asleep/],
    [python('time.sleep(600)'), /asleep/],
    [node('setTimeout(() => {}, 600000)'), /asleep/],
    ['echo; curl -s http://127.0.0.1:PORT/', /^"curl" is waiting on the network$/],
    [python('socket.create_connection(("127.0.0.1", PORT)).recv(1)'), /on the network/],
    [node('net.connect(PORT, "127.0.0.1").resume()'), /on the network/],
  ];
  for (const [script, doing] of cases) {
    it(`${script.replace(/import.*\n/, '')}: ${doing.source}`, () =>
      check(script.replace('PORT', String((server.address() as AddressInfo).port)), doing));
  }
});
