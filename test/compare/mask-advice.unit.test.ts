import assert from 'node:assert/strict';
import { compareTexts, judge } from '../../src/compare/judge';
import { adviceWithoutMasks, masksForResult } from '../../src/compare/mask-advice';
import { stdout } from '../support/fixtures';
import { fixtureOf } from '../support/parsed';
import { actualOf, rulesOf } from './runs';

const uuid = (digit: number) => [8, 4, 4, 4, 12].map((length) => String(digit).repeat(length)).join('-');

function masksFor(recorded: string, first: string, second: string) {
  const [actual, again] = [actualOf({ stdout: first }), actualOf({ stdout: second })];
  const evidence = { actual, second: again, rules: rulesOf(), inputsDigest: '', settingKey: '' };
  return masksForResult(fixtureOf([stdout(recorded)]), evidence);
}

function hunksUnder(masks: ReturnType<typeof masksFor>, recorded: string, now: string) {
  return judge(fixtureOf([stdout(recorded)]), actualOf({ stdout: now }), rulesOf({ masks })).hunks;
}

describe('the masks for an unstable result', () => {
  const now = Math.floor(Date.now() / 1000);
  const clocks = {
    timestamp: ['2026-01-02 03:04:05', '2026-01-02 03:09:00', '2027-05-06 11:12:13'],
    time: ['03:04:05', '03:09:00', '11:12:13'],
    'unix-time': [now - 500, now, now + 90_000],
  };
  for (const [name, [recorded, replayed, later]] of Object.entries(clocks)) {
    for (const between of [' ', '\nat ']) {
      it(`cover a ${name} that both replays share, ${between === ' ' ? 'beside' : 'under'} a UUID`, () => {
        const run = (id: number, time: unknown) => `job ${uuid(id)}${between}${String(time)}\n`;
        const masks = masksFor(run(1, recorded), run(2, replayed), run(3, replayed));
        assert.deepEqual(masks.map((mask) => mask.name).sort(), [name, 'uuid'].sort());
        assert.deepEqual(hunksUnder(masks, run(1, recorded), run(4, later)), []);
      });
    }
  }

  it('leave a change that both replays share in sight', () => {
    const run = (id: number, account: number) => `job ${uuid(id)}\naccount ${account}\n`;
    const masks = masksFor(run(1, 1234567890), run(2, 1234567891), run(3, 1234567891));
    assert.deepEqual(masks, [{ name: 'uuid' }]);
  });

  const orders: Record<string, (item: number, run: number) => string> = {
    words: (item) => `found ${['ash', 'elm', 'fir', 'oak', 'yew'][item] ?? ''}\n`,
    numbers: (item) => `worker ${item} done\n`,
    'bare numbers': (item) => `${item}\n`,
    hashes: (item) => `blob ${`a${item}`.repeat(6)}\n`,
    'words after a time': (item, run) =>
      `03:04:0${run} found ${['ash', 'elm', 'fir', 'oak', 'yew'][item] ?? ''}\n`,
  };
  for (const [name, line] of Object.entries(orders)) {
    it(`do not hide ${name} that come in another order`, () => {
      const one = [0, 1, 2, 3, 4].map((item) => line(item, 1)).join('');
      const other = [4, 3, 1, 2, 0].map((item) => line(item, 2)).join('');
      const start = /^[a-z]+ /.exec(one)?.[0];
      assert.deepEqual(masksFor(one, one, other), start ? [{ pattern: `^${start}`, anyOrder: true }] : []);
      const hunks = compareTexts(actualOf({ stdout: one }), actualOf({ stdout: other }), rulesOf());
      assert.match(adviceWithoutMasks(hunks, []), /The same lines come in another order/);
    });
  }
});
