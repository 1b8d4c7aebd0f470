import { InvalidArgumentError, Option, type Command } from 'commander';
import { MAX_SCREEN_PIXELS, MAX_TERMINAL_CELLS } from '../../base/limits';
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
  browser?: string;
  desktop?: boolean;
  phone?: boolean;
  /** The file that lists a flow's actions. */
  actions?: string;
  /** In characters for a terminal, and in pixels for a flow. */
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

const FACES = ['terminal', 'browser', 'desktop'] as const;

/** The flags that go only with some of those. */
const ONLY_WITH: [key: keyof RecordFlags, flag: string, faces: readonly (typeof FACES)[number][]][] = [
  ['size', '--size', FACES],
  ['styles', '--styles', ['terminal']],
  ['allowEmpty', '--allow-empty', FACES],
  ['phone', '--phone', ['browser']],
  ['actions', '--actions', ['browser', 'desktop']],
];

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
    .option('--browser <url>', 'run it as a server, and record actions and pages in a browser')
    .option('--desktop', 'run it on a display of its own, and record actions and screenshots')
    .option('--actions <file>', "with --browser or --desktop: do this JSON list's actions, with no window")
    .option('--phone', "with --browser: a phone's screen, with touch")
    .option('--size <COLSxROWS>', 'the size of the terminal, or of a flow in pixels', parseSize)
    .option('--styles', 'with --terminal: also compare colours and styles')
    .option('--allow-empty', 'keep a terminal session or a flow even if its input changed nothing')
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
  const [face, other] = FACES.filter((each) => flags[each] !== undefined);
  if (other) return `--${face ?? ''} and --${other} do not go together. Choose one.`;
  const [, stray, faces = []] =
    ONLY_WITH.find(([key, , each]) => key in flags && !(face && each.includes(face))) ?? [];
  if (stray)
    return `${stray} goes only with ${faces.map((each) => `--${each}`).join(' or ')}, for a new recording.`;
  if (flags.desktop && flags.actions === undefined)
    return 'nobody can see the display of --desktop. List what to do in a file, and name that with --actions.';
  if (flags.terminal && flags.size && Math.max(flags.size.cols, flags.size.rows) > MAX_TERMINAL_CELLS)
    return `a terminal has at most ${MAX_TERMINAL_CELLS} columns and rows. Give --size in characters, such as 80x24.`;
  return undefined;
}

/** Without `--size`, a terminal starts at the size of the one that it is to follow, if there is one. */
export function requestOf(
  flags: RecordFlags,
  followed?: Size,
): Omit<NewRecording, 'target' | 'args' | 'cwd'> {
  const { file: files = [], from, output: outputs = [], unattended = false, allowEmpty, styles } = flags;
  const pixels = flags.size && { width: flags.size.cols, height: flags.size.rows };
  return {
    browser: flags.browser === undefined ? undefined : { url: flags.browser, ...pixels, phone: flags.phone },
    desktop: flags.desktop ? { ...pixels } : undefined,
    actionsFile: flags.actions,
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
  if (Math.min(cols, rows) < 2 || Math.max(cols, rows) > MAX_SCREEN_PIXELS)
    throw new InvalidArgumentError(
      `Write it as COLSxROWS, such as 80x24, each from 2 to ${MAX_TERMINAL_CELLS}. For a flow, give pixels up to ${MAX_SCREEN_PIXELS}.`,
    );
  return { cols, rows };
}
