import { withoutLeaks } from '../compare/hidden-result';
import type { Result } from '../compare/result';
import type { RunContext } from '../drivers/replay';
import { secretsOf } from '../project/placeholders';
import type { Job } from './protocol';
import { replayJob } from './replay-job';

/** Gives each result as soon as it is known, fit to be shown. */
export async function replaySources(
  job: Extract<Job, { kind: 'replay' }>,
  context: RunContext,
  onResult: (result: Result) => void,
): Promise<void> {
  const secrets = secretsOf(job.setting.project);
  await replayJob(job, context, (result) => onResult(withoutLeaks(result, secrets)));
}
