import { amendFixture } from '../bless/amend';
import type { Amendment } from '../compare/fields';
import { fieldName, sidesOf } from '../compare/fields';
import { nameSecrets } from '../compare/leaks';
import type { Result } from '../compare/result';
import { secretsOf } from '../project/placeholders';
import type { RunContext } from '../runners/replay';
import { parseFixture } from '../session/fixture';
import type { Job, JobEnd } from './protocol';
import { replayJob } from './replay-job';

/** Runs the program itself against peers that answer a request though its fields differ. */
export async function amendJob(
  { setting, source }: Extract<Job, { kind: 'amend' }>,
  context: RunContext,
): Promise<JobEnd> {
  const hide = (text: string) => nameSecrets(text, secretsOf(setting.project));
  const [amendments, results]: [Amendment[], Result[]] = [[], []];
  await replayJob(
    { kind: 'replay', setting: { ...setting, runner: { kind: 'process' } }, sources: [source], once: true },
    // A harness may tell a field at its default value from a missing one.
    {
      ...context,
      amending: { exact: setting.runner.kind !== 'process', note: (each) => amendments.push(each) },
    },
    (result) => results.push(result),
  );
  const [fixture, [result]] = [parseFixture(source), results];
  if (!fixture.ok || (result?.verdict !== 'passed' && result?.verdict !== 'changed')) {
    const more =
      result?.verdict === 'diverged' ? '. That is more than the fields of a request: record it again.' : '';
    return { ok: false, why: hide(`${result?.reason ?? 'it gave no result'}${more}`) };
  }
  const amended = amendFixture(fixture.value, amendments);
  if (typeof amended === 'string') return { ok: false, why: amended };
  const fields = amendments.flatMap(({ call, differences }) =>
    differences.map((difference) => {
      const [before = '', after = ''] = sidesOf(difference).map(hide);
      return { call, field: fieldName(difference.path), before, after };
    }),
  );
  return { ok: true, take: amended.source.text, fields };
}
