import { warningAt } from '../../base/source';
import { screensLike } from '../../compare/screens';
import { findNewErased } from '../../compare/terminal-shape';
import { placeOfCommand, stepAt, type Fixture, type OneStep } from '../../model/fixture';
import type { Actual } from '../../model/run';
import { formatOf } from '../../model/schema';
import { screensOf } from '../../model/terminal';
import { describeTimeout } from '../../os/activity';
import type { Setting } from '../../project/project';
import { rulesFor } from '../../project/rules';
import { replayProgram } from '../prepare/replay';
import type { Played } from '../prepare/steps';
import type { Replay, RunContext, StepRun, Stopped } from '../replay';
import { Playback } from './play';
import { onTerminal } from './start';
import { LINE_STATES } from './states';
import type { Tty } from './tty';

export async function replay(fixture: Fixture, setting: Setting, context: RunContext): Promise<Replay> {
  const replayed = await replayProgram(fixture, setting, context, playStep);
  for (const [index, actual] of replayed.kind === 'ran' ? replayed.run.entries() : []) {
    const step = stepAt(fixture, index);
    const unchecked = describeUnchecked(step, actual, setting);
    if (unchecked) context.warn?.(warningAt(placeOfCommand(step), unchecked));
  }
  return replayed;
}

export async function playStep(run: StepRun): Promise<Played | Stopped> {
  const played = await onTerminal(run, { drive: (tty) => play(run, tty) });
  await run.traffic?.drain();
  return played;
}

function describeUnchecked(fixture: OneStep, actual: Actual, setting: Setting): string | undefined {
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
  const [{ exit }, all, leaves] = [tty, tty.emulator.allDrawn(), tty.emulator.states(tty.pty.lastLineMode)];
  const unknown = tty.pty.lastLineMode ? [] : LINE_STATES;
  const seen = () => ({
    terminal: { drawn: restore(all), leaves, unknown },
    exit: exit ?? {},
    inputMismatch: halt && {
      kind: halt.kind,
      event: halt.event?.index,
      screen: restore(last),
      ended: exit !== undefined,
    },
    printed: { stdout: '', stderr: '', screens: screensLike(fixture, drawn.map(restore), run.rules) },
  });
  return { kind: 'played', command: run.command, seen };
}
