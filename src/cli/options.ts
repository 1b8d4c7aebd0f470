import { InvalidArgumentError } from 'commander';
import type { Command } from 'commander';
import type { ReplayOptions } from './replaying';

export const PATHS = ['[paths...]', 'fixtures, or folders to search (default: the current folder)'] as const;
export const JSON_FLAG = ['--json', 'print one JSON document on stdout, and nothing else there'] as const;

export function parseJobs(value: string): number {
  if (!/^[1-9]\d{0,3}$/.test(value)) throw new InvalidArgumentError('Give a whole number from 1 to 9999.');
  return Number(value);
}

/** What the commands that start with a replay have in common. */
export function replayCommand(
  program: Command,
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
