import { findReplayError } from '../../compare/harness-errors';
import type { Result } from '../../compare/result';
import type { RunContext } from '../../drivers/replay';
import type { Amendment } from '../../model/amendment';
import { onlyStep, type Fixture } from '../../model/fixture';
import type { Miss } from '../../model/new-call';
import { callName } from '../../model/traffic';
import type { Setting } from '../../project/project';
import { hasPeers } from '../../project/proxy-config';
import { replayLeniently } from '../lenient-replay';
import { runOnce } from '../run-once';
import { resultOf } from '../verdict';

/** What one replay says about the calls that a fixture lacks. */
export interface Probe {
  /** `whole`: it lacks none, though the fields of some requests may differ. */
  kind: 'whole' | 'diverged' | 'errored';
  reason: string;
  /** The first request that cannot be a recorded one with other fields. */
  lack?: Miss;
  misses: Miss[];
  /** The indexes of the recorded events that the program departed from. */
  departures: number[];
  amendments: Amendment[];
}

/** With peers it runs the program itself. Without, only a harness's own message tells of a call. */
export function probe(fixture: Fixture, setting: Setting, context: RunContext): Promise<Probe> {
  const asksHarness = !setting.driver.can.runsProgram && !hasPeers(fixture, setting.project.config);
  return (asksHarness ? probeHarness : probeProgram)(fixture, setting, context);
}

async function probeProgram(fixture: Fixture, setting: Setting, context: RunContext): Promise<Probe> {
  const replay = await replayLeniently(fixture, setting, context, true);
  const { result, amendments, faultAt } = replay;
  // What follows a refused request is the program's way of failing.
  const end = replay.misses.findIndex(({ instead }) => !instead);
  const misses = end === -1 ? replay.misses : replay.misses.slice(0, end + 1);
  const departures = misses.flatMap(({ instead }) => instead?.eventIndex ?? []);
  if (end === -1 && faultAt !== undefined) departures.push(faultAt);
  return { ...outcomeOf(result), lack: lackAmong(misses), misses, departures, amendments };
}

/** A new call that comes before a recorded one of the same name takes its answer, and leaves that one without. */
function lackAmong(misses: readonly Miss[]): Miss | undefined {
  const openings = misses.filter(({ opens }) => opens);
  const refused = openings.find(({ instead }) => !instead);
  if (!refused) return undefined;
  const namesakes = openings.filter(({ peer, call }) => peer === refused.peer && call === refused.call);
  const isAnother = ({ instead }: Miss) =>
    instead && namesakes.some((later) => later.differences(instead.message)?.length === 0);
  return namesakes.some(isAnother) ? namesakes[0] : refused;
}

async function probeHarness(fixture: Fixture, setting: Setting, context: RunContext): Promise<Probe> {
  const replays = await runOnce([fixture], setting, context);
  const result = resultOf(fixture, replays.get(fixture) ?? { kind: 'cancelled' }, setting);
  const error = findReplayError(onlyStep(fixture), result.detail ?? '');
  const outcome = { ...outcomeOf(result), amendments: [] };
  if (error?.called === undefined)
    return { ...outcome, misses: [], departures: error?.recorded ? [error.recorded.index] : [] };
  const request = { kind: 'grpc', method: error.called, event: 'request', payload: new Map() } as const;
  const lack: Miss = {
    step: 0,
    after: error.previous?.index ?? -1,
    peer: '',
    call: callName(request),
    opens: true,
    request: () => request,
    identity: () => request.method,
    differences: () => undefined,
    knows: () => false,
  };
  return { ...outcome, lack, misses: [lack], departures: [] };
}

function outcomeOf({ verdict, reason }: Result): Pick<Probe, 'kind' | 'reason'> {
  if (verdict === 'passed' || verdict === 'changed') return { kind: 'whole', reason };
  return { kind: verdict === 'diverged' ? verdict : 'errored', reason };
}
