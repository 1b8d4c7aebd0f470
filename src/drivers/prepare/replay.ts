import type { Output, Written } from '../../model/channels';
import { firstStep, type Fixture, type Step } from '../../model/fixture';
import type { Actual } from '../../model/run';
import { secretsOf } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import type { Replay, RunContext, StepRun, Stopped } from '../replay';
import { collectOutputs } from './output-files';
import { resolveStep, withPreparedRun, type PreparedRun } from './prepare';

/** What a driver saw of a step, less the files and traffic. */
export type Played = {
  kind: 'played';
  actual: Omit<Actual, 'output' | 'reportsRunError'>;
  printed: Omit<Output, keyof Written>;
};

/** Prepares a fresh scratch folder, has `play` run the step there and drain its traffic, and collects the rest. */
export function replayProgram(
  fixture: Fixture,
  setting: Setting,
  outer: RunContext,
  play: (run: StepRun) => Promise<Played | Stopped>,
): Promise<Replay> {
  const replayStep = async (step: Step, prepared: PreparedRun): Promise<Replay> => {
    const run = resolveStep(step, prepared);
    if ('kind' in run) return run;
    const played = await play(run);
    if (played.kind !== 'played') return played;
    const written = collectOutputs(prepared);
    if ('kind' in written) return written;
    // The scratch folder is gone by the time that anyone reads its path.
    const shown = (text: string) => text.replaceAll(prepared.work, '${retake.work}');
    return {
      kind: 'ran',
      actual: { ...played.actual, output: { ...played.printed, ...written }, reportsRunError: false },
      executable: shown(run.command.executable),
      leadingArgs: run.command.leadingArgs?.map(shown),
    };
  };
  const withTraffic = (replay: Replay, { traffic }: PreparedRun): Replay => {
    if (!traffic || outer.signal.aborted) return replay;
    const { fault } = traffic;
    if (replay.kind !== 'ran') return fault ? { kind: 'strayed', fault } : replay;
    return { ...replay, actual: { ...replay.actual, traffic: fault ?? traffic.conclude() } };
  };
  const secrets = { values: secretsOf(setting.project), live: false };
  const use = async (prepared: PreparedRun) =>
    withTraffic(await replayStep(firstStep(fixture), prepared), prepared);
  return withPreparedRun(fixture, setting, secrets, outer, use, withTraffic);
}
