import { visible } from '../base/display';
import type { Result } from '../compare/result';
import type { ArtifactsWriter } from '../engine/artifacts/write';
import type { Pool } from '../engine/pool';
import { runFixtures } from '../engine/run';
import { EXIT, EXIT_BY_VERDICT } from './exit-status';
import { ProgressLine } from './output';
import { shownPath, type Targets } from './targets';

export interface ReplayOptions {
  json?: boolean;
  jobs?: number;
  verbose?: boolean;
}

/** In the order of `fixtures`, so that a report does not depend on which replay ended first. */
export async function replayWithProgress(
  { fixtures, projects }: Pick<Targets, 'fixtures' | 'projects'>,
  pool: Pool,
  {
    signal,
    verbose,
    toBless,
    artifacts,
  }: { signal: AbortSignal; verbose?: boolean; toBless?: boolean; artifacts?: ArtifactsWriter },
): Promise<Result[]> {
  const progress = new ProgressLine();
  const results = new Map<string, Result>();
  let failing = 0;
  /** Those that take long, with the step that each has come to. */
  const slow = new Map<string, string>();
  const showCount = () => {
    const [running] = slow.values();
    progress.show(
      `Replaying ${results.size}/${fixtures.length}${failing > 0 ? `, ${failing} failing` : ''}${running ? `; ${running}` : ''}`,
    );
  };
  try {
    await runFixtures(fixtures, projects, pool, {
      signal,
      lean: true,
      artifacts: artifacts !== undefined,
      onStart: showCount,
      onStep({ path, index, count }) {
        slow.set(path, `${visible(shownPath(path))} is at step ${index + 1}/${count}`);
        showCount();
      },
      onBuildOutput(text) {
        if (verbose) {
          progress.clear();
          process.stderr.write(visible(text));
        } else {
          progress.show('Building…');
        }
      },
      onResult(replayed) {
        const result = artifacts?.write(replayed) ?? replayed;
        slow.delete(result.path);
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
