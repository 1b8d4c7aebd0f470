import { visible } from '../base/display';
import type { Problem } from '../base/source';
import type { Result } from '../compare/result';
import { distinctProblems } from '../engine/check';
import type { Pool } from '../engine/pool';
import { runFixtures } from '../engine/run';
import { EXIT, EXIT_BY_VERDICT } from './exit-status';
import { ProgressLine } from './output';
import type { Targets } from './targets';

export interface ReplayOptions {
  json?: boolean;
  jobs?: number;
  verbose?: boolean;
}

/** In the order of `fixtures`, so that a report does not depend on which replay ended first. */
export async function replayWithProgress(
  { fixtures, projects }: Pick<Targets, 'fixtures' | 'projects'>,
  pool: Pool,
  { signal, verbose, toBless }: { signal: AbortSignal; verbose?: boolean; toBless?: boolean },
): Promise<Result[]> {
  const progress = new ProgressLine();
  const results = new Map<string, Result>();
  let failing = 0;
  const showCount = () =>
    progress.show(`Replaying ${results.size}/${fixtures.length}${failing > 0 ? `, ${failing} failing` : ''}`);
  try {
    await runFixtures(fixtures, projects, pool, {
      signal,
      lean: true,
      onStart: showCount,
      onBuildOutput(text) {
        if (verbose) {
          progress.clear();
          process.stderr.write(visible(text));
        } else {
          progress.show('Building…');
        }
      },
      onResult(result) {
        const keepsEvidence = toBless && result.verdict === 'changed';
        results.set(result.path, keepsEvidence ? result : { ...result, evidence: undefined });
        if (EXIT_BY_VERDICT[result.verdict] !== EXIT.ok) failing++;
        showCount();
      },
    });
  } finally {
    progress.clear();
  }
  return fixtures.flatMap((file) => results.get(file) ?? []);
}

export function problemsOf({ problems }: Targets, results: readonly Result[]): Problem[] {
  return distinctProblems([...problems, ...results.flatMap((result) => result.warnings ?? [])]);
}
