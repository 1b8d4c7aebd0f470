export const WIRE = { varint: 0, fixed64: 1, delimited: 2, group: 3, endGroup: 4, fixed32: 5 } as const;

export const MAX_DEPTH = 100;

/** One field of an encoded protobuf message. */
export interface WireField {
  number: number;
  type: number;
  /** Without its tag and length. */
  content: Buffer;
  whole: Buffer;
}

/** Undefined for bytes that are no protobuf message. */
export function wireFields(bytes: Buffer): WireField[] | undefined {
  const fields: WireField[] = [];
  for (let at = 0; at < bytes.length;) {
    const field = fieldAt(bytes, at, 0);
    if (!field || field.type === WIRE.endGroup) return undefined;
    fields.push(field);
    at += field.whole.length;
  }
  return fields;
}

/** The content of each length-delimited field with this number. */
export function contentsOf(bytes: Buffer, number: number): Buffer[] {
  return (wireFields(bytes) ?? [])
    .filter((field) => field.number === number && field.type === WIRE.delimited)
    .map(({ content }) => content);
}

export function varintAt(bytes: Buffer, start: number): { value: bigint; end: number } | undefined {
  let value = 0n;
  for (let at = start; at < start + 10; at++) {
    const byte = bytes[at];
    if (byte === undefined) break;
    value |= BigInt(byte & 0x7f) << BigInt(7 * (at - start));
    if (byte < 0x80) return { value, end: at + 1 };
  }
  return undefined;
}

export function encodeField(number: number, value: number | string | Buffer): Buffer {
  if (typeof value === 'number') return Buffer.from([...varint(number * 8), ...varint(value)]);
  const head = [...varint(number * 8 + WIRE.delimited), ...varint(Buffer.byteLength(value))];
  return Buffer.concat([Buffer.from(head), Buffer.from(value)]);
}

function varint(value: number): number[] {
  return value < 0x80 ? [value] : [(value % 0x80) + 0x80, ...varint(Math.floor(value / 0x80))];
}

function fieldAt(bytes: Buffer, start: number, depth: number): WireField | undefined {
  const tag = varintAt(bytes, start);
  if (!tag || tag.value < 8n || tag.value >= 2n ** 32n || depth > MAX_DEPTH) return undefined;
  const [number, type] = [Number(tag.value >> 3n), Number(tag.value & 7n)];
  const field = (from: number, to: number, end = to) =>
    end <= bytes.length
      ? { number, type, content: bytes.subarray(from, to), whole: bytes.subarray(start, end) }
      : undefined;
  switch (type) {
    case WIRE.varint:
      return field(tag.end, varintAt(bytes, tag.end)?.end ?? Infinity);
    case WIRE.fixed64:
      return field(tag.end, tag.end + 8);
    case WIRE.fixed32:
      return field(tag.end, tag.end + 4);
    case WIRE.delimited: {
      const length = varintAt(bytes, tag.end);
      return length && field(length.end, length.end + Number(length.value));
    }
    case WIRE.endGroup:
      return field(tag.end, tag.end);
    case WIRE.group:
      for (let at = tag.end; ;) {
        const inner = fieldAt(bytes, at, depth + 1);
        if (!inner) return undefined;
        const end = at + inner.whole.length;
        if (inner.type === WIRE.endGroup)
          return inner.number === number ? field(tag.end, at, end) : undefined;
        at = end;
      }
    default:
      return undefined;
  }
}
