import { excerpt } from '../../base/display';
import type { LearntValues } from '../../compare/learnt-values';
import type { Printed } from '../../model/channels';
import { placeOfCommand, stepAt, type OneStep } from '../../model/fixture';
import type { Actual } from '../../model/run';
import type { LiveRun } from '../../record/live-run';
import type { Notice, UserLink } from '../../record/user-link';
import { errored, type StepRun, type Stopped } from '../replay';
import { findLostLauncher } from './launchers';
import { resolveStep, type PreparedRun } from './prepare';

/** What a driver saw of a step, less the files and traffic. */
export interface Played {
  kind: 'played';
  command: Pick<StepRun['command'], 'executable' | 'leadingArgs'>;
  /** No step can follow it. */
  isLast?: boolean;
  /** To be asked once all steps have run, since a later one may show that something in its text is a credential. */
  seen(): Omit<Actual, 'output' | 'reportsRunError'> & { printed: Printed };
}

/** How a driver runs the steps of one fixture, in turn. Each drains its own traffic. */
export interface StepRunner {
  play(step: OneStep): Promise<Played | Stopped>;
  close?(): Promise<void>;
}

/** One that can record too. */
export interface LiveRunner extends StepRunner {
  record(step: OneStep, userLink: UserLink): Promise<LiveRun | Stopped>;
}

export type PlayProgram = (run: StepRun) => Promise<Played | Stopped>;
export type RecordProgram = (run: StepRun, userLink: UserLink) => Promise<LiveRun | Stopped>;

/** For a driver that starts a program for each step. */
export function programRunner(prepared: PreparedRun, play: PlayProgram): StepRunner {
  return {
    async play(step) {
      const run = resolveStep(step, prepared);
      return 'kind' in run ? run : play(run);
    },
  };
}

export function liveProgramRunner(
  prepared: PreparedRun,
  play: PlayProgram,
  record: RecordProgram,
): LiveRunner {
  return {
    ...programRunner(prepared, play),
    async record(step, userLink) {
      const run = resolveStep(step, prepared);
      return 'kind' in run ? run : runLive(record, run, userLink);
    },
  };
}

const TAIL_LENGTH = 8192;

/** A run in which only the program's launcher ran is an error. */
export async function runLive(
  record: RecordProgram,
  stepRun: StepRun,
  userLink: UserLink,
): Promise<LiveRun | Stopped> {
  let tail = '';
  const notify = (notice: Notice) => {
    if (notice.kind === 'printed') tail = (tail + notice.text).slice(-TAIL_LENGTH);
    userLink.notify(notice);
  };
  const run = await record(stepRun, { ...userLink, notify });
  if (run.kind !== 'ran' && run.kind !== 'errored') return run;
  // A flow whose program never came up has that program's log in its error.
  const output = run.kind === 'ran' ? tail : run.problem.message;
  const lost = await findLostLauncher(stepRun.command, output, stepRun.project);
  return lost === undefined ? run : errored(placeOfCommand(stepRun.fixture), lost);
}

/** Begins the step at `index`, and gives it as it is to be run. */
export function beginStep(
  index: number,
  { fixture, traffic, context }: PreparedRun,
  values: LearntValues,
): OneStep | Stopped {
  traffic?.beginStep(index);
  context.onStep?.(index, fixture.steps.length);
  const recorded = stepAt(fixture, index);
  const step = values.applyTo(recorded);
  if (!('unsafe' in step)) return step;
  const message = `a numbered mask stands for "${excerpt(step.unsafe)}" here, which the shell would read as more than text. Keep the value in a variable instead.`;
  return errored(placeOfCommand(recorded), message);
}
