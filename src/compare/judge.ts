import { createContext, Script } from 'node:vm';
import { fileChannel, recordedOutput, STREAMS } from '../session/channels';
import type { Output } from '../session/channels';
import { excerpt } from '../session/display';
import { placeOfExit, recordedExit } from '../session/exit';
import type { Exit } from '../session/exit';
import type { Fixture } from '../session/fixture';
import type { Actual } from './actual';
import { applyHunks, findHunks } from './hunks';
import type { Hunk } from './hunks';
import { exactly, lineKey } from './masks';
import type { Rules } from './rules';
import { followRunError } from './run-error';
import { findDivergence } from './shape';
import type { Divergence } from './shape';

/** One replay against its fixture. With no divergence and no hunks, it passed. */
export interface Judgement {
  divergence: Divergence | undefined;
  hunks: Hunk[];
}

const PATTERN_BUDGET_MS = 10_000;

export function judge(fixture: Fixture, actual: Actual, rules: Rules): Judgement {
  return withPatternBudget(rules, () => {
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
  return withPatternBudget(rules, () => textHunks(first, second, rules));
}

function textHunks(expected: { output: Output; exit: Exit }, actual: Actual, rules: Rules): Hunk[] {
  const streamKey = lineKey(rules.masks, rules.instants);
  const key = lineKey(rules.masks, false);
  const [before, after] = [expected.exit.runError, actual.exit.runError];
  return [
    ...STREAMS.map((stream) => findHunks(stream, expected.output[stream], actual.output[stream], streamKey)),
    ...Array.from(expected.output.files, ([path, text]) =>
      findHunks(fileChannel(path), text, actual.output.files.get(path) ?? text, key),
    ),
    before !== undefined && after !== undefined ? findHunks('run_error', before, after, key) : [],
  ].flat();
}

let guard: { script: Script; context: { work?: () => unknown } } | undefined;

/** A user's pattern can backtrack without end, and only the `vm` module can interrupt that. */
function withPatternBudget<T>(rules: Rules, work: () => T): T {
  const { masks, divergeOn, expect } = rules;
  if (![masks, divergeOn, expect.absent, expect.once].some((patterns) => patterns?.length)) return work();
  guard ??= { script: new Script('work()'), context: createContext({}) };
  guard.context.work = work;
  try {
    return guard.script.runInContext(guard.context, { timeout: PATTERN_BUDGET_MS }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Error(
      `matching took over ${PATTERN_BUDGET_MS / 1000} s. Simplify the patterns in "masks", "expect" and "divergeOn": nested repeats such as (a+)+ can run without end.`,
    );
  } finally {
    guard.context.work = undefined;
  }
}
