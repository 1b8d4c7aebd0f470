import * as v from 'valibot';
import * as is from '../base/checks';
import { headers, ofExchange } from './traffic-schema';

const status = is.open({
  code: v.optional(v.pipe(is.integer, v.minValue(0, 'is no gRPC status code. Use one from 0 to 16.'))),
  message: v.optional(is.text),
  details: v.nullish(is.list(is.open({ type_url: v.optional(is.text), value: v.optional(is.base64) }))),
});

/** Open to other keys, since a harness writes these events too. */
export const grpcData = v.pipe(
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
