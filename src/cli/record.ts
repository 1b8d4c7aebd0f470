import path from 'node:path';
import type { Command } from 'commander';
import { withPool } from '../engine/pool';
import { appendStep } from '../engine/record/append';
import {
  addAgainOptions,
  addRecordOptions,
  findMisplacedFlag,
  requestOf,
  type RecordFlags,
} from '../engine/record/options';
import { recordNew } from '../engine/record/record';
import { verifyRecording } from '../engine/record/verify';
import { DEFAULT_SIZE } from '../model/terminal';
import { statOf } from '../os/disk';
import { EXIT } from './exit-status';
import { ConsolePerson } from './person';
import { ownSize } from './raw-terminal';
import { recordAgainCommand, type AgainFlags } from './record-again';
import { openProjects, shownPath } from './targets';

interface Flags extends RecordFlags, AgainFlags {
  again?: boolean;
  append?: boolean;
}

const ONLY_NEW = [
  'file',
  'from',
  'output',
  'env',
  'verify',
  'terminal',
  'browser',
  'desktop',
  'append',
] as const;
const ONLY_AGAIN = { allowFailure: '--allow-failure', jobs: '--jobs' } as const;

const HELP = `
While it records, Ctrl-C goes to the program and is recorded. Ctrl-\\ abandons the recording.
With --terminal, the size is this terminal's, or 80x24. Every key goes to the program, and Ctrl-] three times abandons the recording.
With --browser, closing the window or Ctrl-C saves the recording. \${retake.port} in the URL and the command is a free port.
With --again, Ctrl-C cancels, and the old fixture stays.

Examples:
  retake record sessions/ -- ./notes add milk
  retake record export.session.json --file notes.txt --output '*.md' -- notes export
  retake record --terminal menu.session.json -- notes pick
  retake record --browser http://localhost:3000/ add.session.json -- node app.js --port 3000
  retake record tests/story.t -- notes add milk
  retake record tests/story.t --append -- notes list
  retake record --again sessions/add`;

export function addCommand(program: Command): void {
  const command = program
    .command('record')
    .summary('record a new fixture, or record fixtures again')
    .description(
      'Run a command in a scratch folder, as a replay will, and save the run as a fixture. Given a folder, it names the file after the command. The ending of FILE gives the format: .t is cram, .md and .trycmd are Markdown, and any other is JSON. It never replaces a fixture without --again.',
    )
    .usage('FILE [options] -- COMMAND...\n       retake record --again PATHS... [options] [-- COMMAND...]')
    .argument('[words...]');
  addRecordOptions(command)
    .option('--append', 'replay the steps of FILE, and record this command as one more')
    .option('--again', 'replace existing recordings from a live run')
    .option('-y, --yes', 'with --again: do not ask before running');
  addAgainOptions(command).addHelpText('after', HELP);

  command.action(async (words: string[], flags: Flags) => {
    // Commander drops the "--", which alone tells the paths from the command.
    const dashes = process.argv.indexOf('--');
    const args = dashes === -1 ? [] : process.argv.slice(dashes + 1);
    const paths = words.slice(0, words.length - args.length);
    // A flow is named after its server, if no file is given.
    if (paths.length === 0 && !flags.again && (flags.browser ?? flags.desktop)) paths.push('.');
    const [target] = paths;
    const misplaced = flags.again
      ? ONLY_NEW.filter((flag) => flags[flag]).map((flag) => `--${flag}`)
      : Object.entries(ONLY_AGAIN).flatMap(([key, flag]) => (key in flags ? [flag] : []));
    const stray = findMisplacedFlag(flags);
    const wrongCall = (message: string) => command.error(`error: ${message}`, { exitCode: EXIT.errored });

    if (misplaced[0]) wrongCall(`${misplaced[0]} goes only ${flags.again ? 'without' : 'with'} --again.`);
    else if (stray) wrongCall(stray);
    else if (flags.again) process.exitCode = await recordAgainCommand(paths, args, flags);
    else if (flags.append && target && statOf(target)?.isDirectory())
      wrongCall('--append adds a step to one fixture. Name its file, not a folder.');
    else if (target && paths.length === 1 && args.length > 0)
      process.exitCode = await record(target, args, flags);
    else
      wrongCall(
        'give one file or folder, then "--", then the command: retake record help.session.json -- notes help',
      );
  });
}

function record(target: string, args: string[], flags: Flags): Promise<number> {
  const { unattended = false, verify = false } = flags;
  const person = new ConsolePerson(!unattended);
  const absolute = path.resolve(target) + (/[\\/]$/.test(target) ? path.sep : '');
  const request = {
    ...requestOf(flags, ownSize() ?? DEFAULT_SIZE),
    target: absolute,
    args,
    cwd: process.cwd(),
  };
  return withPool(1, async (pool) => {
    const appended =
      flags.append && statOf(absolute)?.isFile()
        ? await appendStep(request, openProjects(), pool, person)
        : undefined;
    const saved =
      typeof appended === 'object'
        ? appended.fixture
        : (appended ?? (await recordNew(request, openProjects, pool, person)));
    if (typeof saved === 'string') return person.refuse(`${shownPath(absolute)}: not recorded: ${saved}`);
    if (verify || !unattended) await verifyRecording(saved, verify, openProjects(), pool, person);
    return EXIT.ok;
  });
}
