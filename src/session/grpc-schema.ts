import * as v from 'valibot';
import { headers, ofExchange } from './traffic-schema';
import * as is from './validate';

/** Open to other keys, since a harness writes these events too. */
export const grpcData = is.open({
  method: is.name,
  event: is.oneOf(['request', 'response', 'send', 'recv', 'error']),
  message_type: v.optional(is.text),
  payload: v.optional(v.unknown()),
  base64: v.optional(is.base64),
  headers,
  error: v.optional(is.text),
  status: v.nullish(is.open({ code: v.optional(is.integer), message: v.optional(is.text) })),
  ...ofExchange,
});
