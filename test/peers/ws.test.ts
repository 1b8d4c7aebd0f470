import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { WebSocketServer } from 'ws';
import { checkCases } from '../support/cases';
import { stdout } from '../support/fixtures';
import { assertAllPass, record, storedTraffic, withUpstream, ws } from './support';
import { client, CLIENT } from './ws-client';

const files = { 'client.js': CLIENT };
const OPEN = ws('open', { path: '/live?key=${secret.KEY}' });
const [send, recv] = [(text: string) => ws('send', { text }), (text: string) => ws('recv', { text })];

describe('a WebSocket peer', () => {
  checkCases(
    {
      'sends the frames that open the log at once': [client('<', OPEN, recv('hi'), stdout('hi\n')), 'passed'],
      'holds a frame until those before it have come': [
        client('>a p ? >b <', OPEN, send('a'), send('b'), recv('c'), stdout('0\nc\n')),
        'passed',
      ],
      'stays open and idle when the log is drained': [
        client('< p p ?', OPEN, recv('hi'), stdout('hi\n0\n')),
        'passed',
      ],
      'closes as recorded': [
        client(
          '<',
          OPEN,
          ws('close', { by: 'server', code: 4001, reason: 'bye' }),
          stdout('closed 4001 bye\n'),
        ),
        'passed',
      ],
      'resets as recorded': [client('>a <', OPEN, send('a'), ws('reset'), stdout('closed 1006\n')), 'passed'],
      'refuses as recorded': [
        client('<', OPEN, ws('refuse', { status: 401 }), stdout('Unexpected server response: 401\n')),
        'passed',
      ],
      'compares JSON frames by value': [
        client('>{"b":1,"a":2}', OPEN, ws('send', { json: { a: 2, b: 1 } })),
        'passed',
      ],
      'diverges on another frame': [
        client('>{"a":3} <', OPEN, ws('send', { json: { a: 2 } }), recv('x')),
        'diverged',
        /a frame to WebSocket \/live changed: json\.a/,
      ],
      'diverges on binary for text': [client('#61', OPEN, send('a')), 'diverged', /changed: binary/],
      'diverges on an extra last frame': [
        client('>a >b', OPEN, send('a')),
        'diverged',
        /now sends a frame .* not recorded/,
      ],
      'diverges on a missing last frame': [
        client('>a', OPEN, send('a'), send('b')),
        'diverged',
        /recorded frame .* never sent/,
      ],
      'diverges, without a hang, where the program waits and does not send': [
        client('<', OPEN, send('a'), recv('b'), stdout('b\n')),
        'diverged',
        /recorded frame .* never sent/,
      ],
      'diverges on another close code': [
        client('x1001', OPEN, ws('close', { by: 'client', code: 1000 })),
        'diverged',
        /changed: code/,
      ],
    },
    { config: { env: { URL: '${peer.api.url}' }, peers: { api: { protocol: 'ws' } } }, files },
  );

  it('records text, binary, the subprotocol and closes from either side, and replays them with the server gone', async () => {
    const server = createServer();
    new WebSocketServer({ server }).on('connection', (socket) => {
      socket.send(`hello ${socket.protocol}`.trim());
      socket.on('message', (data: Buffer, binary) =>
        data.toString() === 'quit' ? socket.close(4000, 'done') : socket.send(data, { binary }),
      );
    });
    const project = await withUpstream(
      server,
      { peer: { protocol: 'ws' }, scheme: 'ws', files },
      async (made) => {
        assert.equal(
          await record(made, 'a', ['node', 'client.js', '<', '>{"a":1}', '<', '#ff00', '<', '>quit', '<']),
          'hello\n{"a":1}\n#ff00\nclosed 4000 done\n',
        );
        assert.equal(
          await record(made, 'b', [
            'env',
            'PROTOCOL=v2',
            'node',
            '${retake.root}/client.js',
            '<',
            'x1000',
            '<',
          ]),
          'hello v2\nclosed 1000\n',
        );
      },
    );
    assert.deepEqual(storedTraffic(project, 'a'), [
      { peer: 'api', event: 'open', path: '/live?key=${secret.KEY}' },
      { event: 'recv', text: 'hello' },
      { event: 'send', json: { a: 1 } },
      { event: 'recv', json: { a: 1 } },
      { event: 'send', binary: true, base64: '/wA=' },
      { event: 'recv', binary: true, base64: '/wA=' },
      { event: 'send', text: 'quit' },
      { event: 'close', by: 'server', code: 4000, reason: 'done' },
    ]);
    assert.deepEqual(storedTraffic(project, 'b').at(-1), { event: 'close', by: 'client', code: 1000 });
    await assertAllPass(project, 2);
  });
});
