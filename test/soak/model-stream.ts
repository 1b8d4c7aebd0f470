import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';

/** Long enough for a client to draw its spinner between two events. */
const EVENT_GAP_MS = 40;

/** A stand-in for Anthropic's Messages API on loopback. It calls the tool "bash" once, and then answers in words. */
export async function serveModel(command: string, answer: string): Promise<{ url: string; close(): void }> {
  const server = createServer((request, response) => {
    void text(request).then((body) =>
      body.includes('"tool_result"')
        ? stream(
            response,
            { type: 'text', text: '' },
            answer.split(/(?<= )/).map((word) => ({ type: 'text_delta', text: word })),
            'end_turn',
          )
        : stream(
            response,
            { type: 'tool_use', id: 'toolu_1', name: 'bash', input: {} },
            [{ type: 'input_json_delta', partial_json: JSON.stringify({ command }) }],
            'tool_use',
          ),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

async function stream(
  response: ServerResponse,
  block: object,
  deltas: object[],
  stop: string,
): Promise<void> {
  const usage = { input_tokens: 10, output_tokens: 5 };
  const events = [
    {
      type: 'message_start',
      message: { id: 'msg_1', type: 'message', role: 'assistant', content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block: block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index: 0, delta })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: stop }, usage },
    { type: 'message_stop' },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    await delay(EVENT_GAP_MS);
  }
  response.end();
}
