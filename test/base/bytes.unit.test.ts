import assert from 'node:assert/strict';
import fc from 'fast-check';
import { decodeBytes, encodeBytes } from '../../src/base/bytes';
import { recordedText } from '../../src/model/channels';
import { event } from '../support/fixtures';
import { fixtureOf } from '../support/parsed';
import { forAll } from '../support/property';

function check(hex: string, text: string): void {
  assert.equal(decodeBytes(Buffer.from(hex, 'hex')), text);
  assert.equal(encodeBytes(text).toString('hex'), hex);
}

const fragments = fc.constantFrom(
  '61',
  '0a',
  'c3a9',
  'e282ac',
  'f0908280',
  'efbbbf',
  'e2',
  '82',
  'f0',
  '90',
  'ed',
  'b2',
  'ff',
);
const buffers = fc.array(fragments).map((parts) => Buffer.from(parts.join(''), 'hex'));

describe('bytes as text', () => {
  it('keeps a BOM and a real replacement character', () => check('efbbbfefbfbd', '\ufeff\ufffd'));
  it('escapes a byte that starts nothing', () => check('ff00', '\udcff\0'));
  it('escapes an unfinished character', () => check('e28261e282', '\udce2\udc82a\udce2\udc82'));
  it('escapes an overlong form', () => check('c0af', '\udcc0\udcaf'));
  it('escapes an encoded surrogate, which would pass for an escape', () =>
    check('edb280', '\udced\udcb2\udc80'));
  it('tells an escape from the second half of a pair', () => check('f090828080', '\u{10080}\udc80'));

  it('loses nothing of any bytes', () => {
    forAll(
      fc.oneof(
        buffers,
        fc.uint8Array().map((bytes) => Buffer.from(bytes)),
      ),
      1000,
      (bytes) => {
        assert.deepEqual(encodeBytes(decodeBytes(bytes)), bytes);
      },
    );
  });

  it('reads the same stream however it is split into events', () => {
    forAll(fc.tuple(buffers, fc.array(fc.nat(20), { maxLength: 6 })), 500, ([bytes, cuts]) => {
      const ends = [...cuts.toSorted((a, b) => a - b), Infinity];
      const events = ends.map((end, index) => {
        const part = bytes.subarray(ends[index - 1] ?? 0, end);
        const text = decodeBytes(part);
        return event('stdout', text.isWellFormed() ? { lines: [text] } : { base64: part.toString('base64') });
      });
      assert.equal(recordedText(fixtureOf(events), 'stdout'), decodeBytes(bytes));
    });
  });
});
