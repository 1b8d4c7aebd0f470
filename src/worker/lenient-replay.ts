import { isOtherCall } from '../compare/fields';
import { problemResult, type Result } from '../compare/result';
import { findObstacle } from '../drivers/check';
import { DEFAULT_DRIVER } from '../drivers/drivers';
import type { Replay, RunContext } from '../drivers/replay';
import { formatFor } from '../formats/formats';
import type { Amendment } from '../model/amendment';
import { stepAt, type Fixture } from '../model/fixture';
import type { Miss } from '../model/new-call';
import type { TrafficFault } from '../model/run';
import { callName, trafficOf } from '../model/traffic';
import type { Setting } from '../project/project';
import { runOnce } from './run-once';
import { resultOf } from './verdict';

export interface LenientReplay {
  /** Of all but the fields of its requests. */
  result: Result;
  amendments: Amendment[];
  misses: Miss[];
  /** The index of the recorded event that its first fault in traffic is about. */
  faultAt?: number;
}

const TOO_MUCH = 'That is more than the fields of a request: record it again.';

/**
 * Runs the program itself, also under a harness, against peers that answer a request though its fields differ.
 * Only with `addsCalls` does it list its misses.
 */
export async function replayLeniently(
  fixture: Fixture,
  { project, driver }: Setting,
  context: RunContext,
  addsCalls = false,
): Promise<LenientReplay> {
  const setting: Setting = { project, driver: driver.can.runsProgram ? driver : DEFAULT_DRIVER };
  const [amendments, misses]: [Amendment[], Miss[]] = [[], []];
  const obstacle = findObstacle(fixture, setting);
  if (obstacle) return { result: problemResult(fixture.source.path, obstacle), amendments, misses };
  // A harness may tell a field at its default value from a missing one.
  const amending = {
    exact: !driver.can.runsProgram,
    note: (each: Amendment) => amendments.push(each),
    noteMiss: addsCalls ? (each: Miss) => misses.push(each) : undefined,
  };
  const replays = await runOnce([fixture], setting, { ...context, amending });
  const replay = replays.get(fixture) ?? { kind: 'cancelled' };
  const fault = trafficFaultOf(replay);
  const faultAt = trafficOf(stepAt(fixture, fault?.step))[fault?.ordinal ?? -1]?.index;
  return { result: resultOf(fixture, replay, setting), amendments, misses, faultAt };
}

/** The first, with the index of its step. */
export function trafficFaultOf(replay: Replay): (TrafficFault & { step: number }) | undefined {
  if (replay.kind === 'strayed') return { ...replay.fault, step: replay.progress?.run.length ?? 0 };
  const faults =
    replay.kind === 'ran' ? replay.run.map(({ traffic }, step) => traffic && { ...traffic, step }) : [];
  return faults.find(Boolean);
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
