import assert from 'node:assert/strict';
import { matchingPattern, OutOfTime, withinBudget, withPatternBudget } from '../../src/compare/budget';

/** Lets time pass without using the processor, as it does on a busy machine. */
const beKeptWaiting = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

function work(ms: number): string {
  const start = process.cpuUsage();
  while (process.cpuUsage(start).user < ms * 1000);
  return 'done';
}

describe('a budget', () => {
  it('does not count the time that the machine gave to others', () =>
    assert.equal(
      withinBudget(200, () => beKeptWaiting(600)),
      'timed-out',
    ));

  it("for patterns does not count Retake's own work", () =>
    assert.equal(
      withPatternBudget(20, () => work(100)),
      'done',
    ));

  it('for patterns counts many slow matches together', () => {
    const matchForEver = () => {
      for (;;) matchingPattern(undefined, () => work(2));
    };
    assert.throws(() => withPatternBudget(50, matchForEver), OutOfTime);
  });
});
