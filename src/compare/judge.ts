import { excerpt } from '../base/display';
import { exactly } from '../base/lines';
import { fileChannel, pageChannel, recordedText, screenChannel, STREAMS } from '../model/channels';
import { placeOfExit, recordedExit } from '../model/exit';
import {
  firstStep,
  hasOneStep,
  shownStep,
  showsSteps,
  stepAt,
  type Fixture,
  type OneStep,
} from '../model/fixture';
import { applyHunks, findHunks, hunksByStep, type Hunk } from '../model/hunks';
import { recordedRun, type Actual } from '../model/run';
import { hideInCommand } from '../secrets/command';
import { inOrderOf } from './any-order';
import { matchingPattern, REPLAY_BUDGET_MS, withPatternBudget } from './budget';
import { withRecordedNames } from './file-names';
import { inLayoutOf } from './json-layout';
import { hasPreset, lineKey } from './masks';
import { withRecordedValues, type Texts } from './numbered';
import type { Rules } from './rules';
import { followRunError } from './run-error';
import { screenshotHunks } from './screenshots';
import { findDivergence, findMiscount, type Divergence } from './shape';
import { allowWindowsSpellings } from './windows-spellings';

/** One replay against its fixture. With no divergence and no hunks, it passed. */
export interface Judgement {
  /** By the index of the step, in their order. */
  divergences: Map<number, Divergence>;
  hunks: Hunk[];
}

type Texted = Pick<Actual, 'output' | 'exit'>;

export function judge(fixture: Fixture, replayed: readonly Actual[], rules: Rules): Judgement {
  return underRules(fixture, rules, () => {
    const [recorded, run] = [recordedRun(fixture), fitRun(fixture, replayed, rules)];
    const found = textHunks(recorded, run, rules);
    const byStep = hunksByStep(found);
    const divergences = new Map<number, Divergence>();
    const followers: Hunk[] = [];
    for (const [index, actual] of run.entries()) {
      const step = stepAt(fixture, index);
      const outcome =
        findDivergence(step, recorded[index] ?? actual, actual, rules) ??
        runErrorHunks(step, actual, byStep.get(index) ?? [], rules);
      if (!Array.isArray(outcome)) divergences.set(index, inStep(fixture, index, outcome));
      else followers.push(...outcome.map((hunk) => (hasOneStep(fixture) ? hunk : { ...hunk, step: index })));
    }
    const miscounted =
      divergences.size === 0 && run.length === recorded.length && findMiscount(fixture, run, rules);
    if (miscounted) divergences.set(run.length - 1, miscounted);
    return { divergences, hunks: found.concat(followers) };
  });
}

/** The first, which is the cause of any others. */
export function divergenceIn({ divergences: [first] }: Judgement): Divergence | undefined {
  return first?.[1];
}

/** With several steps, it names the one that it is about. */
export function inStep(fixture: Fixture, index: number, divergence: Divergence): Divergence {
  if (!showsSteps(fixture)) return divergence;
  const step = firstStep(stepAt(fixture, index));
  const words = step.script === undefined ? hideInCommand(step.args) : [];
  const script = step.script && hideInCommand([step.script]).join('');
  const heading = `In step ${index + 1}: $ ${excerpt(shownStep({ args: words, script }))}`;
  return {
    ...divergence,
    detail: divergence.detail === undefined ? heading : `${heading}\n${divergence.detail}`,
  };
}

/** A process reports no error. Its `run_error` follows stderr as a bless would leave it, so that the two stay in step under masks. */
function runErrorHunks(
  step: OneStep,
  actual: Actual,
  hunks: readonly Hunk[],
  rules: Rules,
): Hunk[] | Divergence {
  const { runError } = recordedExit(step);
  if (actual.reportsRunError || runError === undefined) return [];
  const recorded = recordedText(step, 'stderr');
  const stderr = applyHunks('stderr', recorded, hunks);
  const followed = followRunError(runError, recorded, stderr, lineKey(rules.masks, rules.instants));
  if ('runError' in followed) return findHunks('run_error', runError, followed.runError, exactly);
  const lost = followed.lostPrefix === '' ? 'its error' : `an error after "${excerpt(followed.lostPrefix)}"`;
  return { reason: `still fails, but no longer prints ${lost}`, place: placeOfExit(step) };
}

