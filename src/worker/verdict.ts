import { isDeepStrictEqual } from 'node:util';
import { excerpt } from '../base/display';
import { errorAt, placeOf, startOf, type Problem } from '../base/source';
import { OutOfTime } from '../compare/budget';
import { explainHarnessFailure, hasNewReplayError } from '../compare/harness-errors';
import { compareReplays, divergenceIn, inStep, judge, type Judgement } from '../compare/judge';
import { adviceWithoutMasks, masksForResult } from '../compare/mask-advice';
import {
  judgedResult,
  erroredResult,
  problemResult,
  skippedResult,
  unstableResult,
  type Evidence,
  type Result,
} from '../compare/result';
import type { Rules } from '../compare/rules';
import { trafficDivergence } from '../compare/shape';
import { stepResults } from '../compare/step-results';
import { clockMaskFor } from '../compare/suggest-masks';
import { isOnlyToday, isToday } from '../compare/today';
import { driverOf } from '../drivers/drivers';
import { findCopyDivergence } from '../drivers/harness-copy-shape';
import type { Replay, StepsRun } from '../drivers/replay';
import { recordedOutput } from '../model/channels';
import { spellInstant } from '../model/clock';
import { recordedExit } from '../model/exit';
import { onlyStep, showsSteps, stepAt, type Fixture, type OneStep } from '../model/fixture';
import { hunksByStep, type Hunk } from '../model/hunks';
import { inputsDigest } from '../model/inputs';
import { spellMasks } from '../model/mask-schema';
import type { Actual } from '../model/run';
import { clockOf, PASS_THE_TIME } from '../project/clock';
import { settingKey, type Setting } from '../project/project';
import { describeMaskPlaces, placeOfMask, rulesFor } from '../project/rules';
import { findWildcards } from '../record/wildcards';

/** Longer masks than this would bury the reason. */
const MAX_QUOTED = 400;

