import { warningAt } from '../../base/source';
import { screensLike } from '../../compare/screens';
import { findNewErased } from '../../compare/terminal-shape';
import { placeOfCommand, type Fixture } from '../../model/fixture';
import type { Actual } from '../../model/run';
import { formatOf } from '../../model/schema';
import { screensOf } from '../../model/terminal';
import { describeTimeout } from '../../os/activity';
import type { Setting } from '../../project/project';
import { rulesFor } from '../../project/rules';
import { replayProgram, type Played } from '../prepare/replay';
import type { Replay, RunContext, StepRun } from '../replay';
import { Playback } from './play';
import { onTerminal } from './start';
import { LINE_STATES } from './states';
import type { Tty } from './tty';

export async function replay(fixture: Fixture, setting: Setting, context: RunContext): Promise<Replay> {
  const replayed = await replayProgram(fixture, setting, context, async (run) => {
    const played = await onTerminal(run, { drive: (tty) => play(run, tty) });
    await run.traffic?.drain();
    return played;
  });
  const unchecked = replayed.kind === 'ran' && describeUnchecked(fixture, replayed.actual, setting);
  if (unchecked) context.warn?.(warningAt(placeOfCommand(fixture), unchecked));
  return replayed;
}

function describeUnchecked(fixture: Fixture, actual: Actual, setting: Setting): string | undefined {
  if (formatOf(fixture.metadata) >= 2) {
    return actual.terminal?.unknown.length && !actual.inputMismatch
      ? 'whether the program leaves the terminal raw or without echo was not checked, since that needs "stty". Put one on the PATH.'
      : undefined;
  }
  const erased = findNewErased(fixture, actual, rulesFor(fixture, setting));
  return (
    erased &&
    `between two compared screens the program prints ${erased.description}. A fixture in format 1 does not say whether it always did. If it is meant, record it again.`
  );
}

async function play(run: StepRun, tty: Tty): Promise<Played | string> {
  const { fixture } = run;
  const drawn: string[] = [];
  const playback = new Playback(run, tty, { onScreen: ({ text }) => drawn.push(text) });
  const halt = (await playback.play()) ?? (await playback.finish());
  if (halt?.kind === 'timeout') {
    const setBy = run.timeoutSetBy ?? '"timeoutMs" in retake.jsonc';
    return `${describeTimeout(run.timeoutMs, halt.activity)}. Fix the hang, or raise ${setBy}.`;
  }
  const last = tty.emulator.screen().text;
  if (drawn.length === screensOf(fixture).length - 1) drawn.push(last);
  const restore = (text: string) => run.placeholders.restore(text);
  const screens = screensLike(fixture, drawn.map(restore), run.rules);
  const actual = {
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
  return { kind: 'played', actual, printed: { stdout: '', stderr: '', screens } };
}
