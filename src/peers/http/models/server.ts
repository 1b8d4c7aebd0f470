import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { counted, excerpt } from '../../../base/display';
import { unlessThrown } from '../../../base/unless-thrown';
import type { ImportServer } from '../../import-server';
import { listenOnLoopback, LOOPBACK, Port } from '../../port';
import { apiFor, MODEL_PATHS, responseTo } from './response';
import type { Turn } from './turns';

export async function serveTurns(turns: readonly Turn[]): Promise<ImportServer> {
  const state: { served: number; why?: string } = { served: 0 };
  const server = createServer((request, response) => {
    const answer = (body: string) => {
      const [path = '', query] = (request.url ?? '').split('?', 2);
      const asked = {
        method: request.method,
        path,
        query: Object.fromEntries(new URLSearchParams(query)),
        json: unlessThrown((): unknown => JSON.parse(body)),
      };
      const [api, turn] = [apiFor(asked), turns[state.served]];
      if (!api || !turn) {
        state.why ??= api
          ? `the program asks for more than the transcript's ${counted(turns.length, 'turn')}. Add one.`
          : `the program calls ${request.method ?? ''} ${excerpt(path)}. A transcript answers only ${MODEL_PATHS}.`;
        response.writeHead(400, { 'x-should-retry': 'false' }).end(`retake: ${state.why}\n`);
        return;
      }
      const { status, headers, chunked, text: content } = responseTo(asked, api, turn, ++state.served);
      response.sendDate = false;
      response.statusCode = status;
      for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
      if (chunked) response.write(content);
      response.end(chunked ? '' : content);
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
