import { unlessThrown } from '../../base/unless-thrown';
import type { Message } from '../../model/message';
import { carriesMessage, codecOf, misfitOf } from './methods';
import type { Method } from './schema';

type GrpcMessage = Message<'grpc'>;

/** A message from the wire with its type, and with its JSON if that holds all of it. */
export function withPayload(message: GrpcMessage, method: Method | undefined): GrpcMessage {
  const codec = codecOf(method, message);
  if (!codec || !message.bytes) return message;
  return { ...message, message_type: codec.type.typeName, payload: codec.payloadOf(message.bytes) };
}

export function bytesOf(message: GrpcMessage, method: Method | undefined): Buffer {
  const codec = codecOf(method, message);
  if (!codec || message.payload === undefined) return message.bytes ?? Buffer.alloc(0);
  try {
    return codec.encode(message.payload);
  } catch (error) {
    throw new Error(misfitOf(codec.type.typeName, error));
  }
}

/** A stored request as it is compared: in `payload` all that JSON can hold, and in `base64` the rest. */
export function comparable(message: GrpcMessage, method: Method | undefined): GrpcMessage {
  if (!carriesMessage(message)) return message;
  const { payload, base64 = '' } = message;
  const codec = codecOf(method, message);
  if (!codec) return { ...message, base64 };
  if (payload === undefined) {
    const { payload: known, rest } = codec.split(Buffer.from(base64, 'base64'));
    const isWhole = known !== undefined && rest.length === 0;
    return { ...message, payload: known, base64: isWhole ? undefined : rest.toString('base64') };
  }
  // It fails where a placeholder stands in a number or in bytes. As it is spelt, it can only equal its like.
  return unlessThrown(() => ({ ...message, payload: codec.respell(payload) })) ?? message;
}
