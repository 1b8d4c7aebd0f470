import type { Command } from 'commander';
import { encodeBytes } from '../base/bytes';
import { commandLine, visible } from '../base/display';
import type { Result } from '../compare/result';
import { describeUnknownGroups, type Blessings } from '../engine/bless/blessings';
import { patchOf } from '../engine/bless/patch';
import { withPool } from '../engine/pool';
import { problemsOf } from '../engine/targets';
import { blessUntilStopped } from './blessings';
import { EXIT, EXIT_BY_BLESSING, EXIT_BY_VERDICT, worstOf } from './exit-status';
import { printJson } from './json-report';
import { JSON_FLAG, replayCommand } from './options';
import { printError, refuse } from './output';
import { replayWithProgress, type ReplayOptions } from './replaying';
import { stopSignal } from './stop-signal';
import { asArgument, findTargets } from './targets';
import { printProblems, printText } from './text-report';

export interface BlessFlags extends ReplayOptions {
  group?: string[];
  dryRun?: boolean;
}

export function addCommand(program: Command): void {
  replayCommand(program, 'bless', bless)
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
}

async function bless(paths: readonly string[], flags: BlessFlags): Promise<number> {
  const { group: groups, dryRun, verbose = false } = flags;
  // With --dry-run, stdout is the patch's alone.
  const stream = dryRun ? process.stderr : process.stdout;
  const targets = findTargets(paths);
  if (targets.complaint) {
    if (flags.json) printJson([], targets.problems, { patch: dryRun ? '' : undefined });
    else printProblems(targets.problems, stream);
    return refuse(targets.complaint);
  }

  const signal = stopSignal();
  const results = await withPool(flags.jobs, (pool) =>
    replayWithProgress(targets, pool, { signal, verbose, toBless: true }),
  );
  const unknown = describeUnknownGroups(results, groups);
  const blessings =
    signal.aborted || unknown ? undefined : await blessUntilStopped(results, { groups, dryRun }, signal);
  const patch = dryRun ? (blessings ? patchFor(results, blessings) : '') : undefined;

  const problems = problemsOf(targets, results);
  if (flags.json) {
    printJson(results, problems, { outcomes: blessings?.outcomes, groups, patch });
  } else {
    if (patch) process.stdout.write(process.stdout.isTTY ? visible(patch) : encodeBytes(patch));
    printText({ paths, results, problems, blessings, seconds: process.uptime(), verbose }, stream);
  }

  if (signal.aborted) return signal.reason as number;
  if (!blessings) {
    const listing = commandLine(['retake', 'run', ...paths.map(asArgument)]);
    return refuse(`${unknown ?? ''} "${listing}" shows the current ids.`);
  }
  const statuses = results.map(({ path, verdict }) => {
    const outcome = blessings.outcomes.get(path);
    if (outcome) return EXIT_BY_BLESSING[outcome.kind];
    // A change outside the groups was not asked for, so it was not refused.
    return verdict === 'changed' ? EXIT.ok : EXIT_BY_VERDICT[verdict];
  });
  return targets.problems.length > 0 ? EXIT.errored : worstOf(statuses);
}

function patchFor(results: readonly Result[], blessings: Blessings): string {
  const { text, applyIn } = patchOf(results, blessings, process.cwd());
  if (applyIn !== undefined) {
    const command = commandLine(['git', '-C', applyIn, 'apply']);
    printError(`the patch changes files outside this folder, which git would pass over. Use: ${command}`);
  }
  return text;
}
