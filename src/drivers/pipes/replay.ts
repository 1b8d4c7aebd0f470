import { placeOfCommand, type Fixture } from '../../model/fixture';
import { supervise, type Live } from '../../os/supervise';
import type { Setting } from '../../project/project';
import { reportLeftovers, unfinished } from '../endings';
import { replayProgram } from '../prepare/replay';
import type { Played } from '../prepare/steps';
import type { Replay, RunContext, StepRun, Stopped } from '../replay';
import { withoutSecrets } from '../tool';
import { playInput, replayFeed, wholeInput } from './input';

export function replay(fixture: Fixture, setting: Setting, context: RunContext): Promise<Replay> {
  return replayProgram(fixture, setting, context, playStep);
}

export async function playStep(run: StepRun): Promise<Played | Stopped> {
  const { fixture, step, command, context, placeholders, timeoutMs, timeoutSetBy, work } = run;
  let signalsMissed = 0;
  const drive = async (live: Live) => {
    signalsMissed = await playInput(run, live, replayFeed(live));
  };
  const input = wholeInput(run);
  const onOutput = context.debug?.onOutput.bind(context.debug);
  const finished = await supervise(
    command,
    { timeoutMs, timeoutSetBy, ...(input ? { input } : { drive }), leftovers: { work }, onOutput },
    context,
  );
  await run.traffic?.drain();
  if (finished.ending.kind !== 'exited')
    return unfinished(withoutSecrets(finished, placeholders), placeOfCommand(fixture, step), 'the program');
  reportLeftovers(finished.leftovers, fixture, context);
  const { exit } = finished.ending;
  const printed = () => ({
    stdout: placeholders.restoreOutput(finished.stdout),
    stderr: placeholders.restoreOutput(finished.stderr),
  });
  return { kind: 'played', command, seen: () => ({ exit, signalsMissed, printed: printed() }) };
}
