#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { messageOf, visible } from '../base/display';
import { errorCode } from '../os/disk';
import { EXIT } from './exit-status';

/** In the order of the help. Only the one that is called is loaded. */
const COMMANDS = new Map<string, () => Promise<{ addCommand(program: Command): void }>>([
  ['run', () => import('./run')],
  ['bless', () => import('./bless')],
  ['review', () => import('./review')],
  ['diff', () => import('./diff')],
  ['record', () => import('./record')],
  ['amend', () => import('./amend')],
  ['import', () => import('./import')],
  ['serve', () => import('./serve')],
  ['check', () => import('./check')],
  ['list', () => import('./list')],
  ['export', () => import('./export')],
  ['init', () => import('./init')],
  ['doctor', () => import('./doctor')],
  ['lsp', () => import('./lsp')],
  ['mcp', () => import('./mcp')],
]);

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

// A reader such as "head" may leave early. The work goes on, so that the exit status is still true.
process.stdout.on('error', (error) => {
  if (errorCode(error) !== 'EPIPE') fail(error);
});

process.stderr.on('error', () => undefined);

const [name = ''] = process.argv.slice(2);
start().catch(fail);

async function start(): Promise<void> {
  const called = COMMANDS.get(name);
  for (const load of called ? [called] : COMMANDS.values()) (await load()).addCommand(program);
  await program.parseAsync();
}

function fail(error: unknown): void {
  const explained = error instanceof CommanderError;
  if (!explained) process.stderr.write(`retake: ${visible(messageOf(error))}\n`);
  process.exitCode = explained && error.exitCode === 0 ? EXIT.ok : EXIT.errored;
}
