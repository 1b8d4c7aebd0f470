import type { Actual } from '../compare/actual';
import { changesOf } from '../compare/groups';
import { applyHunks } from '../compare/hunks';
import type { Hunk } from '../compare/hunks';
import { judge } from '../compare/judge';
import { locateHunks } from '../compare/locate';
import { exactly } from '../compare/masks';
import type { Rules } from '../compare/rules';
import { followRunError } from '../compare/run-error';
import { fileChannel, recordedOutput } from '../session/channels';
import { recordedExit } from '../session/exit';
import type { Fixture } from '../session/fixture';

/** Part of what changed: the hunks of some groups, or the one hunk of them that is at `only`. */
export interface Selection {
  groups: readonly string[];
  only?: Pick<Hunk, 'channel' | 'line'>;
}

/**
 * The run as it would have been with only the selected hunks. Blessing that goes through every check
 * of a whole bless, and leaves the other hunks pending.
 */
export function selectFrom(
  fixture: Fixture,
  actual: Actual,
  rules: Rules,
  { groups, only }: Selection,
): Actual {
  const { divergence, hunks } = judge(fixture, actual, rules);
  if (divergence) return actual;
  // Groups are made of hunks as they are shown.
  const changes = changesOf({ hunks: locateHunks(fixture, hunks), masks: rules.masks });
  const keyOf = ({ channel, line }: Pick<Hunk, 'channel' | 'line'>) => `${line} ${channel}`;
  const wanted = new Set(
    [...changes].filter(([, { id }]) => groups.includes(id)).map(([hunk]) => keyOf(hunk)),
  );
  const isSelected = (hunk: Hunk) => wanted.has(keyOf(hunk)) && (!only || keyOf(only) === keyOf(hunk));
  const selected = hunks.filter(isSelected);
  if (selected.length === changes.size) return actual;

  const recorded = recordedOutput(fixture);
  const output = {
    stdout: applyHunks('stdout', recorded.stdout, selected),
    stderr: applyHunks('stderr', recorded.stderr, selected),
    files: new Map(
      Array.from(recorded.files, ([path, text]) => [path, applyHunks(fileChannel(path), text, selected)]),
    ),
  };
  const { runError } = recordedExit(fixture);
  if (!actual.reportsRunError || runError === undefined) return { ...actual, output };

  const ofStderr = hunks.filter(({ channel }) => channel === 'stderr');
  const followed = followRunError(runError, recorded.stderr, output.stderr, exactly);
  let next = applyHunks('run_error', runError, selected);
  if (ofStderr.length > 0 && ofStderr.every(isSelected)) next = actual.exit.runError ?? runError;
  else if (ofStderr.length > 0 && 'runError' in followed) next = followed.runError;
  return { ...actual, output, exit: { ...actual.exit, runError: next } };
}
