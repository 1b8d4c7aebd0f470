import {
  equals,
  fromBinary,
  fromJson,
  toBinary,
  toJson,
  type DescMessage,
  type Message as Decoded,
  type Registry,
} from '@bufbuild/protobuf';
import type { Value } from '../../base/values';
import { lossyFields } from './losses';
import { plainJson, spell } from './spelling';

/** Turns the messages of one type from bytes to JSON and back. */
export class Codec {
  constructor(
    readonly type: DescMessage,
    private readonly registry: Registry,
  ) {}

  /** Undefined unless JSON holds all of it. */
  payloadOf(bytes: Buffer): Value | undefined {
    return lossyFields(this.type, bytes, this.registry)?.length === 0 ? this.decode(bytes) : undefined;
  }

  /** The fields that JSON holds, and the others as they came. */
  split(bytes: Buffer): { payload: Value | undefined; rest: Buffer } {
    const lossy = lossyFields(this.type, bytes, this.registry) ?? [];
    const kept: Buffer[] = [];
    let from = 0;
    for (const { whole } of lossy) {
      kept.push(bytes.subarray(from, whole.byteOffset - bytes.byteOffset));
      from = whole.byteOffset - bytes.byteOffset + whole.length;
    }
    const payload = this.payloadOf(Buffer.concat([...kept, bytes.subarray(from)]));
    return { payload, rest: payload === undefined ? bytes : Buffer.concat(lossy.map(({ whole }) => whole)) };
  }

  /** The names of the types in its Any fields that the schema lacks. */
  unknownTypesIn(bytes: Buffer): string[] {
    const names: string[] = [];
    lossyFields(this.type, bytes, this.registry, (name) => names.push(name));
    return names;
  }

  /** It throws if `payload` does not fit the type. */
  encode(payload: Value): Buffer {
    return Buffer.from(toBinary(this.type, this.parse(payload, false)));
  }

  /** One spelling for all payloads that mean the same. Names that the type lacks stay, and so make a difference. */
  respell(payload: Value): Value {
    const spelt = (lenient: boolean) =>
      this.print(fromBinary(this.type, toBinary(this.type, this.parse(payload, lenient))));
    try {
      return spelt(false);
    } catch {
      return overlay(spelt(true), payload);
    }
  }

  private decode(bytes: Buffer): Value | undefined {
    const { type, registry } = this;
    try {
      const message = fromBinary(type, bytes);
      const payload = this.print(message);
      const again = fromBinary(type, this.encode(payload));
      return equals(type, message, again, { registry, unpackAny: true, extensions: true })
        ? payload
        : undefined;
    } catch {
      // Such as a Timestamp past the year 9999, which has no JSON.
      return undefined;
    }
  }

  private parse(payload: Value, ignoreUnknownFields: boolean): Decoded {
    return fromJson(this.type, plainJson(payload), { registry: this.registry, ignoreUnknownFields });
  }

  private print(message: Decoded): Value {
    const { type, registry } = this;
    const json = toJson(type, message, { registry, useProtoFieldName: true, alwaysEmitImplicit: true });
    return spell(type, json, registry);
  }
}

function overlay(under: Value | undefined, over: Value): Value {
  if (Array.isArray(under) && Array.isArray(over)) return over.map((item, at) => overlay(under[at], item));
  if (!(under instanceof Map && over instanceof Map)) return over;
  return new Map([
    ...under,
    ...[...over].map(([key, item]) => [key, overlay(under.get(key), item)] as const),
  ]);
}
