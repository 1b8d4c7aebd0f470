import { constants } from 'node:os';
import type { Result } from '../compare/result';
import { blessResults } from '../engine/bless';
import type { BlessOutcome } from '../engine/bless';
import { distinctProblems } from '../engine/check';
import { runFixtures } from '../engine/run';
import { visible } from '../session/display';
import { EXIT, EXIT_BY_BLESSING, EXIT_BY_VERDICT } from './exit-status';
import { printJson } from './json-report';
import { findTargets, openProjects } from './targets';
import type { Targets } from './targets';
import { complain, ProgressLine } from './terminal';
import { printText, problemLine } from './text-report';
import { withPool } from './workers';

export interface ReplayOptions {
  json?: boolean;
  jobs?: number;
  verbose?: boolean;
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function run(paths: readonly string[], options: ReplayOptions): Promise<number> {
  return replayAndReport(paths, options, false);
}

export function bless(paths: readonly string[], options: ReplayOptions): Promise<number> {
  return replayAndReport(paths, options, true);
}

async function replayAndReport(
  paths: readonly string[],
  options: ReplayOptions,
  blessing: boolean,
): Promise<number> {
  const targets = findTargets(paths);
  const { problems } = targets;
  if (targets.complaint) {
    if (options.json) printJson([], problems);
    else process.stdout.write(problems.map((problem) => `${problemLine(problem)}\n`).join(''));
    complain(targets.complaint);
    return EXIT.errored;
  }

  const cancel = new AbortController();
  for (const name of STOP_SIGNALS) process.once(name, () => cancel.abort(128 + constants.signals[name]));
  const results = await replay(targets, options, blessing, cancel.signal);
  const blessings = blessing && !cancel.signal.aborted ? await blessChanged(results) : undefined;

  const shown = distinctProblems([...problems, ...results.flatMap((result) => result.warnings ?? [])]);
  if (options.json) printJson(results, shown, blessings);
  else
    printText({
      paths,
      results,
      problems: shown,
      blessings,
      seconds: process.uptime(),
      verbose: options.verbose ?? false,
    });

  if (cancel.signal.aborted) return cancel.signal.reason as number;
  const statuses = results.map(({ path: file, verdict }) => {
    const outcome = blessings?.get(file);
    return outcome ? EXIT_BY_BLESSING[outcome.kind] : EXIT_BY_VERDICT[verdict];
  });
  return statuses.reduce(
    (worst, status) => Math.max(worst, status),
    problems.length > 0 ? EXIT.errored : EXIT.ok,
  );
}

async function blessChanged(results: readonly Result[]): Promise<Map<string, BlessOutcome>> {
  const changed = results.filter((result) => result.verdict === 'changed');
  // The config is read afresh, or a change to it during the replays would go unseen.
  const outcomes = await blessResults(changed, openProjects());
  for (const { path: file, verdict } of results) {
    if (verdict === 'diverged' || verdict === 'unstable')
      outcomes.set(file, { kind: 'refused', reason: 'only a "changed" fixture can be blessed.' });
  }
  return outcomes;
}

/** In the order of their paths, so that a report does not depend on which replay ended first. */
async function replay(
  { fixtures, projects }: Targets,
  options: ReplayOptions,
  blessing: boolean,
  signal: AbortSignal,
): Promise<Result[]> {
  const progress = new ProgressLine();
  const results = new Map<string, Result>();
  let failing = 0;
  const showCount = () =>
    progress.show(`Replaying ${results.size}/${fixtures.length}${failing > 0 ? `, ${failing} failing` : ''}`);
  try {
    await withPool(options.jobs, (pool) =>
      runFixtures(fixtures, projects, pool, {
        signal,
        onStart: showCount,
        onBuildOutput(text) {
          if (options.verbose) {
            progress.clear();
            process.stderr.write(visible(text));
          } else {
            progress.show('Building…');
          }
        },
        onResult(result) {
          results.set(
            result.path,
            blessing && result.verdict === 'changed' ? result : { ...result, evidence: undefined },
          );
          if (EXIT_BY_VERDICT[result.verdict] !== EXIT.ok) failing++;
          showCount();
        },
      }),
    );
  } finally {
    progress.clear();
  }
  return fixtures.flatMap((file) => results.get(file) ?? []);
}
