import { isDeepStrictEqual } from 'node:util';
import { setTimeout as sleep } from 'node:timers/promises';
import { AMEND_NEEDS_PEER, describeVarying, spellAllowance } from '../compare/advice';
import { fieldNames } from '../compare/fields';
import { isChangedRequest } from '../compare/harness-errors';
import { compareReplays } from '../compare/judge';
import { masksForResult } from '../compare/mask-advice';
import type { Result } from '../compare/result';
import { findVariation, mayBeTime, type SentField, type Variation } from '../compare/varying';
import type { Replay, RunContext } from '../drivers/replay';
import type { Amendment } from '../model/amendment';
import { exchangesOf } from '../model/exchanges';
import { stepAt, type Fixture } from '../model/fixture';
import type { TrafficFault } from '../model/run';
import { trafficOf } from '../model/traffic';
import { peersOfCall } from '../project/peer-config';
import type { Setting } from '../project/project';
import { hasPeers } from '../project/proxy-config';
import { guardFor, rulesFor } from '../project/rules';
import { findLeak } from '../secrets/guard';
import { amendedBy, keptShape, replayLeniently, trafficFaultOf, type LenientReplay } from './lenient-replay';

/**
 * A replay ends at the first request that differs. Where only its fields do, two more replays go on past it, to tell
 * a field that varies from one that has changed, and whether amend can write the change.
 */
export async function examineRequests(
  fixture: Fixture,
  replay: Replay,
  judged: Result,
  setting: Setting,
  context: RunContext,
): Promise<Result> {
  if (judged.verdict !== 'diverged') return judged;
  const advised = ({ isNewCall }: Result): Result =>
    isNewCall && !fixture.metadata.locked ? { ...judged, lacksCall: true } : judged;
  const result = advised(judged);
  const {
    project,
    driver: { can },
  } = setting;
  const fault = trafficFaultOf(replay);
  const step = fault?.step ?? 0;
  const isInFields = fault?.differences !== undefined || isChangedRequest(result.reason);
  if (!isInFields && (can.explainsRequests || trafficOf(fixture).length === 0)) return result;
  if (!hasPeers(fixture, project.config))
    return isInFields ? noting(result, `It cannot be amended yet: ${AMEND_NEEDS_PEER}`) : result;

  const one = await replayLeniently(fixture, setting, context);
  if (one.result.verdict === 'errored' && !can.runsProgram && isInFields)
    return noting(result, `Amend runs the program itself, and cannot: ${one.result.reason}`);
  if (!keptShape(one) && one.amendments.length === 0)
    return can.explainsRequests || result.lacksCall ? result : advised(one.result);
  if (one.amendments.some(({ differences }) => differences.some(mayBeTime)))
    await sleep(1010 - (Date.now() % 1000));
  const other = await replayLeniently(fixture, setting, context);
  // One that was cut short has not told its requests.
  if (other.result.verdict !== one.result.verdict && !(keptShape(one) && keptShape(other))) return result;

  const variation = variationOf(fixture, setting, fault, [one, other]);
  const { evidence } = one.result;
  const second = other.result.evidence?.actual;
  const textVaries =
    evidence && second && compareReplays(fixture, evidence.actual, second, evidence.rules).length > 0;
  if (variation.varying.length === 0) {
    const amended = one.amendments.length > 0 && !textVaries && amendedBy(fixture, one);
    const works = typeof amended === 'object' && findLeak(amended, fixture, guardFor(project)) === undefined;
    const amendsTo = one.result.verdict === 'passed' ? 'passed' : 'changed';
    return works && !fixture.metadata.locked ? { ...judged, amendsTo } : result;
  }

  const { allowance } = variation;
  // The program may also print what it sends.
  for (const mask of textVaries ? masksForResult(fixture, { ...evidence, second }) : [])
    if (!allowance.masks.some((each) => isDeepStrictEqual(each, mask))) allowance.masks.push(mask);
  const finding = `${fieldNames(variation.varying)} of a request differed between two replays.`;
  const unstable = (remedy: string): Result => ({
    ...result,
    verdict: 'unstable',
    reason: `${finding} ${remedy}`,
    hunks: [],
    lacksCall: undefined,
    steps: result.steps?.map((each, index) =>
      index === step ? { verdict: 'unstable', range: each.range, durationMs: each.durationMs } : each,
    ),
    evidence: undefined,
  });
  const isAll = variation.isAll && keptShape(one);
  if (!can.runsProgram) {
    return isAll && isInFields
      ? unstable('Make the harness pin what varies, since it compares requests itself.')
      : noting(result, `${finding} Amend needs ${spellAllowance(allowance)}`);
  }
  if (isAll) return { ...unstable(`Add ${spellAllowance(allowance)}`), varying: allowance };
  const advice = keptShape(one)
    ? `But ${describeVarying(allowance)}`
    : `${finding} With the recorded answers, it ${one.result.reason}. If the program expects an answer to repeat that value, add a mask for it with "numbered": true, or make the value steady. Otherwise, first add ${spellAllowance(allowance)}`;
  return { ...noting(result, advice), varying: allowance };
}

function variationOf(
  fixture: Fixture,
  setting: Setting,
  fault: (TrafficFault & { step: number }) | undefined,
  [one, other]: readonly [LenientReplay, LenientReplay],
): Variation {
  const exchanges = exchangesOf(fixture);
  const peers = new Map(
    (exchanges.ok ? exchanges.value : []).flatMap(({ steps }) => {
      const [peer] = peersOfCall(steps[0].event, setting.project.config.peers);
      return steps.map(({ event }) => [event.index, peer] as const);
    }),
  );
  const sent = (requests: readonly Pick<Amendment, 'eventIndex' | 'differences'>[]): SentField[] =>
    requests.flatMap(({ eventIndex, differences }) =>
      differences.map((each) => ({ ...each, eventIndex, peer: peers.get(eventIndex) ?? '' })),
    );
  const first = trafficOf(stepAt(fixture, fault?.step))[fault?.ordinal ?? -1];
  const earlier = first ? [{ eventIndex: first.index, differences: fault?.differences ?? [] }] : [];
  const { masks } = rulesFor(fixture, setting);
  return findVariation([sent(one.amendments), sent(other.amendments)], sent(earlier), masks);
}

function noting(result: Result, advice: string): Result {
  return {
    ...result,
    detail: result.detail === undefined ? advice : `${result.detail.trimEnd()}\n${advice}`,
  };
}
