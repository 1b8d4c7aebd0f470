import type { Actual } from '../../compare/actual';
import { screensLike } from '../../compare/screens';
import { findNewErased } from '../../compare/terminal-shape';
import type { Setting } from '../../project/project';
import { firstStep, placeOfCommand } from '../../session/fixture';
import type { Fixture } from '../../session/fixture';
import { formatOf } from '../../session/schema';
import { warningAt } from '../../session/source';
import { screensOf } from '../../session/terminal';
import { describeTimeout } from '../activity';
import { collectOutputs } from '../output-files';
import { errored } from '../replay';
import type { Replay, RunContext } from '../replay';
import { resolveProgram } from '../stage';
import type { Stage } from '../stage';
import { replayOnStage } from '../staged-replay';
import { Playback } from './play';
import { onTerminal } from './start';
import { LINE_STATES } from './states';
import type { Tty } from './tty';

type Played = { kind: 'played'; screens: string[] } & Pick<Actual, 'exit' | 'impasse' | 'terminal'>;

/** Starts the program itself, on a pseudo-terminal, in a fresh scratch folder. */
export function replayTerminal(fixture: Fixture, setting: Setting, outer: RunContext): Promise<Replay> {
  return replayOnStage(fixture, setting, outer, async (stage, context) => {
    const command = resolveProgram(firstStep(fixture).args, stage);
    if (typeof command === 'string') return errored(placeOfCommand(fixture), command);
    const played = await onTerminal(fixture, command, stage, context, {
      drive: (tty) => play(fixture, tty, stage),
    });
    await stage.traffic?.drain();
    if (played.kind !== 'played') return played;
    const written = collectOutputs(fixture, stage, context);
    if ('kind' in written) return written;
    const { screens, exit, impasse, terminal } = played;
    const output = { stdout: '', stderr: '', ...written, screens };
    const actual = { output, exit, impasse, terminal, reportsRunError: false };
    const unchecked = describeUnchecked(fixture, actual, stage);
    if (unchecked) context.warn?.(warningAt(placeOfCommand(fixture), unchecked));
    const shown = (text: string) => text.replaceAll(stage.work, '${retake.work}');
    return {
      kind: 'ran',
      actual,
      executable: shown(command.executable),
      leadingArgs: command.leadingArgs?.map(shown),
    };
  });
}

function describeUnchecked(fixture: Fixture, actual: Actual, { rules }: Stage): string | undefined {
  if (formatOf(fixture.metadata) >= 2) {
    return actual.terminal?.unknown.length && !actual.impasse
      ? 'whether the program leaves the terminal raw or without echo was not checked, since that needs "stty". Put one on the PATH.'
      : undefined;
  }
  const erased = findNewErased(fixture, actual, rules);
  return (
    erased &&
    `between two compared screens the program prints ${erased.description}. A fixture in format 1 does not say whether it always did. If it is meant, record it again.`
  );
}

async function play(fixture: Fixture, tty: Tty, stage: Stage): Promise<Played | string> {
  const drawn: string[] = [];
  const playback = new Playback(fixture, tty, stage, { onScreen: ({ text }) => drawn.push(text) });
  const halt = (await playback.play()) ?? (await playback.finish());
  if (halt?.kind === 'timeout') {
    const setBy = stage.timeoutSetBy ?? '"timeoutMs" in retake.jsonc';
    return `${describeTimeout(stage.timeoutMs, halt.activity)}. Fix the hang, or raise ${setBy}.`;
  }
  const last = tty.emulator.screen().text;
  if (drawn.length === screensOf(fixture).length - 1) drawn.push(last);
  const restore = (text: string) => stage.placeholders.restore(text);
  return {
    kind: 'played',
    screens: screensLike(fixture, drawn.map(restore), stage.rules),
    terminal: {
      drawn: restore(tty.emulator.allDrawn()),
      leaves: tty.emulator.states(tty.pty.lastLineMode),
      unknown: tty.pty.lastLineMode ? [] : LINE_STATES,
    },
    exit: tty.exit ?? {},
    impasse: halt && {
      kind: halt.kind,
      event: halt.event?.index,
      screen: restore(last),
      ended: tty.exit !== undefined,
    },
  };
}
