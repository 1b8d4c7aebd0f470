import path from 'node:path';
import { InvalidArgumentError } from 'commander';
import type { Command } from 'commander';
import { recordNew } from '../engine/record/record';
import { verifyRecording } from '../engine/record/verify';
import { MAX_TERMINAL_CELLS } from '../session/limits';
import { DEFAULT_SIZE } from '../session/terminal';
import type { Size } from '../session/terminal';
import { EXIT } from './exit-status';
import { parseJobs } from './options';
import { ConsolePerson } from './person';
import { ownSize } from './raw-terminal';
import { recordAgainCommand } from './record-again';
import type { AgainFlags } from './record-again';
import { openProjects, shownPath } from './targets';
import { withPool } from './workers';

interface Flags extends AgainFlags {
  again?: boolean;
  unattended?: boolean;
  verify?: boolean;
  file?: string[];
  output?: string[];
  env?: string[];
  terminal?: boolean;
  size?: Size;
  styles?: boolean;
  allowEmpty?: boolean;
}

const ONLY_NEW = ['file', 'output', 'env', 'verify', 'terminal'] as const;
const ONLY_TERMINAL = { size: '--size', styles: '--styles', allowEmpty: '--allow-empty' } as const;
const ONLY_AGAIN = { allowFailure: '--allow-failure', jobs: '--jobs' } as const;

const HELP = `
While it records, Ctrl-C goes to the program and is recorded. Ctrl-\\ abandons the recording.
With --terminal, every key goes to the program, and Ctrl-] three times abandons the recording.
With --again, Ctrl-C cancels, and the old fixture stays.

Examples:
  retake record sessions/ -- ./notes add milk
  retake record export.session.json --file notes.txt --output '*.md' -- notes export
  retake record --terminal menu.session.json -- notes pick
  retake record --again sessions/add`;

const collect = (value: string, previous: string[] = []) => [...previous, value];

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

export function addCommand(program: Command): void {
  const command = program
    .command('record')
    .summary('record a new fixture, or record fixtures again')
    .description(
      'Run a command in a scratch folder, as a replay will, and save the run as a fixture. Given a folder, it names the file after the command. It never replaces a fixture without --again.',
    )
    .usage('FILE [options] -- COMMAND...\n       retake record --again PATHS... [options] [-- COMMAND...]')
    .argument('[words...]')
    .option('--file <path>', 'also copy this project file or folder into the fixture', collect)
    .option('--output <glob>', 'record the files that the program writes', collect)
    .option('--env <NAME=value>', 'set a variable for the program, and store it', collectVariable)
    .option('--terminal', 'run it on a terminal, and record keys and screens')
    .option('--size <COLSxROWS>', "with --terminal: its size (default: this terminal's, or 80x24)", parseSize)
    .option('--styles', 'with --terminal: also compare colours and styles')
    .option('--allow-empty', 'with --terminal: keep it even if input never moved the screen')
    .option('--verify', 'replay it once afterwards, without asking')
    .option('--unattended', 'answer safe prompts, and do not pass on the end of stdin')
    .option('--again', 'replace existing recordings from a live run')
    .option('-y, --yes', 'with --again: do not ask before running')
    .option('--allow-failure', 'with --again: also accept a run that newly fails, or loses calls')
    .option('-j, --jobs <count>', 'with --again: recordings at once (default: 1)', parseJobs)
    .addHelpText('after', HELP);

  command.action(async (words: string[], flags: Flags) => {
    // Commander drops the "--", which alone tells the paths from the command.
    const dashes = process.argv.indexOf('--');
    const args = dashes === -1 ? [] : process.argv.slice(dashes + 1);
    const paths = words.slice(0, words.length - args.length);
    const [target] = paths;
    const misplaced = flags.again
      ? ONLY_NEW.filter((flag) => flags[flag]).map((flag) => `--${flag}`)
      : Object.entries(ONLY_AGAIN).flatMap(([key, flag]) => (key in flags ? [flag] : []));
    const [, stray] = Object.entries(ONLY_TERMINAL).find(([key]) => key in flags && !flags.terminal) ?? [];
    const wrongCall = (message: string) => command.error(`error: ${message}`, { exitCode: EXIT.errored });

    if (misplaced[0]) wrongCall(`${misplaced[0]} goes only ${flags.again ? 'without' : 'with'} --again.`);
    else if (stray) wrongCall(`${stray} goes only with --terminal, for a new recording.`);
    else if (flags.again) process.exitCode = await recordAgainCommand(paths, args, flags);
    else if (target && paths.length === 1 && args.length > 0)
      process.exitCode = await record(target, args, flags);
    else
      wrongCall(
        'give one file or folder, then "--", then the command: retake record help.session.json -- notes help',
      );
  });
}

function record(target: string, args: string[], flags: Flags): Promise<number> {
  const { unattended = false, verify = false, file: files = [], output: outputs = [] } = flags;
  const person = new ConsolePerson(!unattended);
  const env = Object.fromEntries(
    (flags.env ?? []).map((pair) => pair.split(/=(.*)/s, 2) as [string, string]),
  );
  const absolute = path.resolve(target) + (/[\\/]$/.test(target) ? path.sep : '');
  const request = {
    target: absolute,
    args,
    cwd: process.cwd(),
    env,
    files,
    outputs,
    unattended,
    terminal: flags.terminal
      ? { ...(flags.size ?? ownSize() ?? DEFAULT_SIZE), styles: flags.styles }
      : undefined,
    fixedSize: flags.size !== undefined,
    allowEmpty: flags.allowEmpty,
  };
  return withPool(1, async (pool) => {
    const saved = await recordNew(request, openProjects, pool, person);
    if (!saved.ok) {
      person.say(`retake: ${shownPath(absolute)}: not recorded: ${saved.why}`);
      return EXIT.errored;
    }
    if (verify || !unattended) await verifyRecording(saved.fixture, verify, openProjects(), pool, person);
    return EXIT.ok;
  });
}
