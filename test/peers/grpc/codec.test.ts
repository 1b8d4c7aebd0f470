import assert from 'node:assert/strict';
import { printValue } from '../../../src/base/values';
import { parseValue } from '../../../src/json/parse-value';
import { schemaOfProtos } from '../../../src/peers/grpc/proto-files';
import { encodeField } from '../../../src/peers/grpc/wire';
import { TestProject } from '../../support/project';
import { LAB_PROTO } from './lab';

function codecOf(proto: string, method: string) {
  const project = TestProject.create({ 'a.proto': proto });
  const codec = schemaOfProtos({
    root: project.root,
    files: [project.path('a.proto')],
    importPaths: [],
  }).method(method)?.request;
  assert.ok(codec);
  const payloadOf = (bytes: Buffer) => {
    const payload = codec.payloadOf(bytes);
    return payload === undefined ? undefined : printValue(payload);
  };
  return { codec, payloadOf, encode: (json: string) => codec.encode(parseValue(json) ?? null) };
}

const hex = (text: string) => Buffer.from(text.replaceAll(' ', ''), 'hex');

describe('a gRPC payload', () => {
  const { codec, payloadOf, encode } = codecOf(LAB_PROTO, '/lab.Lab/Mirror');

  it('has proto names and every default, and null for unset messages', () => {
    assert.equal(
      payloadOf(hex('')),
      '{"big_number":"0","ratio":0,"raw":"","colour":"PLAIN","note":null,"steps":[],"by_name":{},' +
        '"any":null,"at":null,"took":null,"struct":null,"wrapped":null,"mask":null,"notes":[]}',
    );
  });

  it('holds every kind of field', () => {
    const json =
      '{"big_number":"-9007199254740993","ratio":0.1,"raw":"AP8=","colour":7,"note":{"text":"é","count":-1},' +
      '"steps":[-1,2],"by_name":{"__proto__":{"text":"","count":0},"a":{"text":"","count":1}},"limit":0,"flag":false,' +
      '"any":{"@type":"type.googleapis.com/lab.Extra","label":""},"at":"2026-01-02T03:04:05.006Z","took":"1.500s",' +
      '"struct":{"a":[1,null],"b":{}},"value":null,"wrapped":"","mask":"aB,c","notes":[{"text":"","count":0}]}';
    assert.equal(payloadOf(encode(json)), json);
  });

  it('keeps an integer exact that is written without quotes', () => {
    assert.match(payloadOf(encode('{"bigNumber":9007199254740993}')) ?? '', /"9007199254740993"/);
  });

  it('is the same for all encodings of one message', () => {
    const entry = (key: string) => encodeField(7, encodeField(1, key));
    const usual = Buffer.concat([hex('32 02 01 04'), entry('a'), entry('b')]);
    const odd = Buffer.concat([entry('b'), hex('08 00 30 01 30 04'), entry('a')]);
    assert.match(payloadOf(usual) ?? '', /"steps":\[-1,2\]/);
    assert.equal(payloadOf(odd), payloadOf(usual));
  });

  const anyOf = (type: string, value: Buffer, host = 'type.googleapis.com') =>
    encodeField(11, Buffer.concat([encodeField(1, `${host}/${type}`), encodeField(2, value)]));
  const LOSSY: Record<string, Buffer> = {
    'an unknown field': encodeField(99, 1),
    'one in a nested message': encodeField(5, encodeField(9, 1)),
    'one in a map entry': encodeField(7, encodeField(3, 1)),
    'one in a map value': encodeField(7, encodeField(2, encodeField(9, 1))),
    'one in a Timestamp': encodeField(12, encodeField(9, 1)),
    'one in an Any': anyOf('lab.Extra', encodeField(9, 1)),
    'an Any of an unknown type': anyOf('lab.Other', hex('')),
    'an Any with an unusual URL': anyOf('lab.Extra', hex(''), 'example.com'),
    'a number too large for its field': encodeField(8, 2 ** 32),
    'a field of another wire type': encodeField(1, 'ab'),
    'text that is not UTF-8': encodeField(9, hex('ff')),
    'text that starts with a byte order mark': encodeField(9, '\ufeffa'),
    'a negative zero': hex('15 00000080'),
    'a Timestamp out of range': encodeField(12, encodeField(1, 2 ** 50)),
    'bytes that are no message': hex('0a 05 01'),
  };
  for (const [name, bytes] of Object.entries(LOSSY)) {
    it(`stays bytes for ${name}`, () => {
      assert.equal(payloadOf(bytes), undefined);
      assert.deepEqual(codec.split(bytes).rest, bytes);
    });
  }

  it('is split into its JSON and the fields that JSON cannot hold', () => {
    const { payload, rest } = codec.split(Buffer.concat([encodeField(99, 1), encodeField(9, 'a')]));
    assert.match(printValue(payload), /"word":"a"/);
    assert.deepEqual(rest, encodeField(99, 1));
  });

  it('follows proto2: presence, groups, extensions and closed enums', () => {
    const old = codecOf(
      `syntax = "proto2";
       enum E { A = 1; }
       message M { optional int32 n = 1 [default = 5]; optional E e = 2; optional group G = 3 { optional int32 x = 4; } extensions 10 to 20; }
       extend M { optional int32 more = 10; }
       service S { rpc Do(M) returns (M); }`,
      '/S/Do',
    );
    assert.equal(old.payloadOf(hex('')), '{"n":null,"e":null,"g":null}');
    assert.equal(old.payloadOf(hex('08 00 1b 20 07 1c 50 02')), '{"n":0,"e":null,"g":{"x":7},"[more]":2}');
    assert.equal(old.payloadOf(hex('10 02')), undefined);
  });

  it('follows the features of an edition', () => {
    const recent = codecOf(
      `edition = "2023";
       option features.field_presence = IMPLICIT;
       message M { int32 a = 1; int32 b = 2 [features.field_presence = EXPLICIT]; }
       service S { rpc Do(M) returns (M); }`,
      '/S/Do',
    );
    assert.equal(recent.payloadOf(hex('')), '{"a":0,"b":null}');
  });
});
