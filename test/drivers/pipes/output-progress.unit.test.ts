import assert from 'node:assert/strict';
import { outputProgress } from '../../../src/drivers/pipes/output-progress';

describe('the output before a recorded signal', () => {
  const rules = { masks: [{ pattern: '\\d+ms' }], instants: false, divergeOn: [], expect: {} };
  for (const [awaited, seen, progress] of [
    ['', 'a\n', 'unknown'],
    ['a\n', '', 'pending'],
    ['a\nName: ', 'a\nNa', 'pending'],
    ['a\nName: ', 'a\nName: more\n', 'appeared'],
    ['a\nb\n', 'x\n', 'unknown'],
    ['1ms\nb\n', '22ms\n', 'pending'],
    ['1ms\nin 1ms', '22ms\nin 3ms', 'appeared'],
  ] as const) {
    it(`is ${progress} when ${JSON.stringify(seen)} of ${JSON.stringify(awaited)} is there`, () => {
      assert.equal(outputProgress([{ awaited, seen }], rules), progress);
    });
  }
});
