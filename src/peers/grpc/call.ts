import type { ServerHttp2Stream } from 'node:http2';
import { messageOf } from '../../base/display';
import { headerOf, type Headers, type Message } from '../../model/message';
import type { Line, PeerContext } from '../line';
import { FrameReader } from './frames';
import type { Reply } from './reply';
import { failureOf } from './status';

const UNIT_MS: Record<string, number> = { H: 3_600_000, M: 60_000, S: 1000, m: 1, u: 1e-3, n: 1e-6 };
/** A deadline began to run before its call got here. */
const TRANSIT_MS = 50;

export interface Incoming {
  method: string;
  headers: Headers;
  /** The exchange opens before the first message, since the server may speak first. */
  opensAtOnce: boolean;
  /** The event of its first message, if that opens the exchange. */
  firstEvent: 'request' | 'send';
  /** Adds the message's JSON. */
  readable(message: Message<'grpc'>): Message<'grpc'>;
}

/** Puts what the program does on one stream on a line. */
export function serveCall(
  peerContext: PeerContext,
  stream: ServerHttp2Stream,
  call: Incoming,
  reply: Reply,
): void {
  const { method, headers } = call;
  const frames = new FrameReader(headerOf(headers, 'grpc-encoding'));
  const [, amount, unit = ''] = /^(\d+)(\w)$/.exec(headerOf(headers, 'grpc-timeout') ?? '') ?? [];
  const deadline = performance.now() + Number(amount) * (UNIT_MS[unit] ?? NaN) - TRANSIT_MS;
  let line: Line | undefined;
  const opened = () => (line ??= peerContext.dial({ kind: 'grpc', method, event: 'open', headers }, reply));
  const take = (chunk: Buffer) => {
    try {
      for (const bytes of frames.read(chunk)) {
        // What crosses the status on its way is a race, and no server would have read it.
        if (reply.ended) return;
        const message = call.readable({
          kind: 'grpc',
          method,
          event: line ? 'send' : call.firstEvent,
          bytes,
        });
        if (line) line.send(message);
        else line = peerContext.dial({ ...message, headers }, reply);
      }
    } catch (error) {
      peerContext.fail(messageOf(error));
    }
  };

  if (call.opensAtOnce) opened();
  stream.on('data', take);
  stream.once('end', () => {
    // Node also ends a stream that was reset.
    if (stream.aborted || reply.ended) return;
    if (frames.isMidMessage)
      peerContext.fail(`the program ended its call of ${method} within a message. Fix the program.`);
    opened().send({ kind: 'grpc', method, event: 'close' });
    reply.heardAll();
  });
  stream.once('close', () => {
    // A message that came along with the reset was sent all the same.
    stream.off('data', take);
    for (let rest: unknown; (rest = stream.read()) instanceof Buffer;) take(rest);
    if (!reply.ended) {
      const why =
        performance.now() >= deadline
          ? failureOf('DeadlineExceeded', 'context deadline exceeded')
          : failureOf('Canceled', 'context canceled');
      opened().send({ kind: 'grpc', method, event: 'error', by: 'client', ...why });
    }
    line?.hangUp();
  });
}
