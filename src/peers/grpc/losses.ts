import { isUtf8 } from 'node:buffer';
import {
  ScalarType,
  type DescEnum,
  type DescExtension,
  type DescField,
  type DescMessage,
  type Registry,
} from '@bufbuild/protobuf';
import { contentsOf, MAX_DEPTH, varintAt, WIRE, wireFields, type WireField } from './wire';

/*
 * A protobuf decoder is lenient: it sets unknown fields aside, cuts numbers to size and mends text.
 * Two messages that differ only there would have the same JSON.
 */

interface Reading {
  registry: Registry;
  depth: number;
  /** Told of each type in an Any that the registry lacks. */
  onUnknownType?: (name: string) => void;
}

interface Slot {
  scalar?: ScalarType;
  enum?: DescEnum;
  message?: DescMessage;
}

const FIXED_BYTES: Partial<Record<ScalarType, number>> = {
  [ScalarType.DOUBLE]: 8,
  [ScalarType.FIXED64]: 8,
  [ScalarType.SFIXED64]: 8,
  [ScalarType.FLOAT]: 4,
  [ScalarType.FIXED32]: 4,
  [ScalarType.SFIXED32]: 4,
};

/** The top-level fields of which JSON would lose something. Undefined for bytes that are no message. */
export function lossyFields(
  type: DescMessage,
  bytes: Buffer,
  registry: Registry,
  onUnknownType?: Reading['onUnknownType'],
): WireField[] | undefined {
  return lossesIn(type, bytes, { registry, depth: 0, onUnknownType });
}

export function typeNameIn(url: string): string {
  return url.slice(url.lastIndexOf('/') + 1);
}

function lossesIn(type: DescMessage, bytes: Buffer, outer: Reading): WireField[] | undefined {
  const reading = { ...outer, depth: outer.depth + 1 };
  const fields = reading.depth > MAX_DEPTH ? undefined : wireFields(bytes);
  if (type.typeName === 'google.protobuf.Any' && fields?.length && !isKnownAny(bytes, reading)) return fields;
  const lossy = new Set<number>();
  for (const wire of fields ?? []) {
    const field =
      type.fields.find(({ number }) => number === wire.number) ??
      reading.registry.getExtensionFor(type, wire.number);
    if (!field || !fitsField(field, wire, reading)) lossy.add(wire.number);
  }
  return fields?.filter(({ number }) => lossy.has(number));
}

function isKnownAny(bytes: Buffer, reading: Reading): boolean {
  const url = contentsOf(bytes, 1).at(-1)?.toString() ?? '';
  const name = typeNameIn(url);
  // Reading JSON puts this prefix in place of any other.
  if (url !== `type.googleapis.com/${name}`) return false;
  const type = reading.registry.getMessage(name);
  if (!type) reading.onUnknownType?.(name);
  return !!type && lossesIn(type, contentsOf(bytes, 2).at(-1) ?? Buffer.alloc(0), reading)?.length === 0;
}

function fitsField(field: DescField | DescExtension, wire: WireField, reading: Reading): boolean {
  if (field.fieldKind === 'map') {
    const entry = wire.type === WIRE.delimited ? wireFields(wire.content) : undefined;
    const fitting = entry?.filter(
      (part) => part.number <= 2 && fits(part.number === 1 ? { scalar: field.mapKey } : field, part, reading),
    );
    return !!entry && fitting?.length === entry.length;
  }
  if (field.message) {
    const expected = field.delimitedEncoding ? WIRE.group : WIRE.delimited;
    return wire.type === expected && fits(field, { ...wire, type: WIRE.delimited }, reading);
  }
  const isPacked = field.fieldKind === 'list' && wire.type === WIRE.delimited && !isDelimited(field);
  return isPacked ? fitsNumbers(field, wire.content) : fits(field, wire, reading);
}

function fits(slot: Slot, { type, content }: WireField, reading: Reading): boolean {
  if (!isDelimited(slot)) {
    const size = slot.scalar && FIXED_BYTES[slot.scalar];
    const expected = size === undefined ? WIRE.varint : size === 8 ? WIRE.fixed64 : WIRE.fixed32;
    return type === expected && fitsNumbers(slot, content);
  }
  if (type !== WIRE.delimited) return false;
  if (slot.message) return lossesIn(slot.message, content, reading)?.length === 0;
  // A decoder drops a leading byte order mark.
  return slot.scalar === ScalarType.BYTES || (isUtf8(content) && content.toString('hex', 0, 3) !== 'efbbbf');
}

function isDelimited({ message, scalar }: Slot): boolean {
  return !!message || scalar === ScalarType.STRING || scalar === ScalarType.BYTES;
}

function fitsNumbers(slot: Slot, bytes: Buffer): boolean {
  const size = slot.scalar && FIXED_BYTES[slot.scalar];
  if (size !== undefined && bytes.length % size !== 0) return false;
  for (let at = 0; at < bytes.length;) {
    if (size === undefined) {
      const varint = varintAt(bytes, at);
      if (!varint || !fitsVarint(slot, varint.value)) return false;
      at = varint.end;
    } else {
      if (slot.scalar === ScalarType.DOUBLE && Object.is(bytes.readDoubleLE(at), -0)) return false;
      if (slot.scalar === ScalarType.FLOAT && Object.is(bytes.readFloatLE(at), -0)) return false;
      at += size;
    }
  }
  return true;
}

function fitsVarint({ scalar, enum: choices }: Slot, value: bigint): boolean {
  const signed = BigInt.asIntN(64, value);
  if (value >= 2n ** 64n) return false;
  if (choices && (!choices.open || choices.typeName === 'google.protobuf.NullValue'))
    return choices.values.some(({ number }) => BigInt(number) === signed);
  if (choices || scalar === ScalarType.INT32) return BigInt.asIntN(32, value) === signed;
  if (scalar === ScalarType.BOOL) return value < 2n;
  return value < 2n ** 32n || (scalar !== ScalarType.UINT32 && scalar !== ScalarType.SINT32);
}
