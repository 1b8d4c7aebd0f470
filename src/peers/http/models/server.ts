import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { counted, excerpt } from '../../../base/display';
import { printValue, type Value } from '../../../base/values';
import { parseValue } from '../../../json/parse-value';
import type { ImportServer } from '../../import-server';
import { listenOnLoopback, LOOPBACK, Port } from '../../port';
import { anthropic } from './anthropic';
import { openai } from './openai';
import type { Turn } from './turns';

export async function serveTurns(turns: readonly Turn[]): Promise<ImportServer> {
  const state: { served: number; why?: string } = { served: 0 };
  const server = createServer((request, response) => {
    const answer = (body: string) => {
      const [path = ''] = (request.url ?? '').split('?', 1);
      const api = [anthropic, openai].find((each) => request.method === 'POST' && each.path.test(path));
      const turn = turns[state.served];
      if (!api || !turn) {
        state.why ??= api
          ? `the program asks for more than the transcript's ${counted(turns.length, 'turn')}. Add one.`
          : `the program calls ${request.method ?? ''} ${excerpt(path)}. A transcript answers only …/messages and …/chat/completions.`;
        response.writeHead(400, { 'x-should-retry': 'false' }).end(`retake: ${state.why}\n`);
        return;
      }
      const asked = parseValue(body);
      const field = (value: Value | undefined, key: string) =>
        value instanceof Map ? value.get(key) : undefined;
      const model = field(asked, 'model');
      const answering = {
        turn,
        number: ++state.served,
        model: typeof model === 'string' ? model : '',
        includeUsage: field(field(asked, 'stream_options'), 'include_usage') === true,
      };
      const { failure } = turn;
      const streams = field(asked, 'stream') === true && failure?.status === undefined;
      response.sendDate = false;
      response.setHeader('content-type', streams ? 'text/event-stream' : 'application/json');
      for (const [name, value] of Object.entries(failure?.headers ?? {})) response.setHeader(name, value);
      if (failure && !streams) response.statusCode = failure.status ?? 500;
      if (streams) response.write(api.events(answering).join(''));
      response.end(streams ? '' : printValue(failure ? api.failure(failure) : api.whole(answering)));
    };
    text(request).then(answer, () => response.destroy());
  });
  const port = new Port(await listenOnLoopback());
  port.serve((socket) => server.emit('connection', socket));
  return {
    url: `http://${LOOPBACK}:${port.number}`,
    finish() {
      port.close();
      const used = `the program asked for ${state.served} of the transcript's ${counted(turns.length, 'turn')}. Check the command, or remove the others.`;
      const why = state.why ?? (state.served < turns.length ? used : undefined);
      return Promise.resolve(why === undefined ? undefined : { why });
    },
  };
}
