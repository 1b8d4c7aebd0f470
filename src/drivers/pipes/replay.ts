import { firstStep, placeOfCommand } from '../../model/fixture';
import type { Fixture } from '../../model/fixture';
import { reportLeftovers } from '../../os/leftovers';
import { supervise, unfinished } from '../../os/supervise';
import type { Live } from '../../os/supervise';
import type { Setting } from '../../project/project';
import { collectOutputs } from '../prepare/output-files';
import { resolveProgram } from '../prepare/prepare';
import type { PreparedRun } from '../prepare/prepare';
import { replayPrepared } from '../prepare/replay';
import { errored } from '../replay';
import type { Replay, RunContext } from '../replay';
import { withoutSecrets } from '../tool';
import { playInput, replayFeed } from './input';

/** Starts the program itself, on pipes, in a fresh scratch folder. */
export function replayProcess(fixture: Fixture, setting: Setting, context: RunContext): Promise<Replay> {
  return replayPrepared(fixture, setting, context, (prepared, within) =>
    runProgram(fixture, setting, prepared, within),
  );
}

async function runProgram(
  fixture: Fixture,
  setting: Setting,
  prepared: PreparedRun,
  context: RunContext,
): Promise<Replay> {
  const { placeholders, timeoutMs, timeoutSetBy, work } = prepared;
  const command = resolveProgram(firstStep(fixture).args, prepared);
  if (typeof command === 'string') return errored(placeOfCommand(fixture), command);
  let signalsMissed = 0;
  const drive = async (live: Live) => {
    signalsMissed = await playInput(fixture, prepared, live, replayFeed(live));
  };
  const finished = await supervise(command, { timeoutMs, timeoutSetBy, drive, leftovers: { work } }, context);
  await prepared.traffic?.drain();
  if (finished.ending.kind !== 'exited')
    return unfinished(withoutSecrets(finished, placeholders), placeOfCommand(fixture), 'the program');
  reportLeftovers(finished.leftovers, fixture, context);

  const written = collectOutputs(fixture, prepared, context);
  if ('kind' in written) return written;
  const output = {
    stdout: placeholders.restore(finished.stdout),
    stderr: placeholders.restore(finished.stderr),
    ...written,
  };
  const actual = { output, exit: finished.ending.exit, reportsRunError: false, signalsMissed };
  // The scratch folder is gone by the time that anyone reads its path.
  const shown = (text: string) => text.replaceAll(prepared.work, '${retake.work}');
  return {
    kind: 'ran',
    actual,
    executable: shown(command.executable),
    leadingArgs: command.leadingArgs?.map(shown),
  };
}
