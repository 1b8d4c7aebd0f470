import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { excerpt } from '../base/display';
import { groupHunks, type Group } from '../compare/groups';
import type { LocatedHunk } from '../compare/locate';
import { withPool } from '../engine/pool';
import { problemsOf } from '../engine/targets';
import { blessUntilStopped, extentOf } from './blessings';
import { Blocks } from './blocks';
import { EXIT, EXIT_BY_BLESSING, EXIT_BY_VERDICT, worstOf } from './exit-status';
import { replayCommand } from './options';
import { coloursFor, printError, printLines, refuse } from './output';
import { replayWithProgress, type ReplayOptions } from './replaying';
import { stopSignal } from './stop-signal';
import { findTargets } from './targets';
import { printProblems, printText } from './text-report';

type Answer = 'accept' | 'skip' | 'show-all' | 'quit';

const SPELLINGS: readonly (readonly [Answer, ...string[]])[] = [
  ['accept', 'a', 'y', 'yes'],
  ['skip', 's', 'n', 'no'],
  ['show-all', 'd', 'show', 'show all', 'all'],
  ['quit', 'q'],
];
const CHOICES = 'accept (a), skip (s), show-all (d) or quit (q)';

export function addCommand(program: Command): void {
  replayCommand(program, 'review', review)
    .summary('replay, then accept or skip each distinct change')
    .description(
      'Replay fixtures, ask about each distinct change, and bless those that you accept. Answers are lines on stdin: accept (a), skip (s), show-all (d) or quit (q). Quitting keeps the answers so far; Ctrl-C blesses nothing.',
    );
}

async function review(paths: readonly string[], options: ReplayOptions): Promise<number> {
  const { verbose = false } = options;
  const targets = findTargets(paths);
  if (targets.complaint) {
    printProblems(targets.problems);
    return refuse(targets.complaint);
  }

  const signal = stopSignal();
  const results = await withPool(options.jobs, (pool) =>
    replayWithProgress(targets, pool, { signal, verbose, toBless: true }),
  );
  const seconds = process.uptime();
  const changed = results.filter((result) => result.verdict === 'changed');
  const groups = await askAbout(signal.aborted ? [] : groupHunks(changed), signal);
  if (signal.aborted) {
    printError('the review was cancelled, and nothing was blessed.');
    return signal.reason as number;
  }

  const blessings = await blessUntilStopped(changed, { groups }, signal);
  const problems = problemsOf(targets, results);
  printText({ paths, results, problems, blessings, reviewed: true, seconds, verbose });
  if (signal.reason !== undefined) return signal.reason as number;
  const statuses = results.map((result) => {
    const outcome = blessings.outcomes.get(result.path);
    const left = extentOf(result, blessings) === 'all' ? EXIT.ok : EXIT_BY_VERDICT[result.verdict];
    return Math.max(left, outcome ? EXIT_BY_BLESSING[outcome.kind] : EXIT.ok);
  });
  return targets.problems.length > 0 ? EXIT.errored : worstOf(statuses);
}

/** The ids of the groups that were accepted. */
async function askAbout(groups: readonly Group<LocatedHunk>[], signal: AbortSignal): Promise<string[]> {
  if (groups.length === 0) return [];
  const blocks = new Blocks(coloursFor(process.stdout), false, 'show-all');

  // The terminal edits the line itself, so Ctrl-C stays a signal and there is no mode to restore.
  const input = createInterface({ input: process.stdin, terminal: false, crlfDelay: Infinity, signal });
  const lines = input[Symbol.asyncIterator]();
  const accepted: string[] = [];
  try {
    for (const [index, group] of groups.entries()) {
      printLines(blocks.group(group, 'changed'));
      const question = `Change ${index + 1} of ${groups.length}: ${CHOICES}? `;
      let answer: Answer;
      while ((answer = await ask(question, lines)) === 'show-all') printLines(blocks.everyDiff(group));
      printLines(['']);
      if (answer === 'quit') break;
      if (answer === 'accept') accepted.push(group.id);
    }
  } finally {
    input.close();
    process.stdin.destroy();
  }
  return accepted;
}

async function ask(question: string, lines: AsyncIterator<string>): Promise<Answer> {
  for (;;) {
    process.stdout.write(question);
    const line = await lines.next();
    const typed = line.done ? '' : line.value.trim();
    if (line.done || !process.stdin.isTTY) process.stdout.write(`${excerpt(typed)}\n`);
    if (line.done) return 'quit';
    const answer = SPELLINGS.find((spellings) => spellings.includes(typed.toLowerCase()))?.[0];
    if (answer) return answer;
    // A script's later answers were meant for later groups, and would accept the wrong ones.
    if (!process.stdin.isTTY && typed !== '')
      throw new Error(`"${excerpt(typed)}" is not an answer, so nothing was blessed. Use ${CHOICES}.`);
  }
}
