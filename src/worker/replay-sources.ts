import { withoutLeaks } from '../compare/leaks';
import type { Result } from '../compare/result';
import { secretsOf } from '../project/placeholders';
import type { RunContext } from '../runners/replay';
import type { Job } from './protocol';
import { replayJob } from './replay-job';

/** Gives each result as soon as it is known, fit to be shown. Only a Go harness replays several fixtures as one. */
export async function replaySources(
  job: Extract<Job, { kind: 'replay' }>,
  context: RunContext,
  onResult: (result: Result) => void,
): Promise<void> {
  const secrets = secretsOf(job.setting.project);
  const batches = job.setting.runner.kind === 'go' ? [job.sources] : job.sources.map((source) => [source]);
  for (const sources of batches) {
    await replayJob({ ...job, sources }, context, (result) => {
      const needed = job.lean && result.verdict === 'passed' ? { ...result, evidence: undefined } : result;
      onResult(withoutLeaks(needed, secrets));
    });
  }
}
