import { isOtherCall } from '../compare/fields';
import { problemResult, type Result } from '../compare/result';
import { findObstacle } from '../drivers/check';
import { DEFAULT_DRIVER } from '../drivers/drivers';
import type { RunContext } from '../drivers/replay';
import { formatFor } from '../formats/formats';
import type { Amendment } from '../model/amendment';
import type { Fixture } from '../model/fixture';
import { callName } from '../model/traffic';
import type { Setting } from '../project/project';
import { runOnce } from './run-once';
import { resultOf } from './verdict';

export interface LenientReplay {
  /** Of all but the fields of its requests. */
  result: Result;
  amendments: Amendment[];
}

const TOO_MUCH = 'That is more than the fields of a request: record it again.';

/** Runs the program itself, also under a harness, against peers that answer a request though its fields differ. */
export async function replayLeniently(
  fixture: Fixture,
  { project, driver }: Setting,
  context: RunContext,
): Promise<LenientReplay> {
  const setting: Setting = { project, driver: DEFAULT_DRIVER };
  const amendments: Amendment[] = [];
  const obstacle = findObstacle(fixture, setting);
  if (obstacle) return { result: problemResult(fixture.source.path, obstacle), amendments };
  // A harness may tell a field at its default value from a missing one.
  const amending = { exact: !driver.can.runsProgram, note: (each: Amendment) => amendments.push(each) };
  const replays = await runOnce([fixture], setting, { ...context, amending });
  return { result: resultOf(fixture, replays.get(fixture) ?? { kind: 'cancelled' }, setting), amendments };
}

export function keptShape({ result: { verdict } }: LenientReplay): boolean {
  return verdict === 'passed' || verdict === 'changed';
}

/** The fixture with the requests of that replay, or why there is none. */
export function amendedBy(fixture: Fixture, replay: LenientReplay): Fixture | string {
  const { result, amendments } = replay;
  const other = amendments.find(({ differences }) => isOtherCall(differences));
  if (other) return `now calls ${callName(other.actual)}, which was not recorded. ${TOO_MUCH}`;
  if (keptShape(replay)) return formatFor(fixture.source).withRequests(fixture, amendments);
  return result.verdict === 'diverged' ? `${result.reason}. ${TOO_MUCH}` : result.reason;
}
