import { warningAt } from '../../base/source';
import { screensLike } from '../../compare/screens';
import { findNewErased } from '../../compare/terminal-shape';
import { firstStep, placeOfCommand } from '../../model/fixture';
import type { Fixture } from '../../model/fixture';
import type { Actual } from '../../model/run';
import { formatOf } from '../../model/schema';
import { screensOf } from '../../model/terminal';
import { describeTimeout } from '../../os/activity';
import type { Setting } from '../../project/project';
import { collectOutputs } from '../prepare/output-files';
import { resolveProgram } from '../prepare/prepare';
import type { PreparedRun } from '../prepare/prepare';
import { replayPrepared } from '../prepare/replay';
import { errored } from '../replay';
import type { Replay, RunContext } from '../replay';
import { Playback } from './play';
import { onTerminal } from './start';
import { LINE_STATES } from './states';
import type { Tty } from './tty';

type Played = { kind: 'played'; screens: string[] } & Pick<Actual, 'exit' | 'inputMismatch' | 'terminal'>;

/** Starts the program itself, on a pseudo-terminal, in a fresh scratch folder. */
export function replayTerminal(fixture: Fixture, setting: Setting, outer: RunContext): Promise<Replay> {
  return replayPrepared(fixture, setting, outer, async (prepared, context) => {
    const command = resolveProgram(firstStep(fixture).args, prepared);
    if (typeof command === 'string') return errored(placeOfCommand(fixture), command);
    const played = await onTerminal(fixture, command, prepared, context, {
      drive: (tty) => play(fixture, tty, prepared),
    });
    await prepared.traffic?.drain();
    if (played.kind !== 'played') return played;
    const written = collectOutputs(fixture, prepared, context);
    if ('kind' in written) return written;
    const { screens, exit, inputMismatch, terminal } = played;
    const output = { stdout: '', stderr: '', ...written, screens };
    const actual = { output, exit, inputMismatch, terminal, reportsRunError: false };
    const unchecked = describeUnchecked(fixture, actual, prepared);
    if (unchecked) context.warn?.(warningAt(placeOfCommand(fixture), unchecked));
    const shown = (text: string) => text.replaceAll(prepared.work, '${retake.work}');
    return {
      kind: 'ran',
      actual,
      executable: shown(command.executable),
      leadingArgs: command.leadingArgs?.map(shown),
    };
  });
}

function describeUnchecked(fixture: Fixture, actual: Actual, { rules }: PreparedRun): string | undefined {
  if (formatOf(fixture.metadata) >= 2) {
    return actual.terminal?.unknown.length && !actual.inputMismatch
      ? 'whether the program leaves the terminal raw or without echo was not checked, since that needs "stty". Put one on the PATH.'
      : undefined;
  }
  const erased = findNewErased(fixture, actual, rules);
  return (
    erased &&
    `between two compared screens the program prints ${erased.description}. A fixture in format 1 does not say whether it always did. If it is meant, record it again.`
  );
}

async function play(fixture: Fixture, tty: Tty, prepared: PreparedRun): Promise<Played | string> {
  const drawn: string[] = [];
  const playback = new Playback(fixture, tty, prepared, { onScreen: ({ text }) => drawn.push(text) });
  const halt = (await playback.play()) ?? (await playback.finish());
  if (halt?.kind === 'timeout') {
    const setBy = prepared.timeoutSetBy ?? '"timeoutMs" in retake.jsonc';
    return `${describeTimeout(prepared.timeoutMs, halt.activity)}. Fix the hang, or raise ${setBy}.`;
  }
  const last = tty.emulator.screen().text;
  if (drawn.length === screensOf(fixture).length - 1) drawn.push(last);
  const restore = (text: string) => prepared.placeholders.restore(text);
  return {
    kind: 'played',
    screens: screensLike(fixture, drawn.map(restore), prepared.rules),
    terminal: {
      drawn: restore(tty.emulator.allDrawn()),
      leaves: tty.emulator.states(tty.pty.lastLineMode),
      unknown: tty.pty.lastLineMode ? [] : LINE_STATES,
    },
    exit: tty.exit ?? {},
    inputMismatch: halt && {
      kind: halt.kind,
      event: halt.event?.index,
      screen: restore(last),
      ended: tty.exit !== undefined,
    },
  };
}
