import { InvalidArgumentError, type Command } from 'commander';
import { parseJobs } from '../engine/record/options';
import type { ReplayOptions } from './replaying';

export const PATHS = ['[paths...]', 'fixtures, or folders to search (default: the current folder)'] as const;
export const JSON_FLAG = ['--json', 'print one JSON document on stdout, and nothing else there'] as const;

/** Commander takes the next word as a value even if it is a flag, which would then be lost. */
export function parseOutputPath(text: string): string {
  if (!/^-./.test(text)) return text;
  throw new InvalidArgumentError(`Give a path, not a flag. If that is the path, write ./${text}`);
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
