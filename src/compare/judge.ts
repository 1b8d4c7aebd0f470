import { excerpt } from '../base/display';
import { exactly } from '../base/lines';
import { fileChannel, recordedOutput, screenChannel, STREAMS, type Output } from '../model/channels';
import { placeOfExit, recordedExit, type Exit } from '../model/exit';
import type { Fixture } from '../model/fixture';
import { applyHunks, findHunks, type Hunk } from '../model/hunks';
import type { Actual } from '../model/run';
import { REPLAY_BUDGET_MS, withPatternBudget } from './budget';
import { withRecordedNames } from './file-names';
import { inLayoutOf } from './json-layout';
import { hasPreset, lineKey } from './masks';
import { withRecordedValues, type Texts } from './numbered';
import type { Rules } from './rules';
import { followRunError } from './run-error';
import { findDivergence, type Divergence } from './shape';

/** One replay against its fixture. With no divergence and no hunks, it passed. */
export interface Judgement {
  divergence: Divergence | undefined;
  hunks: Hunk[];
}

export function judge(fixture: Fixture, actual: Actual, rules: Rules): Judgement {
  return underRules(rules, () => {
    const recorded = recordedOutput(fixture);
    const exit = recordedExit(fixture);
    const hunks = textHunks({ output: recorded, exit }, actual, rules);
    const divergence = findDivergence(fixture, recorded, actual, rules);
    if (divergence || actual.reportsRunError || exit.runError === undefined) return { divergence, hunks };

    // It follows stderr as a bless would leave it, so that the two stay in step under masks.
    const stderr = applyHunks('stderr', recorded.stderr, hunks);
    const followed = followRunError(
      exit.runError,
      recorded.stderr,
      stderr,
      lineKey(rules.masks, rules.instants),
    );
    if ('runError' in followed) {
      return {
        divergence,
        hunks: hunks.concat(findHunks('run_error', exit.runError, followed.runError, exactly)),
      };
    }
    const lost =
      followed.lostPrefix === '' ? 'its error' : `an error after "${excerpt(followed.lostPrefix)}"`;
    return {
      divergence: { reason: `still fails, but no longer prints ${lost}`, place: placeOfExit(fixture) },
      hunks,
    };
  });
}

/** How the text of a second replay differs from that of the first. */
export function compareReplays(first: Actual, second: Actual, rules: Rules): Hunk[] {
  return underRules(rules, () => textHunks(first, second, rules));
}

function textHunks(expected: { output: Output; exit: Exit }, actual: Actual, rules: Rules): Hunk[] {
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
  const [before, after] = [expected.exit.runError, actual.exit.runError];
  if (before !== undefined && after !== undefined) texts.push({ channel: 'run_error', before, after, key });

  // The new text is first spelt as the old where that changes no meaning, so a hunk holds what a bless must write.
  if (hasPreset(masks, 'json')) for (const text of texts) text.after = inLayoutOf(text.before, text.after);
  return withRecordedValues(texts, masks).flatMap((text) =>
    findHunks(text.channel, text.before, text.after, text.key),
  );
}

function underRules<T>({ masks, divergeOn, expect }: Rules, work: () => T): T {
  const ownMasks = masks.filter(({ pattern }) => pattern !== undefined);
  const hasPatterns = [ownMasks, divergeOn, expect.absent, expect.once].some((patterns) => patterns?.length);
  return hasPatterns ? withPatternBudget(REPLAY_BUDGET_MS, work) : work();
}