/** How the text of a second replay differs from that of the first. What a pattern of the fixture matches may vary. */
export function compareReplays(
  fixture: Fixture,
  first: readonly Actual[],
  second: readonly Actual[],
  rules: Rules,
): Hunk[] {
  return underRules(fixture, rules, () =>
    textHunks(fitRun(fixture, first, rules), fitRun(fixture, second, rules), rules),
  );
}

/** How the text of one run differs from that of another, with no fixture. Any patterns are text like any other. */
export function compareTexts(first: readonly Actual[], second: readonly Actual[], rules: Rules): Hunk[] {
  return underRules({}, rules, () => textHunks(first, second, rules));
}

/** A run in the terms of its fixture, which differs from the run itself only for a transcript. */
export function fitRun(fixture: Fixture, run: readonly Actual[], rules: Rules): readonly Actual[] {
  const { transcript } = fixture;
  if (!transcript) return run;
  const key = lineKey(rules.masks, rules.instants);
  return underRules(fixture, rules, () =>
    run.map((actual, index) => {
      const step = stepAt(fixture, index);
      const stdout = inOrderOf(recordedText(step, 'stdout'), actual.output.stdout, rules.masks, key);
      const fit = () => transcript.fit(step, { ...actual, output: { ...actual.output, stdout } }, key);
      return transcript.mayRunLong ? matchingPattern(undefined, fit) : fit();
    }),
  );
}

function textHunks(expected: readonly Texted[], run: readonly Texted[], rules: Rules): Hunk[] {
  const texts = run.flatMap((actual, step) => {
    const own = textsToCompare(expected[step] ?? actual, actual, rules);
    return expected.length > 1 ? own.map((each) => ({ ...each, step })) : own;
  });
  const ofTexts = withRecordedValues(texts, rules.masks).flatMap(({ channel, before, after, key, step }) => {
    const hunks = findHunks(channel, before, after, key);
    return step === undefined ? hunks : hunks.map((hunk) => ({ ...hunk, step }));
  });
  // A flow has one step.
  return ofTexts.concat(screenshotHunks(expected[0]?.output.screenshots, run[0]?.output.screenshots));
}

/** The new text is spelt as the old where that changes no meaning, so that a hunk holds what a bless must write. */
export function textsToCompare(expected: Texted, actual: Texted, rules: Rules): Texts[] {
  const { masks } = rules;
  const [streamKey, key] = [lineKey(masks, rules.instants), lineKey(masks, false)];
  const texts: Texts[] = STREAMS.map((channel) => ({
    channel,
    before: expected.output[channel],
    after: actual.output[channel],
    key: streamKey,
  }));
  const { files } = withRecordedNames(expected.output, actual.output, masks);
  for (const [path, before] of expected.output.files)
    texts.push({ channel: fileChannel(path), before, after: files.get(path) ?? before, key });
  for (const [index, before] of (expected.output.screens ?? []).entries())
    texts.push({
      channel: screenChannel(index),
      before,
      after: actual.output.screens?.[index] ?? before,
      key,
    });
  for (const [index, before] of (expected.output.pages ?? []).entries())
    texts.push({ channel: pageChannel(index), before, after: actual.output.pages?.[index] ?? before, key });
  const [before, after] = [expected.exit.runError, actual.exit.runError];
  if (before !== undefined && after !== undefined) texts.push({ channel: 'run_error', before, after, key });

  for (const text of texts) {
    if (rules.onWindows) allowWindowsSpellings(text);
    if (hasPreset(masks, 'json')) text.after = inLayoutOf(text.before, text.after);
    text.after = inOrderOf(text.before, text.after, masks, text.key);
  }
  return texts;
}

export function underRules<T>(
  { transcript }: Pick<Fixture, 'transcript'>,
  { masks, divergeOn, expect }: Rules,
  work: () => T,
): T {
  const ownMasks = masks.filter(({ pattern }) => pattern !== undefined);
  const hasPatterns = [ownMasks, divergeOn, expect.absent, expect.once].some((patterns) => patterns?.length);
  return hasPatterns || transcript?.mayRunLong ? withPatternBudget(REPLAY_BUDGET_MS, work) : work();
}
