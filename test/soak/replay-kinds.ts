import { readFileSync } from 'node:fs';
import path from 'node:path';
import { SESSIONS, stock } from '../drivers/go-harness/stock';
import { client as grpcClient, grpc, LAB_PROTO, labConfig } from '../peers/grpc/lab';
import { answer, get, http, ws } from '../peers/support';
import { CLIENT, client as wsClient } from '../peers/ws-client';
import { event, exit, fixtureText, shell, shellWith, stderr, stdin, stdout } from '../support/fixtures';
import { REPOSITORY, TestProject, type Files } from '../support/project';
import { onTty, screen } from '../support/screens';

/** Fixtures that pass, chosen for the races that they invite. */
export interface Kind {
  name: string;
  /** A program that it needs, with arguments that make it succeed. */
  needs?: [string, ...string[]];
  project(): TestProject;
  folder?: string;
  fixtures: string[];
}

const configured = (config: object, files?: Files) => () =>
  TestProject.create({ 'retake.jsonc': JSON.stringify(config), ...files });
const numbers = (count: number) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join('');
const signal = (name: string) => event('signal', { signal: name }, 5000);
const note = (text: string) => ({ payload: { text } });
const served = (protocol: string) => ({ env: { URL: '${peer.api.url}' }, peers: { api: { protocol } } });
const WS_OPEN = ws('open', { path: '/live?key=${secret.KEY}' });

export const KINDS: readonly Kind[] = [
  {
    name: 'pipes',
    project: configured({}),
    fixtures: [
      shell('echo a; echo b >&2; echo c', stdout('a\n'), stderr('b\n'), stdout('c\n')),
      shell('seq 15000; exit 3', stdout(numbers(15_000)), exit({ code: 3 })),
      shell('sleep 600 & echo left', stdout('left\n')),
      shell('echo a; kill -KILL $$', stdout('a\n'), exit({ signal: 'SIGKILL' })),
    ],
  },
  {
    name: 'stdin',
    project: configured({}),
    fixtures: [
      shell('printf "Name: "; read x; echo $x', stdout('Name: '), stdin('Ada\n'), stdout('Ada\n')),
      shell('cat /dev/stdin', stdin('a\n'), stdout('a\n')),
      shell('wc -c | tr -d " "', stdin('x'.repeat(200_000)), stdout('200000\n')),
      shell('true', stdin('x'.repeat(200_000))),
    ],
  },
  {
    name: 'signals',
    project: configured({}),
    fixtures: [
      shell(
        "trap 'echo bye; exit 0' INT; echo ready; while :; do sleep 0.05; done",
        stdout('ready\n'),
        signal('interrupt'),
        stdout('bye\n'),
      ),
      shell(
        "trap 'echo bye; exit 0' INT; while :; do sleep 600 & wait; done",
        signal('interrupt'),
        stdout('bye\n'),
      ),
      shell(
        'echo ready; exec sleep 600',
        stdout('ready\n'),
        signal('terminated'),
        exit({ signal: 'SIGTERM' }),
      ),
    ],
  },
  {
    name: 'files',
    project: configured({}, { 'data/b': 'b\n' }),
    fixtures: [
      shellWith(
        {
          files: { a: { lines: ['a\n'] }, d: { from: 'data' } },
          setup: [['mkdir', 'out']],
          outputs: ['out/*'],
        },
        'cat a d/b >out/both; pwd',
        stdout('${retake.work}\n'),
        event('file', { path: 'out/both', lines: ['a\n', 'b\n'] }),
      ),
    ],
  },
  {
    name: 'command harness',
    project: configured(
      { harness: { command: ['cp', 'updated', '${retake.fixture}'] } },
      { updated: shell('echo a', stdout('a\n')) },
    ),
    fixtures: [shell('echo a', stdout('a\n'))],
  },
  {
    name: 'Go harness',
    needs: ['go', 'version'],
    project: stock,
    folder: `${SESSIONS}/copies`,
    fixtures: ['basics/01_help', 'items/05_take-too-many', 'remove/02_confirmed'].map((name) =>
      readFileSync(path.join(REPOSITORY, 'examples/stock', SESSIONS, `${name}.json`), 'utf8'),
    ),
  },
  {
    name: 'HTTP',
    needs: ['curl', '--version'],
    project: configured(served('http')),
    fixtures: [
      shell('curl -s $URL/a $URL/b', get('/a'), answer('a\n'), get('/b'), answer('b\n'), stdout('a\nb\n')),
      shell('curl -sN $URL/a', get('/a'), answer('a\n'), http('chunk', { text: 'b\n' }), stdout('a\nb\n')),
      shell('curl -s $URL/a', get('/a'), answer('a\n'), http('cut'), stdout('a\n'), exit({ code: 18 })),
    ],
  },
  {
    name: 'WebSocket',
    project: configured(served('ws'), { 'client.js': CLIENT }),
    fixtures: [
      wsClient(
        '< >a < >b',
        WS_OPEN,
        ws('recv', { text: 'hi' }),
        ws('send', { text: 'a' }),
        ws('recv', { text: 'c' }),
        ws('send', { text: 'b' }),
        stdout('hi\nc\n'),
      ),
      wsClient(
        '<',
        WS_OPEN,
        ws('close', { by: 'server', code: 4001, reason: 'bye' }),
        stdout('closed 4001 bye\n'),
      ),
    ],
  },
  {
    name: 'gRPC',
    project: configured(labConfig({ protos: ['lab.proto'] }), { 'lab.proto': LAB_PROTO }),
    fixtures: [
      fixtureText(
        { args: grpcClient('call:Echo send:0a0161 end read status') },
        grpc('Echo', 'request', note('a')),
        grpc('Echo', 'response', note('b')),
        stdout('0a0162\nstatus 0\n'),
      ),
      fixtureText(
        { args: grpcClient('call:Last send:0a0161 send:0a0162 end read status') },
        grpc('Last', 'send', note('a')),
        grpc('Last', 'send', note('b')),
        grpc('Last', 'close'),
        grpc('Last', 'recv', note('b')),
        grpc('Last', 'error', { error: 'EOF' }),
        stdout('0a0162\nstatus 0\n'),
      ),
    ],
  },
  {
    name: 'terminal',
    project: configured({}),
    fixtures: [
      onTty(
        `printf 'Name: '; read name; echo "Hello, $name"`,
        screen('Name:\n'),
        stdin('Ada\r'),
        screen('Name: Ada\nHello, Ada\n'),
      ),
      onTty('seq 3000', screen(numbers(3000))),
    ],
  },
];
