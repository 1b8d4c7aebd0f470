import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { decodeBytes } from '../base/bytes';
import { counted, excerpt } from '../base/display';
import { printValue } from '../base/values';
import type { Value } from '../base/values';
import { fixtureFrom } from '../formats/formats';
import { parseValue } from '../json/parse-value';
import { maskOf } from '../model/mask-schema';
import type { TrafficFault } from '../model/run';
import type { PeerConfig } from '../project/peer-config';
import { Placeholders, secretsOf } from '../project/placeholders';
import type { Project } from '../project/project';
import { Redactor } from '../secrets/redactor';
import { anthropic } from './models/anthropic';
import { openai } from './models/openai';
import type { Turn } from './models/turns';
import { listenOnLoopback, LOOPBACK, Port } from './port';
import { Traffic } from './traffic';
import type { Frame } from './web/wire-log';

/** A server on loopback that says what another tool recorded. An import is a recording with it as the upstream. */
export interface ImportServer {
  url: string;
  /** Aborts when the program has strayed, and has had time to say so. */
  signal?: AbortSignal;
  /** Stops it. Returns how the program did not fit the traffic, and the line of the file that this is about. */
  finish(): Promise<{ why: string; line?: number } | undefined>;
}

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

/** The log is replayed as a fixture would be, so the peer's `ignore` and the config's masks hold. */
export async function serveFrames(
  frames: readonly Frame[],
  peer: PeerConfig,
  project: Project,
): Promise<ImportServer> {
  const { root, config } = project;
  const events = frames.map(({ direction, timeMs, bytes }) => ({
    time_ms: timeMs,
    kind: 'ws',
    data: {
      event: direction === 'in' ? 'recv' : 'send',
      // The log does not say, so text is whatever can be.
      binary: !decodeBytes(bytes).isWellFormed(),
      base64: bytes.toString('base64'),
    },
  }));
  const opening = { time_ms: 0, kind: 'ws', data: { event: 'open' } };
  const fixture = fixtureFrom(root, {
    metadata: {},
    steps: [{ args: ['log'], events: [opening, ...events] }],
  });
  if (!fixture.ok) throw new Error(fixture.problems[0].message);
  const peers = { log: { protocol: 'ws' as const, ignore: [...(peer.ignore ?? []), '$.binary'] } };
  const placeholders = new Placeholders({});
  const traffic = new Traffic(
    fixture.value,
    { kind: 'replay' },
    {
      project: { root, config: { peers }, configSource: undefined },
      placeholders,
      masks: (config.masks ?? []).map(maskOf),
      folder: root,
      listen: listenOnLoopback,
      isBusy: () => false,
      warn: () => undefined,
    },
  );
  await traffic.start();
  const explain = ({ reason, detail, ordinal = 0 }: TrafficFault) => ({
    why: `the program does not fit the log: ${reason}.${detail ? `\n${new Redactor(secretsOf(project)).hide(detail)}\n` : ' '}Check the command, or list what varies under the peer's "ignore".`,
    line: frames[ordinal - 1]?.line,
  });
  return {
    url: placeholders.expand('${peer.log.url}'),
    signal: traffic.signal,
    async finish() {
      await traffic.drain();
      traffic.close();
      const fault = traffic.fault ?? traffic.conclude();
      return fault ? explain(fault) : traffic.problem && { why: traffic.problem.message };
    },
  };
}
