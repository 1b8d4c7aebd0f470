import { InvalidArgumentError, Option, type Command } from 'commander';
import { MAX_TERMINAL_CELLS } from '../../base/limits';
import { CLOCK_MODES, type ClockMode } from '../../model/clock';
import { DEFAULT_SIZE, type Size } from '../../model/terminal';
import type { NewRecording } from './record';

/* The command line and the editor's box take the same flags, so advice that names one works in both. */

export interface RecordFlags {
  file?: string[];
  from?: string[];
  output?: string[];
  env?: string[];
  proxy?: boolean;
  terminal?: boolean;
  size?: Size;
  styles?: boolean;
  allowEmpty?: boolean;
  verify?: boolean;
  unattended?: boolean;
  clock?: ClockMode;
}

export interface AgainFlags {
  allowFailure?: boolean;
  jobs?: number;
  proxy?: boolean;
  clock?: ClockMode;
}

const ONLY_TERMINAL = { size: '--size', styles: '--styles', allowEmpty: '--allow-empty' } as const;

export function addRecordOptions(command: Command): Command {
  return command
    .option('--file <path>', 'also copy this project file or folder into the fixture', collect)
    .option('--from <path>', 'give each replay this project file or folder as it is then', collect)
    .option('--output <glob>', 'record the files that the program writes', collect)
    .option(
      '--env <NAME=value>',
      'set a variable for the program, and store it unless it is a secret',
      collectVariable,
    )
    .addOption(proxyOption())
    .addOption(clockOption())
    .option('--terminal', 'run it on a terminal, and record keys and screens')
    .option('--size <COLSxROWS>', 'with --terminal: its size', parseSize)
    .option('--styles', 'with --terminal: also compare colours and styles')
    .option('--allow-empty', 'with --terminal: keep it even if input never moved the screen')
    .option('--verify', 'replay it once afterwards, without asking')
    .option('--unattended', 'answer [Y/n], pauses and pagers, and do not pass on the end of stdin');
}

/** It is also for recording again. */
export function clockOption(): Option {
  const description = "hold the program's clock at the time of the recording, or start it there";
  return new Option('--clock <mode>', description).choices(CLOCK_MODES);
}

/** It is also for recording again. */
export function proxyOption(): Option {
  return new Option('--proxy', 'record its HTTP and WebSocket calls to any host');
}

export function addAgainOptions(command: Command): Command {
  return command
    .option('--allow-failure', 'when recording again: also accept a run that newly fails, or loses calls')
    .option('-j, --jobs <count>', 'when recording again: recordings at once (default: 1)', parseJobs);
}

/** Why the flags do not go together. */
export function findMisplacedFlag(flags: RecordFlags): string | undefined {
  const [, stray] = Object.entries(ONLY_TERMINAL).find(([key]) => key in flags && !flags.terminal) ?? [];
  return stray && `${stray} goes only with --terminal, for a new recording.`;
}

/** Without `--size`, a terminal starts at the size of the one that it is to follow, if there is one. */
export function requestOf(
  flags: RecordFlags,
  followed?: Size,
): Omit<NewRecording, 'target' | 'args' | 'cwd'> {
  const { file: files = [], from, output: outputs = [], unattended = false, allowEmpty, styles } = flags;
  return {
    env: Object.fromEntries((flags.env ?? []).map((pair) => pair.split(/=(.*)/s, 2) as [string, string])),
    files,
    from,
    outputs,
    proxy: flags.proxy,
    unattended,
    clock: flags.clock,
    terminal: flags.terminal ? { ...(flags.size ?? followed ?? DEFAULT_SIZE), styles } : undefined,
    fixedSize: flags.size !== undefined || followed === undefined,
    allowEmpty,
  };
}

export function parseJobs(value: string): number {
  if (!/^[1-9]\d{0,3}$/.test(value)) throw new InvalidArgumentError('Give a whole number from 1 to 9999.');
  return Number(value);
}

export function collect(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

function collectVariable(value: string, previous?: string[]): string[] {
  if (!/^[^=]+=/.test(value)) throw new InvalidArgumentError('Write it as NAME=value.');
  return collect(value, previous);
}

function parseSize(value: string): Size {
  const [, cols = 0, rows = 0] = (/^(\d+)x(\d+)$/.exec(value) ?? []).map(Number);
  if (Math.min(cols, rows) < 2 || Math.max(cols, rows) > MAX_TERMINAL_CELLS)
    throw new InvalidArgumentError(
      `Write it as COLSxROWS, such as 80x24, each from 2 to ${MAX_TERMINAL_CELLS}.`,
    );
  return { cols, rows };
}
