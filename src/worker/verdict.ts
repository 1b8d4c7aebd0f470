import { isDeepStrictEqual } from 'node:util';
import { errorAt, startOf, type Problem } from '../base/source';
import { OutOfTime } from '../compare/budget';
import { findCopyDivergence } from '../drivers/harness-copy-shape';
import { explainHarnessFailure, hasNewReplayError } from '../compare/harness-errors';
import { compareReplays, judge } from '../compare/judge';
import { adviceWithoutMasks, masksForResult } from '../compare/mask-advice';
import {
  judgedResult,
  problemResult,
  skippedResult,
  unstableResult,
  type Evidence,
  type Result,
} from '../compare/result';
import { trafficDivergence } from '../compare/shape';
import { clockMaskFor } from '../compare/suggest-masks';
import { driverOf } from '../drivers/drivers';
import type { Replay } from '../drivers/replay';
import { recordedOutput } from '../model/channels';
import { recordedExit } from '../model/exit';
import type { Fixture } from '../model/fixture';
import type { Hunk } from '../model/hunks';
import { inputsDigest } from '../model/inputs';
import { spellMasks } from '../model/mask-schema';
import { CONFIG_NAME } from '../project/config';
import { settingKey, type Setting } from '../project/project';
import { placeOfMask, rulesFor } from '../project/rules';

/** Longer masks than this would bury the reason. */
const MAX_QUOTED = 400;

/** The result of one replay. A `changed` one still has to be confirmed. If `lean`, a pass has no evidence. */
export function resultOf(fixture: Fixture, replay: Replay, setting: Setting, lean = false): Result {
  switch (replay.kind) {
    case 'cancelled':
      return skippedResult(fixture.source.path);
    case 'errored':
      return problemResult(fixture.source.path, replay.problem);
    case 'strayed':
      return judgedResult(fixture, { divergence: trafficDivergence(fixture, replay.fault), hunks: [] });
    case 'rejected': {
      const divergence = explainHarnessFailure(fixture, replay.message);
      return { ...judgedResult(fixture, { divergence, hunks: [] }), executable: replay.executable };
    }
    case 'ran': {
      const { executable, leadingArgs } = replay;
      return {
        ...inTime(fixture, setting, () => judgeRun(fixture, replay, setting, lean)),
        executable,
        leadingArgs,
      };
    }
  }
}

/** Any other error is thrown on. */
export function slowPatternProblem(error: unknown, fixture: Fixture, setting: Setting): Problem {
  if (!(error instanceof OutOfTime)) throw error;
  const place = error.mask ? placeOfMask(fixture, setting, error.mask) : startOf(fixture.source.path);
  return errorAt(place, error.message);
}

function inTime(fixture: Fixture, setting: Setting, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    return problemResult(fixture.source.path, slowPatternProblem(error, fixture, setting));
  }
}

function judgeRun(
  fixture: Fixture,
  replay: Extract<Replay, { kind: 'ran' }>,
  setting: Setting,
  lean: boolean,
): Result {
  let { actual } = replay;
  let rules = rulesFor(fixture, setting);
  let { divergence, hunks } = judge(fixture, actual, rules);
  divergence = (replay.copy && findCopyDivergence(fixture, replay.copy)) ?? divergence;

  // A harness with a plain test has its own idea of equal text, and the verdict must agree with it both ways.
  if (!divergence && replay.plainTest?.passed && hunks.length > 0) {
    actual = { ...actual, output: recordedOutput(fixture), exit: recordedExit(fixture) };
    hunks = [];
  } else if (!divergence && replay.plainTest?.passed === false) {
    // The driver has already kept the recorded spelling of any timestamps that the harness takes as equal.
    rules = { ...rules, instants: false };
    hunks = judge(fixture, actual, rules).hunks;
    // An update mode may check less than the plain one does.
    const { message } = replay.plainTest;
    if (hunks.length === 0 || hasNewReplayError(fixture, message))
      divergence = explainHarnessFailure(fixture, message);
  }
  const result = { ...judgedResult(fixture, { divergence, hunks }), masks: rules.masks };
  if (lean && result.verdict === 'passed') return result;
  const evidence = { actual, rules, inputsDigest: inputsDigest(fixture), settingKey: settingKey(setting) };
  const takesMasks = result.verdict === 'changed' && setting.driver.can.takesAdditions;
  return { ...result, evidence, clockMask: takesMasks ? clockMaskFor(hunks, rules.masks) : undefined };
}

/** `changed` stands only if a second replay prints the same again. */
export function confirmChange(fixture: Fixture, first: Result, replay: Replay, setting: Setting): Result {
  // Of a harness's run, more is judged than what it printed.
  const isOwnRun = replay.kind === 'ran' && setting.driver.can.runsProgram;
  if (isOwnRun && isDeepStrictEqual(replay.actual, first.evidence?.actual)) return first;
  const second = resultOf(fixture, replay, setting);
  if (second.verdict !== 'changed' && second.verdict !== 'passed') return second;
  if (!first.evidence || !second.evidence) throw new Error('a replay that ran has no evidence');
  const evidence = { ...first.evidence, second: second.evidence.actual };
  return inTime(fixture, setting, () => {
    const differences = compareReplays(evidence.actual, evidence.second, evidence.rules);
    if (differences.length === 0) return first;
    const { executable, leadingArgs } = first;
    return {
      ...unstableResult(fixture, differences, remedyFor(fixture, evidence, differences, setting)),
      executable,
      leadingArgs,
      evidence,
    };
  });
}

function remedyFor(
  fixture: Fixture,
  evidence: Evidence,
  differences: readonly Hunk[],
  setting: Setting,
): string {
  const { remedyForVarying } = driverOf(setting);
  if (remedyForVarying !== undefined) return remedyForVarying;
  const masks = masksForResult(fixture, evidence);
  if (masks.length === 0) return adviceWithoutMasks(differences, evidence.rules.masks);
  const where = `in the fixture's metadata or in ${CONFIG_NAME}`;
  const spelt = spellMasks(masks);
  return spelt.length <= MAX_QUOTED
    ? `Add a mask ${where}: "masks": ${spelt}`
    : `Add a mask for what varies, under "masks" ${where}.`;
}
