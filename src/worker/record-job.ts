import { readFixture } from '../formats/formats';
import { CONFIG_NAME } from '../project/config';
import { secretsOf, secretsUsedBy } from '../project/placeholders';
import type { Desk, Input, Notice } from '../runners/record/desk';
import { recordByGo } from '../runners/record/go';
import { recordProcess } from '../runners/record/process';
import type { RunContext } from '../runners/replay';
import { secretsInCommand } from '../secrets/command';
import { describeStoredSecrets } from '../secrets/listing';
import { Redactor } from '../secrets/redactor';
import { firstStep } from '../session/fixture';
import type { Fixture } from '../session/fixture';
import { FORMAT } from '../session/schema';
import type { Problem } from '../session/source';
import type { Job, JobEnd } from './protocol';

/** Holds the person's input until the program is there to take it. */
export class Inbox {
  private early: Input[] = [];
  private listener: ((input: Input) => void) | undefined;

  put(input: Input): void {
    if (this.listener) this.listener(input);
    else this.early.push(input);
  }

  listen(listener: (input: Input) => void): void {
    this.listener = listener;
    for (const input of this.early.splice(0)) listener(input);
  }
}

export async function recordJob(
  job: Extract<Job, { kind: 'record' }>,
  inbox: Inbox,
  notify: (notice: Notice) => void,
  context: RunContext,
): Promise<JobEnd> {
  const { setting, args, goProgram } = job;
  const parsed = readFixture(job.source);
  if (!parsed.ok) return { ok: false, why: parsed.problems[0].message };
  const { metadata } = parsed.value;
  // A harness reads the fixture too, and knows only the format that it was written for.
  const format = setting.runner.kind === 'process' ? FORMAT : metadata.format;
  const fixture = { ...parsed.value, metadata: { ...metadata, format } } satisfies Fixture;
  const secrets = { values: secretsOf(setting.project, secretsUsedBy(fixture, setting.project)), live: true };
  const desk: Desk = { ...job.manner, notify, listen: (listener) => inbox.listen(listener) };
  const warnings = new Set<string>();
  const heard = { ...context, warn: ({ message }: Problem) => warnings.add(message) };
  const recorded = await (goProgram
    ? recordByGo(fixture, args, goProgram, setting, secrets, desk, heard)
    : recordProcess(fixture, args, setting, secrets, desk, heard));
  if (recorded.kind === 'recorded') {
    const { take } = recorded;
    const mayHoldSecrets = !job.manner.again && secretsInCommand(firstStep(fixture)).length > 0;
    const saved = mayHoldSecrets ? readFixture({ ...job.source, text: take }) : undefined;
    const stored = saved?.ok ? describeStoredSecrets(firstStep(saved.value), CONFIG_NAME) : [];
    return { ok: true, take, warnings: [...warnings, ...stored] };
  }
  if (recorded.kind === 'cancelled') return { ok: false, why: 'the recording was cancelled.' };
  return {
    ok: false,
    why: new Redactor(secrets.values).hide(recorded.problem.message),
  };
}
