import { spawnSync } from 'node:child_process';

/** What the system does with keys and output on their way through a terminal. */
export interface LineMode {
  /** The terminal collects a line before the program gets any of it. */
  canonical: boolean;
  echo: boolean;
  /** Ctrl-C and its like become signals. */
  signals: boolean;
  /** Enter arrives as a newline, and a printed newline goes back to the margin. */
  newlines: boolean;
}

/** Of a line that the terminal collects, the system drops all bytes after these. */
export const LONGEST_LINE_BYTES = process.platform === 'linux' ? 4095 : 1023;

/** Undefined if `stty` is missing or fails. Node has no call for it. */
export function readLineMode(device: string): LineMode | undefined {
  const flag = process.platform === 'linux' ? '-F' : '-f';
  const { status, stdout } = spawnSync('stty', [flag, device, '-a'], { encoding: 'utf8' });
  if (status !== 0) return undefined;
  const words = stdout.split(/\s+/);
  const has = (...flags: string[]) => flags.every((each) => words.includes(each));
  return {
    canonical: has('icanon'),
    echo: has('echo'),
    signals: has('isig'),
    newlines: has('icrnl', 'opost', 'onlcr'),
  };
}

/** Tries it on a new terminal. Windows has no line mode to read. */
export function lacksStty(): boolean {
  return process.platform !== 'win32' && readLineMode('/dev/ptmx') === undefined;
}
