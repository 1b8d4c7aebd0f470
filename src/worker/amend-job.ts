import { mapStrings } from '../base/values';
import { fieldName, sidesOf } from '../compare/fields';
import type { RunContext } from '../drivers/replay';
import { formatFor, readFixture } from '../formats/formats';
import type { Amendment } from '../model/amendment';
import type { Fixture } from '../model/fixture';
import type { AddedCall } from '../model/new-call';
import { secretsOf } from '../project/placeholders';
import { hidden } from '../secrets/shown';
import { amendedBy, replayLeniently } from './lenient-replay';
import { addCalls } from './new-calls/add-calls';
import type { Job, JobEnd } from './protocol';

export async function amendJob(
  { setting, source, supply }: Extract<Job, { kind: 'amend' }>,
  context: RunContext,
): Promise<JobEnd> {
  const hide = (text: string) => hidden(text, secretsOf(setting.project));
  const end = (
    amended: Fixture | string,
    amendments: readonly Amendment[],
    added: AddedCall[] = [],
  ): JobEnd => {
    if (typeof amended === 'string') return { ok: false, why: hide(amended) };
    const fields = amendments.flatMap(({ call, differences }) =>
      differences.map((difference) => {
        const [before = '', after = ''] = sidesOf(difference).map(hide);
        return { call, field: fieldName(difference.path), before, after };
      }),
    );
    return { ok: true, newRun: amended.source, fields, added };
  };
  const fixture = readFixture(source);
  if (!fixture.ok) return { ok: false, why: fixture.problems[0].message };
  if (!supply) {
    const replay = await replayLeniently(fixture.value, setting, context);
    return end(amendedBy(fixture.value, replay), replay.amendments);
  }

  const completion = await addCalls(fixture.value, setting, supply, context);
  if (completion.kind === 'refused') return { ok: false, why: hide(completion.why) };
  if (completion.kind === 'asks') return { ok: true, question: mapStrings(completion.question, hide) };
  const { amendments, added } = completion;
  return end(formatFor(source).withRequests(completion.fixture, amendments), amendments, added);
}
