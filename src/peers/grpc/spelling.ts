import {
  ScalarType,
  type DescField,
  type DescMessage,
  type JsonValue,
  type Registry,
} from '@bufbuild/protobuf';
import { hasCustomJsonRepresentation } from '@bufbuild/protobuf/wkt';
import { isRecord } from '../../base/checks';
import { Numeral, toValue, withSortedKeys, type Value } from '../../base/values';
import { typeNameIn } from './losses';

/** For these, null is a value and not the lack of one. */
const NULLABLE = ['google.protobuf.Value', 'google.protobuf.NullValue'];

/**
 * Protobuf JSON that has proto field names and all defaults, as Go's protojson spells it:
 * fields in their declared order, null for those that are unset, map keys sorted, and short floats.
 */
export function spell(type: DescMessage, json: unknown, registry: Registry): Value {
  if (type.typeName === 'google.protobuf.FloatValue') return shortFloat(json);
  if (!isRecord(json)) return sorted(json);
  const url = json['@type'];
  if (type.typeName === 'google.protobuf.Any' && typeof url === 'string') {
    const inner = registry.getMessage(typeNameIn(url));
    const spelt = inner && !hasCustomJsonRepresentation(inner) ? spell(inner, json, registry) : sorted(json);
    return new Map([['@type', url], ...(spelt as Map<string, Value>)]);
  }
  if (hasCustomJsonRepresentation(type)) return sorted(json);

  const fields = new Map<string, Value>();
  for (const field of type.fields) {
    const isNullable = NULLABLE.includes((field.message ?? field.enum)?.typeName ?? '');
    if (Object.hasOwn(json, field.name))
      fields.set(field.name, spellField(field, json[field.name], registry));
    else if (!field.oneof && !field.proto.proto3Optional && !isNullable) fields.set(field.name, null);
  }
  for (const [key, value] of entriesOf(json)) if (key.startsWith('[')) fields.set(key, sorted(value));
  return fields;
}

/** As the protobuf library takes it. An integer that a double cannot hold becomes a string. */
export function plainJson(value: Value): JsonValue {
  if (Array.isArray(value)) return value.map(plainJson);
  if (value instanceof Map)
    return Object.fromEntries([...value].map(([key, item]) => [key, plainJson(item)]));
  if (!(value instanceof Numeral)) return value;
  const { spelling } = value;
  return /^-?\d{16,20}$/.test(spelling) && String(Number(spelling)) !== spelling
    ? spelling
    : Number(spelling);
}

function spellField(field: DescField, json: unknown, registry: Registry): Value {
  const one = (item: unknown) => {
    if (field.message) return spell(field.message, item, registry);
    return field.scalar === ScalarType.FLOAT ? shortFloat(item) : toValue(item);
  };
  if (field.fieldKind === 'list' && Array.isArray(json)) return json.map(one);
  if (field.fieldKind !== 'map' || !isRecord(json)) return one(json);
  const entries = entriesOf(json);
  if (field.mapKey !== ScalarType.STRING && field.mapKey !== ScalarType.BOOL)
    entries.sort(([a], [b]) => (BigInt(a) < BigInt(b) ? -1 : 1));
  return new Map(entries.map(([key, item]) => [key, one(item)]));
}

function shortFloat(json: unknown): Value {
  if (typeof json !== 'number') return toValue(json);
  const roundings = Array.from({ length: 9 }, (_, index) => Number(json.toPrecision(index + 1)));
  return toValue(roundings.find((each) => Math.fround(each) === Math.fround(json)) ?? json);
}

function sorted(json: unknown): Value {
  return withSortedKeys(toValue(json));
}

function entriesOf(json: object): [string, unknown][] {
  return Object.entries(json).sort(([a], [b]) => (a < b ? -1 : 1));
}
