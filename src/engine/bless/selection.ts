import { exactly } from '../../base/lines';
import { changesOf, originalsOf } from '../../compare/groups';
import { fitRun, judge } from '../../compare/judge';
import { locateHunks } from '../../compare/locate';
import type { Rules } from '../../compare/rules';
import { followRunError } from '../../compare/run-error';
import { withBlessedScreenshots } from '../../compare/screenshots';
import { mapOutput, recordedOutput } from '../../model/channels';
import { recordedExit } from '../../model/exit';
import { stepAt, type Fixture, type OneStep } from '../../model/fixture';
import { applyHunks, hunksByStep, type Hunk } from '../../model/hunks';
import type { Actual } from '../../model/run';

/** Part of what changed: the hunks of some groups, or the one hunk of them that is at `only`. */
export interface Selection {
  groups: readonly string[];
  only?: Pick<Hunk, 'step' | 'channel' | 'line'>;
}

/**
 * The run as it would have been with only the selected hunks. Blessing that goes through every check
 * of a whole bless, and leaves the other hunks pending.
 */
export function selectFrom(
  fixture: Fixture,
  run: readonly Actual[],
  rules: Rules,
  { groups, only }: Selection,
): readonly Actual[] {
  const { divergences, hunks } = judge(fixture, run, rules);
  if (divergences.size > 0) return run;
  // Groups are made of hunks as they are shown.
  const shown = locateHunks(fixture, hunks);
  const changes = changesOf({ hunks: shown, masks: rules.masks });

  const wanted = new Set(
    [...changes].filter(([, { id }]) => groups.includes(id)).map(([hunk]) => keyOf(hunk)),
  );
  const isSelected = (hunk: Hunk) => wanted.has(keyOf(hunk)) && (!only || keyOf(only) === keyOf(hunk));
  if (hunks.filter(isSelected).length === changes.size) return run;
  const [all, located] = [hunksByStep(hunks), hunksByStep(shown)];
  return fitRun(fixture, run, rules).map((actual, index) =>
    selectInStep(stepAt(fixture, index), actual, all.get(index) ?? [], located.get(index) ?? [], isSelected),
  );
}

function selectInStep(
  fixture: OneStep,
  actual: Actual,
  hunks: readonly Hunk[],
  shown: readonly Hunk[],
  isSelected: (hunk: Hunk) => boolean,
): Actual {
  const selected = hunks.filter(isSelected);

  const recorded = recordedOutput(fixture);
  const output = mapOutput(recorded, (channel, text) => applyHunks(channel, text, selected));
  output.screenshots &&= withBlessedScreenshots(output.screenshots, selected);
  const { runError } = recordedExit(fixture);
  if (!actual.reportsRunError || runError === undefined) return { ...actual, output };

  const whole = actual.exit.runError ?? runError;
  const originals = new Map(shown.map((hunk) => [keyOf(hunk), originalsOf(hunk, shown)]));
  const isSplit = [...originals.values()].some((each) => each.some(isSelected) && !each.every(isSelected));
  const taken = hunks.filter((hunk) => isSelected(hunk) || originals.get(keyOf(hunk))?.some(isSelected));
  const next = isSplit
    ? partOfError(runError, whole, recorded.stderr, output.stderr)
    : applyHunks('run_error', runError, taken);
  return { ...actual, output, exit: { ...actual.exit, runError: next } };
}

/** Where only some of the hunks that spell an error are taken, the harness's word for it does not fit stderr. */
function partOfError(before: string, after: string, recorded: string, stderr: string): string {
  if (stderr.endsWith(`${after}\n`)) return after;
  const followed = followRunError(before, recorded, stderr, exactly);
  return 'runError' in followed ? followed.runError : before;
}

function keyOf({ step = 0, channel, line }: Pick<Hunk, 'step' | 'channel' | 'line'>): string {
  return `${step} ${line} ${channel}`;
}
