import assert from 'node:assert/strict';
import { DEFAULT_DRIVER } from '../../../src/drivers/drivers';
import { timeoutFor } from '../../../src/project/rules';
import { withMoreTime } from '../../../src/worker/line-coverage/jobs';
import { fixtureOf } from '../../support/parsed';

describe('the time limit of a measured replay', () => {
  it("is three times the fixture's or else the config's, and leaves those as they are", () => {
    const project = { root: '/', config: { timeoutMs: 100 }, configSource: undefined };
    const setting = { project, driver: DEFAULT_DRIVER };
    const limits = [fixtureOf([]), fixtureOf([], { timeout_ms: 20 })].map((fixture) => [
      timeoutFor(...withMoreTime(fixture, setting)),
      timeoutFor(fixture, setting),
    ]);
    assert.deepEqual(limits, [
      [300, 100],
      [60, 20],
    ]);
  });
});
