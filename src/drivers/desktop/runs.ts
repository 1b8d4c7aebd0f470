import type { Fixture } from '../../model/fixture';
import type { Setting } from '../../project/project';
import type { Recorded, Recording } from '../driver';
import { playFlow } from '../flow/play';
import { recordFlow } from '../flow/record';
import { recordProgram } from '../prepare/record';
import { replayProgram } from '../prepare/replay';
import type { PlayProgram } from '../prepare/steps';
import type { Replay, RunContext } from '../replay';
import { openDesktop } from './surface';

const play: PlayProgram = (run) => playFlow(run, openDesktop);

export function replay(fixture: Fixture, setting: Setting, context: RunContext): Promise<Replay> {
  return replayProgram(fixture, setting, context, play);
}

export function record(recording: Recording, context: RunContext): Promise<Recorded> {
  return recordProgram(recording, context, play, (run, userLink) => recordFlow(run, userLink, openDesktop));
}
