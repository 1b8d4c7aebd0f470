import type { Clock } from '../../model/clock';

/** The library and the Node script read their setting from it, as "frozen 1767225600000 1798705872123". */
export const CLOCK_VARIABLE = 'RETAKE_CLOCK';

/** How the name of the compiled library starts. */
export const LIBRARY_PREFIX = 'retake-clock-';

export interface ClockSetting {
  mode: Clock['mode'];
  /** What the program's clock shows at the start of the run. */
  startMs: number;
  /** The real time of that start. One value for all processes makes a running clock go on from step to step. */
  realStartMs: number;
}

export function spellSetting({ mode, startMs, realStartMs }: ClockSetting): string {
  return `${mode} ${startMs} ${realStartMs}`;
}

export function readSetting(text = ''): ClockSetting | undefined {
  const [mode, start, realStart] = text.split(' ');
  return mode === 'frozen' || mode === 'running'
    ? { mode, startMs: Number(start), realStartMs: Number(realStart) }
    : undefined;
}
