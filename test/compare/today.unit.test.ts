import assert from 'node:assert/strict';
import { holdsToday, isOnlyToday } from '../../src/compare/today';
import { runWith } from '../../src/model/run';

const NOW = Date.parse('2027-03-04T12:00:00Z');
const holds = (stdout: string, masks: string[] = []) =>
  holdsToday(
    [runWith({ stdout })],
    masks.map((name) => ({ name })),
    NOW,
  );
const isOnly = (before: string, after: string) =>
  isOnlyToday([{ channel: 'stdout', line: 0, removed: [before], added: [after] }], [], NOW);

describe("today's date", () => {
  for (const [before, after] of [
    ['due 2026-12-31', 'due 2027-03-04'],
    ['2026-12-31T08:00:01Z', '2027-03-04T11:59:00Z'],
    ['backup-20261231-080001.tar', 'backup-20270304-115900.tar'],
    ['12/31/2026', '3/4/2027'],
    ['12/31/26', '03/04/27'],
    ['31.12.2026', '04.03.2027'],
    ['Thu Dec 31 08:00:01 UTC 2026', 'Thu Mar  4 11:59:00 UTC 2027'],
    ['Wednesday, December 30th, 2026', 'Thursday, March 4th, 2027'],
    ['Wed, 30 Dec 2026 08:00:01 GMT', 'Thu, 04 Mar 2027 11:59:00 GMT'],
    ['root 0 Dec 31 08:00 a', 'root 0 Mar  4 11:59 a'],
  ] as const) {
    it(`is found in "${after}"`, () => {
      assert.deepEqual([holds(before), holds(after), isOnly(before, after)], [false, true, true]);
    });
  }

  for (const text of [
    '2027-03-40',
    '2026-03-04',
    '4 March 2019',
    'Mar 4 08:00:00 2019',
    'Mar 40',
    'Mar  4  2019',
    'v3.4.27',
  ]) {
    it(`is not found in "${text}"`, () => assert.equal(holds(text), false));
  }

  it('is not found under a mask', () => assert.equal(holds('due 2027-03-04\n', ['date']), false));

  it('is not all that changed if a word or a number did too, or if it was there before', () => {
    assert.equal(isOnly('due 2026-12-31', 'late 2027-03-04'), false);
    assert.equal(isOnly('3 notes 2026-12-31', '4 notes 2027-03-04'), false);
    assert.equal(isOnly('2027-03-04 10:00', '2027-03-04 11:00'), false);
    assert.equal(isOnly('2026-12-31', '2027-01-01'), false);
  });
});
