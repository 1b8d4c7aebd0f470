import { driverOf } from '../drivers/drivers';
import type { Replay, RunContext } from '../drivers/replay';
import type { Fixture } from '../model/fixture';
import type { Setting } from '../project/project';
import { replayOffline } from './foreign-links';
import { slowPatternProblem } from './verdict';

/** Has their driver prepare and run each fixture once. Several are given only to a driver that takes batches. */
export async function runOnce(
  fixtures: readonly Fixture[],
  setting: Setting,
  context: RunContext,
): Promise<Map<Fixture, Replay>> {
  const [fixture] = fixtures;
  if (!fixture) return new Map();
  const runs = await driverOf(setting, fixture.metadata).load();
  if ('replayBatch' in runs) return runs.replayBatch(fixtures, setting, context);
  const replay = await replayOffline(fixture, setting, context, (...args) => runs.replay(...args)).catch(
    // A driver matches masks too, to know when a signal is due.
    (error: unknown): Replay => ({ kind: 'errored', problem: slowPatternProblem(error, fixture, setting) }),
  );
  return new Map([[fixture, replay]]);
}
