import { visible } from '../base/display';
import { isFailure, skippedResult, type Result } from '../compare/result';
import type { ArtifactsWriter } from '../engine/artifacts/write';
import type { Pool } from '../engine/pool';
import { runFixtures } from '../engine/run';
import { removeKeptFolder } from '../os/kept-folders';
import { ProgressLine } from './output';
import { shownPath, type Targets } from './targets';

export interface ReplayOptions {
  json?: boolean;
  jobs?: number;
  verbose?: boolean;
  keep?: boolean;
  bail?: boolean;
  /** False under `--no-build`. */
  build?: boolean;
}

const BAILED = '--bail stopped the run at the first failure';

/** In the order of `fixtures`, so that a report does not depend on which replay ended first. */
export async function replayWithProgress(
  { fixtures, projects }: Pick<Targets, 'fixtures' | 'projects'>,
  pool: Pool,
  options: ReplayOptions & { signal: AbortSignal; toBless?: boolean; artifacts?: ArtifactsWriter },
): Promise<Result[]> {
  const { verbose, toBless, artifacts } = options;
  const bailing = new AbortController();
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
      signal: AbortSignal.any([options.signal, bailing.signal]),
      lean: true,
      artifacts: artifacts !== undefined,
      keep: options.keep,
      skipBuild: options.build === false,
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
      onResult(given) {
        const replayed = bailing.signal.aborted ? afterBail(given) : given;
        const result = artifacts?.write(replayed) ?? replayed;
        slow.delete(result.path);
        const keepsEvidence = toBless && result.verdict === 'changed';
        results.set(result.path, keepsEvidence ? result : { ...result, evidence: undefined });
        if (isFailure(result.verdict)) failing++;
        if (options.bail && failing > 0) bailing.abort();
        showCount();
      },
    });
  } finally {
    progress.clear();
  }
  return fixtures.flatMap((file) => results.get(file) ?? []);
}

/** A failure that comes in after the first may be the stop's own doing, so it does not count. */
function afterBail(result: Result): Result {
  if (!result.cutShort && !isFailure(result.verdict)) return result;
  if (result.kept !== undefined) removeKeptFolder(result.kept);
  return { ...skippedResult(result.path), reason: BAILED };
}
