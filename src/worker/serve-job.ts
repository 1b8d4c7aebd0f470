import type { Problem } from '../base/source';
import { servePeers } from '../drivers/prepare/serve';
import type { RunContext } from '../drivers/replay';
import { readFixture } from '../formats/formats';
import type { Serving } from '../model/serving';
import type { Input } from '../record/user-link';
import type { Inbox } from './inbox';
import type { Job, JobEnd } from './protocol';

/** It serves until its input ends. */
export async function serveJob(
  { source, setting, work }: Extract<Job, { kind: 'serve' }>,
  inputs: Inbox<Input>,
  onServing: (serving: Serving) => void,
  context: RunContext,
): Promise<JobEnd> {
  const fixture = readFixture(source);
  if (!fixture.ok) return { ok: false, why: fixture.problems[0].message };
  const warnings = new Set<string>();
  const heard = { ...context, warn: ({ message }: Problem) => warnings.add(message) };
  const outcome = await servePeers(fixture.value, setting, work, heard, (serving, signal) => {
    onServing(serving);
    return new Promise((resolve) => {
      inputs.listen(() => resolve());
      signal.addEventListener('abort', () => resolve());
    });
  });
  if (outcome.kind === 'served') return { ok: true, fault: outcome.fault, warnings: [...warnings] };
  return { ok: false, why: outcome.kind === 'errored' ? outcome.problem.message : 'it was cancelled.' };
}
