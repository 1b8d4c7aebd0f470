#!/usr/bin/env node
import { Command, CommanderError, Option } from 'commander';
import { version } from '../../package.json';
import { errorCode } from '../project/disk';
import { messageOf, visible } from '../session/display';
import { addAmendCommand } from './amend';
import { bless } from './bless';
import { check } from './check';
import { addDoctorCommand } from './doctor';
import { EXIT } from './exit-status';
import { addImportCommand } from './import';
import { addExportCommand } from './export';
import { addInitCommand } from './init';
import { addListCommand } from './list';
import { addLspCommand } from './lsp';
import { addRecordCommand } from './record';
import { run } from './replay';
import type { ReplayOptions } from './replaying';
import { review } from './review';
import { parseShard } from './shard';
import { parseJobs } from './workers';

const PATHS = ['[paths...]', 'fixtures, or folders to search (default: the current folder)'] as const;
const JSON_FLAG = ['--json', 'print one JSON document on stdout, and nothing else there'] as const;

const VERDICTS = `
Verdicts:
  passed     same shape (exit, traffic, files) and same text
  changed    same shape, other text: "retake bless" accepts it
  unstable   the text differs from one replay to the next: add a mask
  diverged   the shape changed: fix the program, or "retake record --again"
  errored    no trustworthy run: the message says what to do
  skipped    the fixture gives a reason in "skip", or the run was cancelled

Exit status:
  0  all is well
  1  a fixture is changed, unstable or diverged; for bless, one was refused
  2  a fixture is errored, the call was wrong, or no fixture was found

Colour is off when output is not a terminal, or NO_COLOR is set.`;

const program = new Command('retake')
  .description('Replay recorded command-line sessions, and accept their new output when only text changed.')
  .version(version)
  .showHelpAfterError('Run "retake --help" for usage.')
  .addHelpText('after', VERDICTS)
  .exitOverride();

function replayCommand(
  name: string,
  action: (paths: string[], options: ReplayOptions) => Promise<number>,
): Command {
  return program
    .command(name)
    .argument(...PATHS)
    .option('-j, --jobs <count>', 'replays at once (default: one for each core)', parseJobs)
    .option('-v, --verbose', 'show build output, every fixture, and every diff in full')
    .action(async (paths: string[], options: ReplayOptions) => {
      process.exitCode = await action(paths, options);
    });
}

replayCommand('run', run)
  .summary('replay fixtures and show what changed')
  .description('Replay fixtures and show each distinct change once. It never writes a fixture.')
  .option(...JSON_FLAG)
  .addOption(
    new Option(
      '-w, --watch',
      'replay again when a fixture, the config or a watched source changes',
    ).conflicts(['json', 'junit', 'shard', 'github']),
  )
  .option('--shard <I/N>', 'replay only the Ith of N parts of the fixtures', parseShard)
  .option('--junit <file>', 'also write a JUnit report')
  .option('--github', 'also print GitHub annotations (default: in GitHub Actions)')
  .addHelpText(
    'after',
    '\nExamples:\n  retake run\n  retake run sessions/help.session.json\n  retake run --json > results.json\n  retake run --shard 2/4 --junit retake.xml',
  );

replayCommand('bless', bless)
  .summary('replay, then accept the new text where only text changed')
  .description(
    'Replay fixtures, then write the new text into each that is "changed", with the smallest edit. It names those that it refuses, and cannot be forced.',
  )
  .option(...JSON_FLAG)
  .option(
    '--group <id>',
    'write only this change, as "retake run" names it; may be repeated',
    (id: string, earlier: string[] | undefined) => [...(earlier ?? []), id],
  )
  .option('--dry-run', 'write nothing, and print a patch that "git apply" takes')
  .addHelpText(
    'after',
    '\nExamples:\n  retake bless && git diff\n  retake bless sessions/help.session.json\n  retake bless --group 3fa9c2d41b\n  retake bless --dry-run > bless.patch',
  );

replayCommand('review', review)
  .summary('replay, then accept or skip each distinct change')
  .description(
    'Replay fixtures, ask about each distinct change, and bless those that you accept. Answers are lines on stdin: accept (a), skip (s), show-all (d) or quit (q). Quitting keeps the answers so far; Ctrl-C blesses nothing.',
  );

addRecordCommand(program);
addAmendCommand(program);
addImportCommand(program);

program
  .command('check')
  .summary('validate fixtures and config without running anything')
  .description('Validate fixtures and their config. It builds and replays nothing.')
  .argument(...PATHS)
  .option(...JSON_FLAG)
  .action((paths: string[], options: { json?: boolean }) => {
    process.exitCode = check(paths, options);
  });

addListCommand(program);
addExportCommand(program);
addInitCommand(program);
addDoctorCommand(program);
addLspCommand(program);

// A reader such as "head" may leave early. The work goes on, so that the exit status is still true.
process.stdout.on('error', (error) => {
  if (errorCode(error) !== 'EPIPE') fail(error);
});

process.stderr.on('error', () => undefined);

program.parseAsync().catch(fail);

function fail(error: unknown): void {
  const explained = error instanceof CommanderError;
  if (!explained) process.stderr.write(`retake: ${visible(messageOf(error))}\n`);
  process.exitCode = explained && error.exitCode === 0 ? EXIT.ok : EXIT.errored;
}
