import { fieldName, sidesOf } from '../compare/fields';
import type { RunContext } from '../drivers/replay';
import { readFixture } from '../formats/formats';
import { secretsOf } from '../project/placeholders';
import { hidden } from '../secrets/shown';
import { amendedBy, replayLeniently } from './lenient-replay';
import type { Job, JobEnd } from './protocol';

export async function amendJob(
  { setting, source }: Extract<Job, { kind: 'amend' }>,
  context: RunContext,
): Promise<JobEnd> {
  const hide = (text: string) => hidden(text, secretsOf(setting.project));
  const fixture = readFixture(source);
  if (!fixture.ok) return { ok: false, why: fixture.problems[0].message };
  const replay = await replayLeniently(fixture.value, setting, context);
  const amended = amendedBy(fixture.value, replay);
  if (typeof amended === 'string') return { ok: false, why: hide(amended) };
  const fields = replay.amendments.flatMap(({ call, differences }) =>
    differences.map((difference) => {
      const [before = '', after = ''] = sidesOf(difference).map(hide);
      return { call, field: fieldName(difference.path), before, after };
    }),
  );
  return { ok: true, newRun: amended.source, fields };
}
