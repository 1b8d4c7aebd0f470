import assert from 'node:assert/strict';
import fc from 'fast-check';
import { exactly } from '../../src/base/lines';
import { lineKey } from '../../src/compare/masks';
import { masksSettle, suggestMasks } from '../../src/compare/suggest-masks';
import { findHunks } from '../../src/model/hunks';
import { forAll } from '../support/property';

const hunksOf = (recorded: string, replayed: string) =>
  findHunks('stdout', `${recorded}\n`, `${replayed}\n`, exactly);

/** The masks must cover a third run too, and must leave each pair of `distinct` lines apart. */
function check(
  [recorded, replayed, third]: [string, string, string],
  name: string,
  ...distinct: [string, string][]
): void {
  it(`covers ${recorded}`, () => {
    const masks = suggestMasks(hunksOf(recorded, replayed), []);
    assert.deepEqual(
      masks.map((mask) => mask.name),
      [name],
    );
    const key = lineKey(masks, false);
    assert.deepEqual([key(replayed), key(third)], [key(recorded), key(recorded)]);
    for (const [one, other] of distinct) assert.notEqual(key(one), key(other));
  });
}

describe('proposed masks', () => {
  const uuid = (digit: string) => `id ${[8, 4, 4, 4, 12].map((length) => digit.repeat(length)).join('-')}`;
  check([uuid('a'), uuid('1'), uuid('F')], 'uuid');
  check(['2026-01-02T03:04:05Z up', '2026-01-02T03:04:06Z up', '2027-11-12T13:14:15Z up'], 'timestamp');
  check(['3 in 12ms', '3 in 9ms', '3 in 1.5s'], 'duration', ['3 in 1ms', '4 in 1ms']);
  check(['localhost:4001/a', 'localhost:4002/a', 'localhost:51000/a'], 'port');
  check(['pid 12, 3 jobs', 'pid 13, 3 jobs', 'pid 999, 3 jobs'], 'pid', ['pid 1, 3 jobs', 'pid 1, 4 jobs']);
  check(['job=12', 'job=13', 'job=999'], 'number', ['jobs=1', 'jobs=2']);
  check(['4711 started', '4712 started', '5 started'], 'number', ['3 failed', '0 failed']);
  check(['4711', '4712', '5'], 'number', ['3 failed', '0 failed']);
  check(['qzx ready', 'kwv ready', 'a ready'], 'word', ['PASS all', 'FAIL all']);
  check(['  qzx ready', '  kwv ready', '  a ready'], 'word', ['  PASS all', '  FAIL all']);
  check(['/t/tmp.qZx', '/t/tmp.kWv', '/t/tmp.a9b'], 'word', ['PASS', 'FAIL']);
  check(['/tmp/qZx/a', '/tmp/kWv/a', '/tmp/a9b/a'], 'temp-path', ['/tmp/x/a', '/tmp/x/b']);
  check(['2026-12-25 18:12:34  qZx', '2026-12-25 18:12:34  kWv', '2027-01-02 03:04:05  a'], 'word');
  check(['2026-12-25 18:12:34 qZx', '2026-12-25 18:12:35 kWv', '2027-01-02 03:04:05 a'], 'word');
  check(['2026-12-25T18:12:34Z qZx', '2026-12-25T18:12:34Z kWv', '2027-01-02T03:04:05Z a'], 'word');
  check(['qzxkwvab', 'hjmnpqrs', 'a1b2c3d4'], 'word', ['PASS', 'FAIL']);

  it('do not include one that would hide every one-word line', () =>
    assert.deepEqual(suggestMasks(hunksOf('yes', 'no'), []), []));

  it('do not repeat an existing one', () =>
    assert.deepEqual(suggestMasks(hunksOf('pid 1', 'pid 2'), [{ pattern: 'pid \\d+' }]), []));

  it('reach a line that follows many of another kind', () => {
    const run = (number: number) => `${`took ${number}ms\n`.repeat(80)}pid ${number}`;
    const hunks = hunksOf(run(1), run(2));
    assert.ok(masksSettle(hunks, suggestMasks(hunks, [])));
  });

  it('do not settle an added line', () => {
    const hunks = hunksOf('pid 1', 'pid 2\nretrying');
    assert.equal(masksSettle(hunks, suggestMasks(hunks, [])), false);
  });

  it('settle the line that they are proposed for, whatever it holds', () => {
    const line = fc.string({ unit: fc.constantFrom(...Array.from('ab12  ./\\[($é😀\r\t')) });
    forAll(fc.tuple(line, line, line, line), 1000, ([start, one, other, end]) => {
      const hunks = hunksOf(start + one + end, start + other + end);
      const masks = suggestMasks(hunks, []);
      assert.equal(masksSettle(hunks, masks), masks.length > 0 || one === other);
    });
  });
});
