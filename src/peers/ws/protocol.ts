import * as v from 'valibot';
import * as is from '../../base/checks';
import { excerpt } from '../../base/display';
import type { MessageFields } from '../../model/message';
import { headers } from '../../model/traffic-schema';
import type { Protocol } from '../protocol';
import { bodyOf, serverOf, targetOf } from '../web/fields';
import { inFormat1 } from '../web/format-1';
import { between, exchangeData, origin, path } from '../web/schema';
import { serve, store } from '../web/stored';

const schema = exchangeData(
  {
    event: is.oneOf(['open', 'accept', 'refuse', 'send', 'recv', 'close', 'reset']),
    origin,
    path,
    status: between(200, 999, 401),
    headers,
    binary: v.optional(is.flag),
    by: v.optional(is.oneOf(['client', 'server'])),
    code: v.pipe(
      between(1000, 4999, 1000),
      v.check(
        (code = 1000) => code < 1004 || (code > 1006 && code < 1015) || code >= 3000,
        'is not a code that can be sent. Use 1000, or one from 3000 on.',
      ),
    ),
    reason: v.optional(v.pipe(is.text, v.maxBytes(123, 'is longer than 123 bytes. Shorten it.'))),
    error: v.optional(is.text),
  },
  { refuse: ['status'], close: ['by'] },
);

export const ws: Protocol<'ws', typeof schema> = {
  standIn: 'web',
  schemes: ['ws', 'wss', 'http', 'https'],
  schema,
  bodies: 'whole',
  roleOf({ data }) {
    if (data.event === 'open') return { direction: 'out', opens: 'always' };
    const ends = ['close', 'refuse', 'reset'].includes(data.event);
    return { direction: isOutbound(data) ? 'out' : 'in', ends, mayCrossEnd: true };
  },
  findMisfit({ event }, steps) {
    if ((event === 'accept' || event === 'refuse') && steps.length > 1)
      return 'answers a handshake. Put it right after an "open".';
    const last = steps.findLast(({ direction }) => direction === 'in');
    return event === 'recv' && last?.ends
      ? `follows a "${last.event.data.event}", and could never be sent. Put an "open" before it.`
      : undefined;
  },
  callName: ({ origin = '', path = '' }) => excerpt(`WebSocket ${origin}${path.replace(/\?.*/s, '')}`),
  describe(data) {
    const { event, origin, path, status, code, reason, binary, error } = data;
    const about = { outbound: isOutbound(data), noun: event === 'close' ? 'close' : 'frame' };
    if (event === 'reset' || event === 'refuse')
      return { ...about, words: [`connection ${event}`, status, error], failure: 'broken' };
    if (event === 'send' || event === 'recv') return { ...about, words: [binary ? 'binary frame' : 'frame'] };
    return { ...about, words: [event, origin === undefined ? path : origin + (path ?? ''), code, reason] };
  },
  store,
  serve,
  // A recording has the answer to the handshake only where that says something.
  impliedAnswer: ({ event }, second) =>
    event === 'open' && !['accept', 'refuse', 'reset'].includes(second?.event ?? '')
      ? { kind: 'ws', event: 'accept' }
      : undefined,
  requestFields(message, rules) {
    const { event, path, binary = false, code, reason = '' } = message;
    if (event === 'open') return { ...serverOf(message), ...(path !== undefined && targetOf(path, rules)) };
    return event === 'close' ? { event, code, reason } : { event, binary, ...bodyOf(message) };
  },
  answerFields: bodyOf,
  unspecified: ({ event, path }) => (event === 'open' && path === undefined ? ['$.path', '$.query'] : []),
  blankAnswer: () => [{ event: 'recv', text: '' }],
  inFormat1,
  isHandshake: ({ event }) => event === 'open',
  lossOf(data) {
    if (data.event === 'open') return `call ${ws.callName(data)}`;
    return data.event === 'recv' ? 'frames from the server' : undefined;
  },
};

function isOutbound({ event, by }: MessageFields<'ws'>): boolean {
  return event === 'open' || event === 'send' || (event === 'close' && by === 'client');
}
