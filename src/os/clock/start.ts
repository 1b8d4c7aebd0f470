import { statSync, utimesSync } from 'node:fs';
import path from 'node:path';
import type { Clock } from '../../model/clock';
import type { Additions } from '../additions';
import type { Library } from './library';
import { CLOCK_VARIABLE, spellSetting } from './setting';

/** Starts a run's clock now, and dates the run's `folders` by it. Returns what gives a command that clock. */
export function startClock(
  { mode, startUnix }: Clock,
  library: Library,
  folders: readonly [string, ...string[]],
): Additions {
  for (const folder of folders) utimesSync(folder, startUnix, startUnix);
  // The file system's own time, so that no file of this run is older. Retake itself may run under a set clock.
  const realStartMs = Math.floor(statSync(folders[0]).ctimeMs);
  return {
    variables: { [CLOCK_VARIABLE]: spellSetting({ mode, startMs: startUnix * 1000, realStartMs }) },
    nodeScripts: [path.join(__dirname, 'lib', 'clock.js')],
    libraries: 'file' in library ? [library.file] : [],
  };
}
