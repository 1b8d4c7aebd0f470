import { decodeBytes, encodeBytes } from '../../base/bytes';
import { mapStrings, type Value } from '../../base/values';
import type { Message } from '../../model/message';
import { encodeField, MAX_DEPTH, WIRE, wireFields } from './wire';

type Change = (text: string) => string;

interface Mapping {
  change: Change;
  mayHold(text: string): boolean;
}

/**
 * Passes all text in a message through `change`: also map keys, and what is inside base64.
 * `mayHold` says whether encoded bytes are worth taking apart, for a change that depends on what stands around it.
 */
export function mapTexts(
  message: Message<'grpc'>,
  change: Change,
  mayHold = (text: string) => change(text) !== text,
): Message<'grpc'> {
  const mapping = { change, mayHold };
  const { payload, base64, schema, status } = message;
  const details = status?.details?.map((each) => ({ ...each, value: inBase64(each.value ?? '', mapping) }));
  const plain = mapStrings({ ...message, payload: undefined }, change);
  return {
    ...plain,
    payload: payload === undefined ? undefined : inPayload(payload, mapping),
    ...(base64 !== undefined && { base64: inBase64(base64, mapping) }),
    ...(schema !== undefined && { schema }),
    ...(details && { status: { ...plain.status, details } }),
  };
}

function inPayload(value: Value, mapping: Mapping): Value {
  if (Array.isArray(value)) return value.map((item) => inPayload(item, mapping));
  if (value instanceof Map)
    return new Map([...value].map(([key, item]) => [mapping.change(key), inPayload(item, mapping)]));
  return typeof value === 'string' ? inBase64(mapping.change(value), mapping) : value;
}

function inBase64(text: string, mapping: Mapping): string {
  const bytes = Buffer.from(text, 'base64');
  return bytes.toString('base64') === text ? inBytes(bytes, mapping, 0).toString('base64') : text;
}

/** In an encoded message, a text of another length needs new lengths on all the fields around it. */
function inBytes(bytes: Buffer, mapping: Mapping, depth: number): Buffer {
  // A lossy decoding shows the same texts, and is many times faster on binary data.
  if (!mapping.mayHold(bytes.toString())) return bytes;
  const fields = (depth < MAX_DEPTH && wireFields(bytes)) || [];
  const nested = Buffer.concat(
    fields.map(({ number, type, content, whole }) => {
      const changed = type === WIRE.delimited ? inBytes(content, mapping, depth + 1) : content;
      return changed.equals(content) ? whole : encodeField(number, changed);
    }),
  );
  // Text may read as a message by chance, and then what is to change lies across its fields.
  const isSettled = (text: string) => mapping.change(text) === text;
  return fields.length > 0 && isSettled(nested.toString())
    ? nested
    : encodeBytes(mapping.change(decodeBytes(bytes)));
}
