import type { Message } from '../../model/message';
import type { Logged } from '../line';
import { unlessEmpty, without } from './metadata';
import { withPayload } from './payloads';
import { isEndOfStream } from './roles';
import type { Method } from './schema';

type GrpcMessage = Message<'grpc'>;
type Slot = Omit<Logged, 'message'> & { message: GrpcMessage | undefined };

/** They come from the gRPC library and not the program, and some differ in every call. */
const OF_THE_LIBRARY = ['te', 'user-agent', 'grpc-timeout', 'grpc-encoding', 'grpc-accept-encoding'];

export interface Knowledge {
  method: Method | undefined;
  /** To be kept in the fixture, since only the upstream has it. */
  schema: string | undefined;
  /** In lower case. */
  matchHeaders: readonly string[];
}

/**
 * Every call is logged as a stream of bytes: `open`, `send`, `close`, `accept`, `recv` and `error`.
 * This leaves of all the calls of one method as few events as replay the same, and gives them their JSON.
 */
export function tidyCalls(
  calls: readonly (readonly Slot[])[],
  { method, schema, matchHeaders }: Knowledge,
): void {
  // A first `send` can stand for the opening, unless it would be read as part of an earlier call that has no end.
  // A replay cannot tell one call from another before its first message, so it is all of them or none.
  const needOpen =
    calls.some((slots) => slots[1]?.message?.event !== 'send') ||
    calls.slice(0, -1).some((slots) => slots.at(-1)?.message?.event !== 'error');
  const unstored = OF_THE_LIBRARY.filter((name) => !matchHeaders.includes(name));
  for (const [index, slots] of calls.entries()) {
    const headers = unlessEmpty(without(slots[0]?.message?.headers ?? {}, unstored));
    const isUnary = method ? !method.clientStreams && !method.serverStreams : looksUnary(slots);
    if (!needOpen) drop(slots[0]);
    dropNeedlessClose(slots, isUnary || method?.clientStreams === false);
    mergeAnswers(slots, isUnary && !needOpen);
    const kept = slots.filter((slot): slot is Slot & { message: GrpcMessage } => !!slot.message);
    for (const slot of kept) {
      const opens = slot === kept[0];
      const event = opens && isUnary && !needOpen ? 'request' : slot.message.event;
      const opening = opens && { headers, schema: index === 0 ? schema : undefined };
      slot.message = inOrder(withPayload({ ...slot.message, event, ...opening }, method));
    }
  }
}

function looksUnary(slots: readonly Slot[]): boolean {
  const events = slots.map(({ message }) => message?.event).join(' ');
  // Whatever came between the answer and the end may have been a reaction to the answer.
  const last = slots.at(-1);
  return events === 'open send close accept recv error' && !!last?.adjacent && isPlainEnd(last.message);
}

/** One that nothing from the server follows may or may not leave a program that is exiting. */
function dropNeedlessClose(slots: readonly Slot[], isImplied: boolean): void {
  const at = slots.findIndex(({ message }) => message?.event === 'close');
  if (at >= 0 && (isImplied || slots.slice(at + 1).every(({ message }) => message?.by === 'client')))
    drop(slots[at]);
}

function mergeAnswers(slots: readonly Slot[], isUnary: boolean): void {
  const eventsOf = (event: GrpcMessage['event']) => slots.filter(({ message }) => message?.event === event);
  const [[accept], answers, [end]] = [eventsOf('accept'), eventsOf('recv'), eventsOf('error')];
  const next = accept && slots[slots.indexOf(accept) + 1];
  const isAnswer = next?.message?.event === 'recv' || (next === end && next?.message?.by !== 'client');
  if (accept?.message && next?.message && isAnswer && (next.adjacent || isUnary)) {
    // On an error, even empty headers say that they came before the trailers, which a client can tell.
    const { headers } = accept.message;
    next.message = { ...next.message, headers: next === end ? headers : unlessEmpty(headers) };
    drop(accept);
  }
  const [answer] = answers;
  if (isUnary && answers.length === 1 && answer?.message && end?.message && isPlainEnd(end.message)) {
    end.message = { ...answer.message, event: 'response', trailers: end.message.trailers };
    drop(answer);
  }
}

function isPlainEnd(message: GrpcMessage | undefined): boolean {
  return !!message && isEndOfStream(message);
}

function drop(slot: Slot | undefined): void {
  if (slot) slot.message = undefined;
}

/** What a reader wants first, and the long lines last. */
function inOrder({
  kind,
  method,
  event,
  by,
  headers,
  message_type,
  trailers,
  schema,
  ...rest
}: GrpcMessage): GrpcMessage {
  return { kind, method, event, by, headers, message_type, ...rest, trailers, schema };
}
