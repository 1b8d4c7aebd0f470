import { decodeBytes, encodeBytes } from '../../session/bytes';
import type { Message } from '../../session/traffic';
import { mapStrings } from '../../session/values';
import type { Value } from '../../session/values';
import { encodeField, MAX_DEPTH, WIRE, wireFields } from './wire';

type Change = (text: string) => string;

/** Passes all text in a message through `change`: also map keys, and what is inside base64. */
export function mapTexts(message: Message<'grpc'>, change: Change): Message<'grpc'> {
  const { payload, base64, schema, status } = message;
  const details = status?.details?.map((each) => ({ ...each, value: inBase64(each.value ?? '', change) }));
  const plain = mapStrings({ ...message, payload: undefined }, change);
  return {
    ...plain,
    payload: payload === undefined ? undefined : inPayload(payload, change),
    ...(base64 !== undefined && { base64: inBase64(base64, change) }),
    ...(schema !== undefined && { schema }),
    ...(details && { status: { ...plain.status, details } }),
  };
}

function inPayload(value: Value, change: Change): Value {
  if (Array.isArray(value)) return value.map((item) => inPayload(item, change));
  if (value instanceof Map)
    return new Map([...value].map(([key, item]) => [change(key), inPayload(item, change)]));
  return typeof value === 'string' ? inBase64(change(value), change) : value;
}

function inBase64(text: string, change: Change): string {
  const bytes = Buffer.from(text, 'base64');
  return bytes.toString('base64') === text ? inBytes(bytes, change, 0).toString('base64') : text;
}

/** In an encoded message, a text of another length needs new lengths on all the fields around it. */
function inBytes(bytes: Buffer, change: Change, depth: number): Buffer {
  // A lossy decoding shows the same texts, and is many times faster on binary data.
  const isSettled = (each: Buffer, text = each.toString()) => change(text) === text;
  if (isSettled(bytes)) return bytes;
  const fields = (depth < MAX_DEPTH && wireFields(bytes)) || [];
  const nested = Buffer.concat(
    fields.map(({ number, type, content, whole }) =>
      type === WIRE.delimited ? encodeField(number, inBytes(content, change, depth + 1)) : whole,
    ),
  );
  // Text may read as a message by chance, and then what is to change lies across its fields.
  return fields.length > 0 && isSettled(nested) ? nested : encodeBytes(change(decodeBytes(bytes)));
}
