import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { WebSocketServer } from 'ws';
import { anthropic } from '../../src/peers/http/models/anthropic';
import { resultFor, retake, retakeJson } from '../support/cli';
import { AGENT, LIVE, LIVE_ENV } from './sdk-programs';
import { assertAllPass, record, serverOf, storedTraffic, withUpstream } from './support';

describe('official clients', () => {
  it('the Anthropic SDK retries a 429 and streams, and does so again with the server gone', async () => {
    let calls = 0;
    const server = serverOf((_, response) => {
      if (++calls === 1) {
        response.writeHead(429, { 'retry-after-ms': '10' }).end('{"type":"error"}');
        return;
      }
      const turn = {
        blocks: [{ type: 'text' as const, text: 'Grüß dich' }],
        inputTokens: 1,
        outputTokens: 2,
      };
      response.setHeader('content-type', 'text/event-stream');
      for (const event of anthropic.events({ turn, number: 1, model: 'some-model' })) response.write(event);
      response.end();
    });
    const project = await withUpstream(server, { files: { 'agent.js': AGENT } }, async (made) => {
      assert.equal(await record(made, 'a', ['node', 'agent.js', 'hi']), 'Grüß dich [text 2]\n');
    });
    assert.deepEqual(
      storedTraffic(project, 'a').flatMap(({ status }) => status ?? []),
      [429, 200],
    );
    assert.doesNotMatch(project.read('a.session.json'), /hush/);
    await assertAllPass(project, 1);

    project.replace('agent.js', 'max_tokens: 64', 'max_tokens: 65');
    const { reason } = resultFor(await retakeJson(project, ['run']), 'a.session.json');
    assert.match(reason, /^the request to POST \/v1\/messages changed: json\.max_tokens/);
  });

  it('the Gemini Live client is recorded, replayed, exported as a wire log and imported again', async () => {
    const server = createServer();
    new WebSocketServer({ server }).on('connection', (socket) => {
      const say = (message: object) => socket.send(Buffer.from(JSON.stringify(message)));
      socket.on('message', (data: Buffer) => {
        if (data.includes('"setup"')) say({ setupComplete: {} });
        else say({ serverContent: { modelTurn: { parts: [{ text: 'Hello' }] }, turnComplete: true } });
      });
    });
    const settings = { peer: { protocol: 'ws' }, config: { env: LIVE_ENV }, files: { 'live.js': LIVE } };
    const project = await withUpstream(server, settings, async (made) => {
      assert.equal(await record(made, 'a', ['node', 'live.js', 'hi']), 'Hello\n');
    });
    assert.match(String(storedTraffic(project, 'a')[0]?.path), /^\/\/ws\/.*\?key=\$\{secret\.KEY\}$/);

    const log = await retake(project, ['export', 'a.session.json', '--format', 'wire']);
    project.write({ 'a.jsonl': log.stdout });
    const imported = await retake(project, [
      'import',
      'a.jsonl',
      'b.session.json',
      '--',
      'node',
      'live.js',
      'hi',
    ]);
    assert.deepEqual([imported.status, imported.stdout], [0, 'Hello\n'], imported.stderr);
    const frames = (name: string) =>
      storedTraffic(project, name).flatMap(({ event, json }) => (json ? [[event, json]] : []));
    assert.deepEqual(frames('b'), frames('a'));
    await assertAllPass(project, 2);
  });
});
