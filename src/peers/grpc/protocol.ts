import * as v from 'valibot';
import * as is from '../../base/checks';
import { excerpt } from '../../base/display';
import { headers, ofExchange } from '../../model/traffic-schema';
import type { Protocol } from '../protocol';
import { grpcRole } from './roles';
import { mapTexts } from './texts';

const status = is.open({
  code: v.optional(v.pipe(is.integer, v.minValue(0, 'is no gRPC status code. Use one from 0 to 16.'))),
  message: v.optional(is.text),
  details: v.nullish(is.list(is.open({ type_url: v.optional(is.text), value: v.optional(is.base64) }))),
});

/** Open to other keys, since a harness writes these events too. */
const schema = v.pipe(
  is.open({
    method: is.name,
    event: is.oneOf(['request', 'response', 'send', 'recv', 'error', 'open', 'accept', 'close']),
    message_type: v.optional(is.text),
    payload: v.optional(v.unknown()),
    base64: v.optional(is.base64),
    schema: v.optional(is.base64),
    headers,
    trailers: headers,
    by: v.optional(is.oneOf(['client', 'server'])),
    error: v.optional(is.text),
    status: v.nullish(status),
    ...ofExchange,
  }),
  v.check((data) => !('payload' in data && 'base64' in data), 'has both "payload" and "base64". Choose one.'),
);

export const grpc: Protocol<'grpc', typeof schema> = {
  standIn: 'grpc',
  schemes: ['http', 'https', 'grpc', 'grpcs'],
  impliedScheme: 'grpc',
  schema,
  bodies: 'encoded',
  roleOf: grpcRole,
  operationOf: ({ method }) => method,
  callName: ({ method }) => excerpt(withoutService(method)),
  describe: ({ event, method, error }) => ({
    outbound: event === 'request' || event === 'open' || event === 'send',
    words: [method],
    failure: event === 'error' ? 'broken' : undefined,
    // The package is the same in every call, and would push the method out of view.
    outline: method.replace(/^\/(?:\w+\.)*/, ''),
    label: withoutService(method),
    detail: error,
    service: method.split('/').at(-2) ?? method,
  }),
  store({ bytes, ...rest }, restore) {
    const base64 = rest.payload === undefined ? bytes?.toString('base64') : undefined;
    return mapTexts({ ...rest, base64 }, restore);
  },
  serve(stored, expand) {
    const served = mapTexts(stored, expand);
    return { ...served, bytes: Buffer.from(served.base64 ?? '', 'base64') };
  },
  requestFields: ({ method, payload, base64 }) => ({ method, payload, base64 }),
  answerFields: ({ payload, base64 }) => ({ payload, base64 }),
  halfCloses: true,
  blankAnswer: ({ method, event }) => [
    { method, event: event === 'request' ? 'response' : 'recv', payload: {} },
  ],
  storedOnce: ['schema'],
  inFormat1: (data) => new Map([...data].filter(([key]) => key !== 'checked')),
  // "Not found" from a daemon and "unavailable" for want of one are both errors, and the second loses the first.
  lossOf: ({ event, method, status }) =>
    `${event}${event === 'error' && status?.code !== undefined ? ` ${status.code}` : ''} of ${excerpt(method)}`,
};

function withoutService(method: string): string {
  return method.slice(method.lastIndexOf('/') + 1);
}
