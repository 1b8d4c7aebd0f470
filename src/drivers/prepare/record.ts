import { warningAt } from '../../base/source';
import { firstStep, placeOfCommand } from '../../model/fixture';
import { placeholdersFor } from '../../project/placeholders';
import { printLiveRun, type LiveRun } from '../../record/live-run';
import { refreshedFiles } from '../../record/originals';
import type { Notice, UserLink } from '../../record/user-link';
import { describeParts } from '../../secrets/listing';
import type { Recorded, Recording } from '../driver';
import { errored, type RunContext, type StepRun, type Stopped } from '../replay';
import { findLostLauncher } from './launchers';
import { watchForLeftOut } from './left-out';
import { collectOutputs } from './output-files';
import { resolveStep, withPreparedRun } from './prepare';

const TAIL_LENGTH = 8192;

/** How a driver starts a step for a recording. */
type StartLive = (run: StepRun, userLink: UserLink) => Promise<LiveRun | Stopped>;

/** Prepares as for a replay, but with real secrets and upstreams, and has `start` run the step. */
export function recordProgram(
  { fixture: given, args, setting, secrets, userLink }: Recording,
  outer: RunContext,
  start: StartLive,
): Promise<Recorded> {
  const { project } = setting;
  const warn = (message: string) => outer.warn?.(warningAt(placeOfCommand(given), message));
  const site = { project, placeholders: placeholdersFor(project, undefined, secrets) };
  const files = userLink.again ? refreshedFiles(given, site, warn) : given.metadata.files;
  const fixture = { ...given, metadata: { ...given.metadata, files } };
  return withPreparedRun(fixture, setting, secrets, outer, async (prepared): Promise<Recorded> => {
    const stepRun = resolveStep(firstStep(fixture), prepared, args);
    if ('kind' in stepRun) return stepRun;
    const findLeftOut = watchForLeftOut(prepared);
    const run = await runLive(start, stepRun, userLink);
    if (run.kind !== 'ran') return run;
    const written = collectOutputs(prepared);
    if ('kind' in written) return written;
    const leftOut = findLeftOut(written);
    if (leftOut !== undefined) warn(leftOut);
    const newRun = printLiveRun(stepRun, run, written);
    for (const message of describeParts(newRun, prepared.placeholders.redactor)) warn(message);
    return { kind: 'recorded', newRun };
  });
}

/** A run in which only the program's launcher ran is an error. */
export async function runLive(
  start: StartLive,
  stepRun: StepRun,
  userLink: UserLink,
): Promise<LiveRun | Stopped> {
  let tail = '';
  const notify = (notice: Notice) => {
    if (notice.kind === 'printed') tail = (tail + notice.text).slice(-TAIL_LENGTH);
    userLink.notify(notice);
  };
  const run = await start(stepRun, { ...userLink, notify });
  const lost =
    run.kind === 'ran' ? await findLostLauncher(stepRun.command, tail, stepRun.project) : undefined;
  return lost === undefined ? run : errored(placeOfCommand(stepRun.fixture), lost);
}