/** The result of one replay. A `changed` one still has to be confirmed. If `lean`, a pass has no evidence. */
export function resultOf(fixture: Fixture, replay: Replay, setting: Setting, lean = false): Result {
  switch (replay.kind) {
    case 'cancelled':
      return skippedResult(fixture.source.path);
    case 'skipped':
      return skippedResult(fixture.source.path, replay.reason);
    case 'errored':
      return stoppedResult(
        fixture,
        problemResult(fixture.source.path, replay.problem),
        replay.progress,
        setting,
      );
    case 'strayed': {
      const index = replay.progress?.run.length ?? 0;
      const divergences = new Map([
        [index, inStep(fixture, index, trafficDivergence(stepAt(fixture, index), replay.fault))],
      ]);
      return stoppedResult(
        fixture,
        judgedResult(fixture, { divergences, hunks: [] }),
        replay.progress,
        setting,
        divergences,
      );
    }
    case 'rejected': {
      const divergences = new Map([[0, explainHarnessFailure(onlyStep(fixture), replay.message)]]);
      return { ...judgedResult(fixture, { divergences, hunks: [] }), executable: replay.executable };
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

/** `result`, with a verdict for each step that ran before the one that stopped the replay. */
function stoppedResult(
  fixture: Fixture,
  result: Result,
  progress: StepsRun | undefined,
  setting: Setting,
  last: Judgement['divergences'] = new Map(),
): Result {
  if (!progress || !showsSteps(fixture)) return result;
  return inTime(fixture, setting, () => {
    const earlier = judge(fixture, progress.run, rulesFor(fixture, setting));
    const judgement = { ...earlier, divergences: new Map([...earlier.divergences, ...last]) };
    // An earlier step that diverged is the likely cause of a stray call.
    const whole = last.size > 0 ? judgedResult(fixture, judgement) : result;
    return { ...whole, steps: stepResults(fixture, whole, judgement, progress.times) };
  });
}

/** Any other error is thrown on. */
export function slowPatternProblem(error: unknown, fixture: Fixture, setting: Setting): Problem {
  if (!(error instanceof OutOfTime)) throw error;
  const pattern = fixture.transcript?.interruptedPattern?.();
  if (pattern) return errorAt(placeOf(fixture.source, pattern), error.aboutPattern());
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
  const plain = { actual: replay.run, rules: rulesFor(fixture, setting) };
  const { actual, rules, judgement } =
    (replay.copy ?? replay.plainTest)
      ? judgeUnderHarness(onlyStep(fixture), replay, plain.rules)
      : { ...plain, judgement: judge(fixture, plain.actual, plain.rules) };
  const { hunks } = judgement;
  const result = { ...judgedResult(fixture, judgement), masks: rules.masks };
  if (showsSteps(fixture)) result.steps = stepResults(fixture, result, judgement, replay.times ?? []);
  if (result.verdict === 'errored') return result;
  if (lean && result.verdict === 'passed') return result;
  const evidence = { actual, rules, inputsDigest: inputsDigest(fixture), settingKey: settingKey(setting) };
  const takesMasks = result.verdict === 'changed' && setting.driver.can.takesAdditions;
  const judged = {
    ...result,
    evidence,
    clockMask: takesMasks ? clockMaskFor(hunks, rules.masks) : undefined,
  };
  return takesMasks && setting.driver.can.runsProgram && isOnlyToday(hunks, rules.masks)
    ? withDateExplained(fixture, judged, setting)
    : judged;
}

/** A bless of today's date would last for a day. Under a set clock, that date shows that the program did not get it. */
function withDateExplained(fixture: Fixture, result: Result, { project }: Setting): Result {
  const clock = clockOf(fixture, project);
  if (!clock) return { ...result, wantsClock: true };
  if (isToday(clock.startUnix * 1000)) return result;
  const reason = `the program printed today's date, so it did not get the fixture's clock, ${spellInstant(clock.startUnix) ?? ''}. "retake doctor" checks this machine. A Go or static program never gets it, nor one that is started with an empty environment. ${PASS_THE_TIME}`;
  const steps = result.steps?.map((step) =>
    step.verdict === 'changed' ? { ...step, verdict: 'errored' as const } : step,
  );
  return { ...erroredResult(result.path, reason, result.place), steps };
}

function judgeUnderHarness(
  fixture: OneStep,
  { run, copy, plainTest }: Extract<Replay, { kind: 'ran' }>,
  given: Rules,
): { actual: Actual[]; rules: Rules; judgement: Judgement } {
  let [actual, rules] = [run, given];
  const first = judge(fixture, actual, rules);
  let { hunks } = first;
  let divergence = (copy && findCopyDivergence(fixture, copy)) ?? divergenceIn(first);
  // A harness with a plain test has its own idea of equal text, and the verdict must agree with it both ways.
  if (!divergence && plainTest?.passed && hunks.length > 0) {
    actual = run.map((each) => ({ ...each, output: recordedOutput(fixture), exit: recordedExit(fixture) }));
    hunks = [];
  } else if (!divergence && plainTest?.passed === false) {
    // The driver has already kept the recorded spelling of any timestamps that the harness takes as equal.
    rules = { ...rules, instants: false };
    hunks = judge(fixture, actual, rules).hunks;
    // An update mode may check less than the plain one does.
    if (hunks.length === 0 || hasNewReplayError(fixture, plainTest.message))
      divergence = explainHarnessFailure(fixture, plainTest.message);
  }
  return { actual, rules, judgement: { divergences: new Map(divergence ? [[0, divergence]] : []), hunks } };
}

/** `changed` stands only if a second replay prints the same again. */
export function confirmChange(fixture: Fixture, first: Result, replay: Replay, setting: Setting): Result {
  // Of a harness's run, more is judged than what it printed.
  const isOwnRun = replay.kind === 'ran' && setting.driver.can.runsProgram;
  if (isOwnRun && isDeepStrictEqual(replay.run, first.evidence?.actual)) return first;
  const second = resultOf(fixture, replay, setting);
  if (second.verdict !== 'changed' && second.verdict !== 'passed') return second;
  if (!first.evidence || !second.evidence) throw new Error('a replay that ran has no evidence');
  const evidence = { ...first.evidence, second: second.evidence.actual };
  return inTime(fixture, setting, () => {
    const differences = compareReplays(fixture, evidence.actual, evidence.second, evidence.rules);
    if (differences.length === 0) return first;
    const { executable, leadingArgs } = first;
    const varying = hunksByStep(differences);
    const steps = first.steps?.map((step, index) =>
      varying.has(index) ? { ...step, verdict: 'unstable' as const } : step,
    );
    return {
      ...unstableResult(fixture, differences, remedyFor(fixture, evidence, differences, setting)),
      executable,
      leadingArgs,
      steps,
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
  const [wildcard] = findWildcards(fixture, evidence)?.lines ?? [];
  if (wildcard !== undefined)
    return `Put a wildcard in the place of what varies, as in: ${excerpt(wildcard)}`;
  const masks = masksForResult(fixture, evidence);
  if (masks.length === 0) return adviceWithoutMasks(differences, evidence.rules.masks);
  const where = describeMaskPlaces(fixture);
  const spelt = spellMasks(masks);
  return spelt.length <= MAX_QUOTED
    ? `Add a mask ${where}: "masks": ${spelt}`
    : `Add a mask for what varies, under "masks" ${where}.`;
}
