import { warningAt } from '../../base/source';
import { judge } from '../../compare/judge';
import { LearntValues } from '../../compare/learnt-values';
import { textsIn } from '../../model/channels';
import { firstStep, hasOneStep, placeOfCommand, stepAt } from '../../model/fixture';
import type { Actual } from '../../model/run';
import { placeholdersFor } from '../../project/placeholders';
import { printLiveRun, type LiveStep } from '../../record/live-run';
import { refreshedFiles } from '../../record/originals';
import { describeParts } from '../../secrets/listing';
import type { Recorded, Recording } from '../driver';
import { errored, type RunContext, type Stopped } from '../replay';
import { watchForLeftOut } from './left-out';
import { collectOutputs, hideAgain } from './output-files';
import { withPreparedRun, type PreparedRun } from './prepare';
import { playSteps } from './replay';
import { beginStep, liveProgramRunner, type LiveRunner, type PlayProgram, type RecordProgram } from './steps';

/** For a driver that starts a program for each step. */
export function recordProgram(
  recording: Recording,
  outer: RunContext,
  play: PlayProgram,
  record: RecordProgram,
): Promise<Recorded> {
  return recordSteps(recording, outer, (prepared) => liveProgramRunner(prepared, play, record));
}

/** Prepares as for a replay, but with real secrets and upstreams, and has a runner record the steps. */
export function recordSteps(
  recording: Recording,
  outer: RunContext,
  start: (prepared: PreparedRun) => LiveRunner,
): Promise<Recorded> {
  const { fixture: given, setting, secrets, userLink, from = 0 } = recording;
  const { project } = setting;
  const warn = (message: string) => outer.warn?.(warningAt(placeOfCommand(given), message));
  const site = { project, placeholders: placeholdersFor(project, undefined, secrets) };
  const files = userLink.again ? refreshedFiles(given, site, warn) : given.metadata.files;
  const fixture = { ...given, metadata: { ...given.metadata, files } };
  return withPreparedRun(fixture, setting, { ...secrets, from }, outer, async (prepared) => {
    const runner = start(prepared);
    try {
      const values = new LearntValues(prepared.rules);
      const earlier =
        from > 0 ? await replayEarlierSteps(from, prepared, runner, values, outer.signal, warn) : [];
      return 'kind' in earlier
        ? earlier
        : await recordRest(recording, earlier, prepared, runner, values, warn);
    } finally {
      await runner.close?.();
    }
  });
}

/** A new step is not run unless those before it have left the state that they should. */
async function replayEarlierSteps(
  count: number,
  prepared: PreparedRun,
  runner: LiveRunner,
  values: LearntValues,
  cancelled: AbortSignal,
  warn: (message: string) => void,
): Promise<readonly Actual[] | Stopped> {
  const { fixture, rules } = prepared;
  const replay = await playSteps(count, prepared, runner, values, cancelled);
  const refuse = (step: number, reason: string) =>
    errored(
      placeOfCommand(stepAt(fixture, step)),
      `step ${step + 1} has diverged: ${reason}. Fix the program, or first record the fixture again.`,
    );
  if (replay.kind === 'strayed') return refuse(replay.progress?.run.length ?? 0, replay.fault.reason);
  if (replay.kind === 'rejected') return errored(placeOfCommand(fixture), replay.message);
  if (replay.kind !== 'ran') return replay;
  const {
    divergences: [first],
    hunks,
  } = judge(fixture, replay.run, rules);
  if (first) return refuse(first[0], first[1].reason);
  if (hunks[0])
    warn(
      `The text of step ${(hunks[0].step ?? 0) + 1} is not as recorded. That was left as it is, for "retake run" to show.`,
    );
  return replay.run;
}

async function recordRest(
  { args, userLink }: Recording,
  earlier: readonly Actual[],
  prepared: PreparedRun,
  runner: LiveRunner,
  values: LearntValues,
  warn: (message: string) => void,
): Promise<Recorded> {
  const { fixture, placeholders } = prepared;
  const findLeftOut = fixture.transcript ? undefined : watchForLeftOut(prepared);
  const steps: LiveStep[] = [];
  for (let index = earlier.length; index < fixture.steps.length; index++) {
    const [recorded, step] = [stepAt(fixture, index), beginStep(index, prepared, values)];
    if ('kind' in step) return step;
    const run = await runner.record(
      hasOneStep(fixture) ? { ...step, steps: [{ ...firstStep(step), args }] } : step,
      userLink,
    );
    if (run.kind !== 'ran') return run;
    const written = collectOutputs({ ...prepared, fixture: recorded });
    if ('kind' in written) return written;
    steps.push({ fixture: recorded, run, written });
    if (index < fixture.steps.length - 1)
      values.learn(recorded, () => ({ ...run.eventLog.printed(placeholders), ...written }));
    else {
      const leftOut = findLeftOut?.(written);
      if (leftOut !== undefined) warn(leftOut);
    }
  }
  for (const step of steps.slice(0, -1)) step.written = hideAgain(step.written, placeholders);
  const newRun = printLiveRun(prepared, steps, {
    earlier,
    isNew: !userLink.again,
    asRecorded: (event) => values.asRecorded(event),
  });
  if (typeof newRun === 'string') return errored(placeOfCommand(fixture), `the fixture ${newRun}.`);
  const outputs = steps.flatMap(({ run, written }) => [
    ...textsIn({ ...run.eventLog.printed(placeholders), ...written }),
    ...written.files.keys(),
  ]);
  for (const message of describeParts(outputs, placeholders.redactor)) warn(message);
  return { kind: 'recorded', newRun };
}
