import type { Problem } from '../base/source';
import { driverOf } from '../drivers/drivers';
import { findPlatformMisfit } from '../drivers/platform-fit';
import type { RunContext } from '../drivers/replay';
import { readFixture } from '../formats/formats';
import { firstStep, showsSteps, stepAt, type Fixture } from '../model/fixture';
import { FORMAT } from '../model/schema';
import { CONFIG_NAME } from '../project/config';
import { secretsOf, secretsUsedBy } from '../project/placeholders';
import type { Input, Notice, UserLink } from '../record/user-link';
import { secretsInCommand } from '../secrets/command';
import { describeStoredSecrets } from '../secrets/listing';
import { Redactor } from '../secrets/redactor';
import type { Inbox } from './inbox';
import type { Job, JobEnd } from './protocol';

export async function recordJob(
  job: Extract<Job, { kind: 'record' }>,
  inputs: Inbox<Input>,
  notify: (notice: Notice) => void,
  context: RunContext,
): Promise<JobEnd> {
  const { setting, args, from = 0, built } = job;
  const parsed = readFixture(job.source);
  if (!parsed.ok) return { ok: false, why: parsed.problems[0].message };
  const misfit = findPlatformMisfit(parsed.value, setting, context.scratch);
  if (misfit !== undefined) return { ok: false, why: `${misfit}.` };
  const { metadata } = parsed.value;
  // A harness reads the fixture too, and knows only the format that it was written for.
  const format = setting.driver.can.runsProgram ? FORMAT : metadata.format;
  const fixture = { ...parsed.value, metadata: { ...metadata, format } } satisfies Fixture;
  const secrets = { values: secretsOf(setting.project, secretsUsedBy(fixture, setting.project)), live: true };
  const userLink: UserLink = {
    ...job.recordingMode,
    notify,
    listen: (listener) => inputs.listen(listener),
  };
  const warnings = new Set<string>();
  const heard = { ...context, built, warn: ({ message }: Problem) => warnings.add(message) };
  const runs = await driverOf(setting, metadata).load();
  const recorded = await runs.record({ fixture, args, from, setting, secrets, userLink }, heard);
  if (recorded.kind === 'recorded') {
    const { newRun } = recorded;
    const mayHoldSecrets =
      !job.recordingMode.again && secretsInCommand(firstStep(stepAt(fixture, -1))).length > 0;
    const saved = mayHoldSecrets ? readFixture(newRun) : undefined;
    const stored = saved?.ok ? describeStoredSecrets(firstStep(stepAt(saved.value, -1)), CONFIG_NAME) : [];
    return { ok: true, newRun, warnings: [...warnings, ...stored] };
  }
  if (recorded.kind === 'cancelled') return { ok: false, why: 'the recording was cancelled.' };
  if (recorded.kind === 'skipped') return { ok: false, why: `it skips itself here: ${recorded.reason}.` };
  const { range, path, message } = recorded.problem;
  const line =
    showsSteps(fixture) && job.recordingMode.again && path === job.source.path
      ? `line ${range.start.line + 1}: `
      : '';
  return { ok: false, why: line + new Redactor(secrets.values).hide(message) };
}
