import { LearntValues } from '../../compare/learnt-values';
import { stepAt, type Fixture } from '../../model/fixture';
import type { Actual } from '../../model/run';
import { secretsOf } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import type { Replay, RunContext, StepsRun, Stopped } from '../replay';
import { collectOutputs, hideAgain } from './output-files';
import { withPreparedRun, type PreparedRun } from './prepare';
import { beginStep, programRunner, type Played, type PlayProgram, type StepRunner } from './steps';

/** Prepares a fresh scratch folder, has a runner play the steps there, and collects the rest. */
export function replaySteps(
  fixture: Fixture,
  setting: Setting,
  outer: RunContext,
  start: (prepared: PreparedRun) => StepRunner,
): Promise<Replay> {
  const secrets = { values: secretsOf(setting.project), live: false };
  const use = async (prepared: PreparedRun) => {
    const runner = start(prepared);
    try {
      return await playSteps(
        fixture.steps.length,
        prepared,
        runner,
        new LearntValues(prepared.rules),
        outer.signal,
      );
    } finally {
      await runner.close?.();
    }
  };
  const afterSetup = (stopped: Stopped, { traffic }: PreparedRun): Replay =>
    traffic?.fault && !outer.signal.aborted ? { kind: 'strayed', fault: traffic.fault } : stopped;
  return withPreparedRun(fixture, setting, secrets, outer, use, afterSetup);
}

/** For a driver that starts a program for each step. */
export function replayProgram(
  fixture: Fixture,
  setting: Setting,
  outer: RunContext,
  play: PlayProgram,
): Promise<Replay> {
  return replaySteps(fixture, setting, outer, (prepared) => programRunner(prepared, play));
}

/** Plays the first `count` steps. One that fails does not stop those after it, unless it made a call that was not recorded. */
export async function playSteps(
  count: number,
  prepared: PreparedRun,
  runner: StepRunner,
  values: LearntValues,
  cancelled: AbortSignal,
): Promise<Replay> {
  const { traffic, placeholders, work } = prepared;
  const steps: (() => Actual)[] = [];
  const times: number[] = [];
  const progress = (): StepsRun => ({ run: steps.map((actual) => actual()), times });
  let command: Played['command'] | undefined;

  for (let index = 0; index < count; index++) {
    const started = performance.now();
    const step = beginStep(index, prepared, values);
    const played = 'kind' in step ? step : await runner.play(step);
    times.push(Math.round(performance.now() - started));
    const fault = cancelled.aborted ? undefined : traffic?.fault;
    if (played.kind !== 'played')
      return { ...(fault ? { kind: 'strayed', fault } : played), progress: progress() };
    const written = collectOutputs({ ...prepared, fixture: stepAt(prepared.fixture, index) });
    if ('kind' in written) return { ...(fault ? { kind: 'strayed', fault } : written), progress: progress() };

    command ??= played.command;
    const conclusion = traffic?.conclusion();
    const isFinal = index === count - 1 || fault !== undefined || played.isLast;
    steps.push(() => {
      const { printed, ...seen } = played.seen();
      const output = { ...printed, ...(isFinal ? written : hideAgain(written, placeholders)) };
      return {
        ...seen,
        output,
        reportsRunError: false,
        ...(conclusion && { traffic: fault ?? conclusion() }),
      };
    });
    if (index < prepared.fixture.steps.length - 1)
      values.learn(stepAt(prepared.fixture, index), () => ({ ...played.seen().printed, ...written }));
    if (isFinal) break;
  }
  // The scratch folder is gone by the time that anyone reads its path.
  const shown = (text: string) => text.replaceAll(work, '${retake.work}');
  return {
    kind: 'ran',
    ...progress(),
    executable: shown(command?.executable ?? ''),
    leadingArgs: command?.leadingArgs?.map(shown),
  };
}
