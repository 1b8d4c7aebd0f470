import type { Actual } from '../../compare/actual';
import type { Setting } from '../../project/project';
import { placeOfCommand } from '../../session/fixture';
import type { Fixture } from '../../session/fixture';
import { screensOf } from '../../session/terminal';
import { describeTimeout } from '../activity';
import { errored } from '../replay';
import type { Replay, RunContext } from '../replay';
import { collectFiles, resolveProgram } from '../stage';
import type { Stage } from '../stage';
import { replayOnStage } from '../staged-replay';
import { Playback } from './play';
import { onTerminal } from './start';
import type { Tty } from './tty';

type Played = { kind: 'played'; screens: string[] } & Pick<Actual, 'exit' | 'impasse'>;

/** Starts the program itself, on a pseudo-terminal, in a fresh scratch folder. */
export function replayTerminal(fixture: Fixture, setting: Setting, outer: RunContext): Promise<Replay> {
  return replayOnStage(fixture, setting, outer, async (stage, context) => {
    const command = resolveProgram(fixture.metadata.args, stage);
    if (typeof command === 'string') return errored(placeOfCommand(fixture), command);
    const played = await onTerminal(fixture, command, stage, context, {
      drive: (tty) => play(fixture, tty, stage),
    });
    await stage.traffic?.drain();
    if (played.kind !== 'played') return played;
    const files = collectFiles(fixture, stage);
    if (!(files instanceof Map)) return files;
    const { screens, exit, impasse } = played;
    const shown = (text: string) => text.replaceAll(stage.work, '${retake.work}');
    return {
      kind: 'ran',
      actual: { output: { stdout: '', stderr: '', files, screens }, exit, impasse, reportsRunError: false },
      executable: shown(command.executable),
      leadingArgs: command.leadingArgs?.map(shown),
    };
  });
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
    screens: drawn.map(restore),
    exit: tty.exit ?? {},
    impasse: halt && {
      kind: halt.kind,
      event: halt.event?.index,
      screen: restore(last),
      ended: tty.exit !== undefined,
    },
  };
}
