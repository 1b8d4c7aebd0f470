import { setTimeout as delay } from 'node:timers/promises';
import { counted } from '../../base/display';
import { REPLAY_BUDGET_MS, unlessOutOfTime } from '../../compare/budget';
import { fittingMasks } from '../../compare/fitting-masks';
import { adviceWithoutMasks } from '../../compare/mask-advice';
import type { Result } from '../../compare/result';
import { masksSettle, suggestMasks } from '../../compare/suggest-masks';
import { formatFor } from '../../formats/formats';
import { applyEdits } from '../../json/splice';
import type { Fixture } from '../../model/fixture';
import { describeChannel } from '../../model/hunks';
import { spellMasks } from '../../model/mask-schema';
import { recordedRun, textsOfRun } from '../../model/run';
import type { Mask } from '../../model/schema';
import { isOutbound, trafficOf } from '../../model/traffic';
import type { Projects } from '../../project/projects';
import { describeMaskPlaces } from '../../project/rules';
import { findWildcards } from '../../record/wildcards';
import type { Pool } from '../pool';
import { collectResults } from '../run';
import { fixtureWriter, rewriteTo } from '../write';
import { agrees, type Person } from './person';
import { verifyClock } from './verify-clock';

const LINES_SHOWN = 10;
/** A hash may be of the time too, as a commit's is. */
const MAY_BE_CLOCK = /\d:\d\d:\d|[\da-f]{7}|\d{4}-?\d\d-?\d\d[-_T]\d\d/;

/** Replays a fresh recording once, if asked to. Where its output varies, it shows that and proposes the clock or masks. */
export async function verifyRecording(
  saved: Fixture,
  unasked: boolean,
  projects: Projects,
  pool: Pool,
  person: Person,
  write = fixtureWriter(),
): Promise<void> {
  if (
    !unasked &&
    !(await agrees(
      person,
      'Replay it once, to see whether its output is steady? That runs the command again.',
    ))
  ) {
    if (!person.attends)
      person.say('It has not been replayed. --verify does that, by running the command again.');
    return;
  }
  // A replay within the same second would show a clock as steady.
  const requests = trafficOf(saved)
    .filter(isOutbound)
    .map(({ data }) => JSON.stringify(data));
  const run = recordedRun(saved);
  const shapes = JSON.stringify(run.map(({ output }) => [...(output.shapes ?? [])]));
  if ([...textsOfRun(run), shapes, ...requests].some((text) => MAY_BE_CLOCK.test(text))) await delay(1000);
  const { path } = saved.source;
  const replay = async ({ source }: Fixture): Promise<Result | undefined> => {
    const listener = { signal: person.signal, once: true };
    return (await collectResults([path], projects.withSources([source]), pool, listener))[0];
  };
  const [first, setting] = [await replay(saved), projects.settingOf(path)];
  for (const { message } of first?.warnings ?? []) person.say(`Warning, of the replay: ${message}`);
  const { fixture, result } =
    first && setting.ok
      ? await verifyClock({ fixture: saved, result: first }, setting.value, { person, replay, write })
      : { fixture: saved, result: first };
  if (result?.verdict === 'passed') person.say('The replay passed.');
  else if (result?.verdict !== 'changed') {
    person.say(`The replay is ${result?.verdict ?? 'missing'}: ${result?.reason ?? ''}`);
    for (const line of result?.detail?.split('\n') ?? []) person.say(`  ${line}`);
  } else {
    showVariation(result, person);
    if (await offerWildcards(fixture, result, person, write)) return;
    const takesMasks = setting.ok && setting.value.driver.can.takesAdditions;
    const proposal = takesMasks ? proposalFor(fixture, result) : undefined;
    if (proposal?.masks.length) await offerMasks(fixture, proposal, person, write);
    if (proposal?.suffice) return;
    const advice = proposal
      ? adviceWithoutMasks(result.hunks, result.masks ?? [])
      : 'Make the output steady.';
    person.say(`${advice} Until then the fixture will be "unstable".`);
  }
}

interface Proposal {
  masks: Mask[];
  suffice: boolean;
}

/** The narrowest masks that settle it all, as the quick fix offers them; or else any that settle a part. */
function proposalFor(fixture: Fixture, { evidence, hunks, masks: existing = [] }: Result): Proposal {
  const fitting =
    evidence &&
    unlessOutOfTime(REPLAY_BUDGET_MS, () =>
      fittingMasks(fixture, recordedRun(fixture), evidence.actual, evidence.rules, true),
    );
  if (fitting?.length) return { masks: fitting, suffice: true };
  const masks = suggestMasks(hunks, existing);
  return { masks, suffice: masksSettle(hunks, [...existing, ...masks]) };
}

function showVariation({ path, hunks }: Result, person: Person): void {
  person.say('The output varies from run to run:');
  for (const hunk of hunks.slice(0, LINES_SHOWN)) {
    const { range, removed, added } = hunk;
    person.say(`${person.nameOf(path)}:${range.start.line + 1}: ${describeChannel(hunk)}`);
    for (const line of removed.slice(0, LINES_SHOWN)) person.say(`  recorded: ${line.trimEnd()}`);
    for (const line of added.slice(0, LINES_SHOWN)) person.say(`  replayed: ${line.trimEnd()}`);
  }
  if (hunks.length > LINES_SHOWN) person.say(`and in ${counted(hunks.length - LINES_SHOWN, 'more place')}`);
}

async function offerMasks(
  fixture: Fixture,
  { masks, suffice }: Proposal,
  person: Person,
  write: ReturnType<typeof fixtureWriter>,
): Promise<void> {
  person.say(
    `These masks would ignore ${suffice ? 'it' : 'only part of it'}, ${describeMaskPlaces(fixture)}:`,
  );
  person.say(`  "masks": ${spellMasks(masks)}`);
  const { source } = fixture;
  const { inline } = formatFor(source);
  if (!inline || !(await agrees(person, 'Add them to the fixture?', true))) return;
  const text = applyEdits(source.text, inline.addMasks(fixture, masks));
  const outcome = await write({ before: source, text });
  person.say(outcome.kind === 'written' ? 'Added.' : `Not added: ${outcome.reason}`);
}

/** Returns whether there were any to offer. */
async function offerWildcards(
  fixture: Fixture,
  { evidence }: Result,
  person: Person,
  write: ReturnType<typeof fixtureWriter>,
): Promise<boolean> {
  const wildcards =
    evidence &&
    findWildcards(fixture, { ...evidence, actual: recordedRun(fixture), second: evidence.actual });
  if (!wildcards) return false;
  person.say('With wildcards, it would be:');
  for (const line of wildcards.lines.slice(0, LINES_SHOWN)) person.say(`  ${line}`);
  if (!(await agrees(person, 'Write them into the fixture?', true))) return true;
  const outcome = await write(rewriteTo(fixture.source, wildcards.edited.source));
  person.say(outcome.kind === 'written' ? 'Written.' : `Not written: ${outcome.reason}`);
  return true;
}
