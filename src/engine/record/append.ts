import { LOCKED } from '../../compare/advice';
import { findObstacle, loadFixture, NO_STEPS_IN_HARNESS } from '../../drivers/check';
import { formatFor } from '../../formats/formats';
import { eventsOf, stepAt, type Fixture } from '../../model/fixture';
import { faceOf } from '../../model/flow';
import { terminalSize } from '../../model/terminal';
import { fixtureTest } from '../../project/discover';
import type { Projects } from '../../project/projects';
import { describeEarlyPassword } from '../../record/passwords';
import { remarksOn } from '../../record/remarks';
import type { Pool } from '../pool';
import { collectResults } from '../run';
import { fixtureWriter, rewriteTo, type Buffers, type Rewrite } from '../write';
import { describeSkew } from './clock';
import { describeProblem, type Person } from './person';
import { planStep, recordStep, type NewRecording } from './record';

export interface Appended {
  fixture: Fixture;
  rewrite: Rewrite;
}

/** Replays the steps of the fixture at `request.target`, and records one more. Whatever goes wrong, the file stays as it was. */
export async function appendStep(
  request: NewRecording,
  projects: Projects,
  pool: Pool,
  person: Person,
  buffers?: Buffers,
): Promise<Appended | string> {
  const [source, found] = [projects.read(request.target), projects.settingOf(request.target)];
  if (!source.ok) return source.problems[0].message;
  if (!found.ok) return describeProblem(person, found.problems[0]);
  if (!found.value.driver.can.runsProgram) return NO_STEPS_IN_HARNESS;

  // A page of prose becomes a transcript with its first command.
  const loaded = formatFor(source.value).transcripts?.findNoFixture(source.value)
    ? undefined
    : loadFixture(source, found.value);
  if (loaded && !loaded.ok) return describeProblem(person, loaded.problems[0]);
  const old = loaded?.value;
  const obstacle = old && findObstacle(old, found.value);
  if (obstacle) return describeProblem(person, obstacle);
  if (old?.metadata.locked) return LOCKED;
  if (faceOf(request) ?? (old && faceOf(old.metadata)))
    return 'a flow is one command, and takes no more steps. To add an action, write it into the fixture and record that again.';
  if (request.terminal && old && !old.metadata.terminal)
    return 'its steps run without a terminal, and all steps of a fixture run alike. Record a new fixture.';

  const fault = old && (await findChangedOutputs(old, projects, pool, person));
  if (fault) return fault;

  const size = old && terminalSize(old.metadata);
  const asOthers = size ? { ...request, terminal: size, fixedSize: true } : request;
  const planned = await planStep(source.value, old, asOthers, found.value, person);
  if (typeof planned === 'string') return planned;
  const skew = describeSkew(planned.draft, planned.setting);
  if (skew) person.say(skew);
  const fixture = await recordStep(planned.draft, old, asOthers, planned.setting, pool, person);
  if (typeof fixture === 'string') return fixture;

  const rewrite = rewriteTo(source.value, fixture.source);
  const outcome = await fixtureWriter(buffers)(rewrite);
  if (outcome.kind !== 'written') return outcome.reason;
  person.say(`Added step ${fixture.steps.length} to ${person.nameOf(request.target)}`);
  for (const { path, after } of rewrite.others ?? [])
    person.say(`${after === undefined ? 'Deleted' : 'Wrote'} ${person.nameOf(path)}`);
  for (const warning of describeEarlyPassword(stepAt(fixture, -1), found.value.project.config.plainPrompts))
    person.say(`Warning: ${warning}`);
  for (const remark of remarksOn(stepAt(fixture, -1), fixtureTest(projects)(request.target), false))
    person.say(remark);
  return { fixture, rewrite };
}

/** A transcript expects its files at the end, and a new last step will write those expectations anew. So they must hold now. */
async function findChangedOutputs(
  old: Fixture,
  projects: Projects,
  pool: Pool,
  { signal }: Person,
): Promise<string | undefined> {
  if (!old.transcript || eventsOf(old, 'file').length === 0) return undefined;
  const [result] = await collectResults([old.source.path], projects, pool, { signal, once: true });
  const holds =
    result?.verdict === 'passed' ||
    (result?.verdict === 'changed' && result.hunks.every(({ channel }) => channel === 'stdout'));
  return holds
    ? undefined
    : `it expects files, and is ${result?.verdict ?? 'not run'}: ${result?.reason ?? ''}. Make it pass first.`;
}
