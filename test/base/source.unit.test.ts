import assert from 'node:assert/strict';
import { decodeSource, encodeSource } from '../../src/base/source';

function check(bytes: Buffer, line: number, character: number, message: string): void {
  const range = { start: { line, character }, end: { line, character: character + 1 } };
  assert.deepEqual(decodeSource('a.json', bytes), {
    ok: false,
    problems: [{ path: 'a.json', range, severity: 'error', message }],
  });
}

const WIDE = 'the file is saved as UTF-16 or UTF-32. Save it as UTF-8.';
const INVALID = 'the file is not valid UTF-8 here. Save it as UTF-8.';
const thenLatin1 = (text: string) => Buffer.concat([Buffer.from(text), Buffer.from('é"}', 'latin1')]);

describe('decoding a file', () => {
  it('refuses UTF-16 with a BOM', () => check(Buffer.from('\ufeff{}', 'utf16le'), 0, 0, WIDE));
  it('refuses big-endian UTF-16', () => check(Buffer.from('\ufeff{}', 'utf16le').swap16(), 0, 0, WIDE));
  it('refuses UTF-16 without a BOM', () => check(Buffer.from('{}', 'utf16le'), 0, 0, WIDE));
  it('points at the first invalid byte, in UTF-16 units', () => check(thenLatin1('{\r\n"😀'), 1, 3, INVALID));
  it('does not count a BOM as a column', () => check(thenLatin1('\ufeff{"'), 0, 2, INVALID));

  for (const bom of [false, true]) {
    it(`gives back the same bytes ${bom ? 'with' : 'without'} a BOM`, () => {
      const bytes = Buffer.from(`${bom ? '\ufeff' : ''}{"é": 1}\r\n`);
      const source = { path: 'a.json', text: '{"é": 1}\r\n', bom };
      assert.deepEqual(decodeSource('a.json', bytes), { ok: true, value: source });
      assert.deepEqual(encodeSource(source), bytes);
    });
  }
});
