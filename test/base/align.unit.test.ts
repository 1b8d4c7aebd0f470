import assert from 'node:assert/strict';
import fc from 'fast-check';
import { findGaps } from '../../src/base/align';
import { forAll } from '../support/property';

/** Asserts that the gaps turn `before` into `after`, and gives the number of items that they keep. */
function check(before: string[], after: string[], budget?: number): number {
  const parts: string[][] = [];
  let [next, kept] = [0, before.length];
  for (const { from, removed, to, added } of findGaps(before, after, budget)) {
    assert.ok(from >= next && removed + added > 0);
    parts.push(before.slice(next, from), after.slice(to, to + added));
    next = from + removed;
    kept -= removed;
  }
  assert.deepEqual([...parts.flat(), ...before.slice(next)], after);
  return kept;
}

function longestCommon(before: string[], after: string[]): number {
  let row = after.map(() => 0);
  for (const item of before) {
    const above = row;
    let best = 0;
    row = after.map(
      (other, at) => (best = Math.max(best, above[at] ?? 0, item === other ? (above[at - 1] ?? 0) + 1 : 0)),
    );
  }
  return row.at(-1) ?? 0;
}

const sequences = fc.array(fc.nat(12).map(String), { maxLength: 30, size: 'max' });
const numbers = (count: number) => Array.from({ length: count }, (_, index) => String(index));

describe('aligning two sequences', () => {
  it('keeps as much as can be kept', () => {
    forAll(fc.tuple(sequences, sequences), 500, ([before, after]) =>
      assert.equal(check(before, after), longestCommon(before, after)),
    );
  });

  it('is still correct with no budget', () => {
    forAll(fc.tuple(sequences, sequences), 500, ([before, after]) =>
      assert.ok(check(before, after, 0) <= longestCommon(before, after)),
    );
  });

  it('is coarser past the budget', () => {
    const [before, after] = [Array.from('aaaaaabbbbbbaaaaaabbbbbb'), Array.from('bbbbbbaaaaaabbbbbbaaaaaa')];
    assert.deepEqual([check(before, after), check(before, after, 0)], [18, 0]);
  });

  it('keeps the items that occur once, past the budget', () => {
    const before = numbers(1000);
    assert.equal(check(before, [...before.slice(300), ...before.slice(0, 300)], 0), 700);
  });

  it('is exact for scattered changes in a long, repetitive text', () => {
    const before = numbers(50_000).map((item) => item.slice(-1));
    assert.equal(
      check(
        before,
        before.filter((_, index) => index % 1000 !== 5),
      ),
      49_950,
    );
  });
});
