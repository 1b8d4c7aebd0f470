import { groupBy } from '../../base/group-by';
import type { RunContext } from '../../drivers/replay';
import type { Amendment } from '../../model/amendment';
import type { Fixture } from '../../model/fixture';
import type { AddedCall, Donor, Miss, Question, Supply } from '../../model/new-call';
import type { Setting } from '../../project/project';
import { fit, inFormatOf, type Fitted } from './fit';
import { insertCall } from './insert';
import { probe } from './probe';
import { exchangeWith, optionId, questionAbout, requestData, type Alike } from './question';

/** A program that polls would otherwise be given the same answer for ever. */
const MOST_CALLS = 30;

export type Completion =
  /** `amendments` are what still differs in the fields of its requests. */
  | { kind: 'whole'; fixture: Fixture; added: AddedCall[]; amendments: Amendment[] }
  | { kind: 'asks'; question: Question }
  | { kind: 'refused'; why: string };

/** Replays the fixture, adds the first call that it lacks, and starts again until it lacks none. */
export async function addCalls(
  given: Fixture,
  setting: Setting,
  { donors, answers }: Supply,
  context: RunContext,
): Promise<Completion> {
  const added: AddedCall[] = [];
  const refuse = (why: string): Completion => {
    const names = [...new Set(added.map(({ call }) => call))].join(', ');
    return { kind: 'refused', why: added.length > 0 ? `with ${names} added, ${why}` : why };
  };
  /** Set while the latest response is a person's, which only a peer may be able to check. */
  let askAgain: ((problem: string) => Completion) | undefined;
  for (let fixture = given; ;) {
    const seen = await probe(fixture, setting, context);
    if (seen.kind === 'whole') return { kind: 'whole', fixture, added, amendments: seen.amendments };
    if (seen.kind === 'errored') return askAgain?.(seen.reason) ?? refuse(seen.reason);
    askAgain = undefined;
    const { lack } = seen;
    const options = lack ? await optionsFor(lack, donors, fixture, setting, context) : [];
    if (!lack || (lack.isDoubtful && options.length === 0))
      return refuse(`it diverges in more than its calls: ${seen.reason}. Record it again.`);
    if (!inFormatOf(fixture, lack.request().kind, [requestData(lack)]))
      return refuse(`it now calls ${lack.call}, which format 1 cannot hold. Record it again.`);
    if (added.length === MOST_CALLS)
      return refuse(`it still calls ${lack.call}, after ${MOST_CALLS} new calls. Record it again.`);

    const question = questionAbout(lack, options);
    const answer = options.length === 1 ? undefined : answers.get(question.id);
    if (answer && 'response' in answer) {
      const inserted = withResponse(fixture, lack, answer.response);
      const draft = answer.response.replace(/\s*\n\s*/g, ' ');
      askAgain = (problem) => ({ kind: 'asks', question: { ...question, problem, draft } });
      if (typeof inserted === 'string') return askAgain(inserted);
      fixture = inserted;
      added.push({ call: lack.call });
      continue;
    }
    const [chosen] = options.find((each) => options.length === 1 || optionId(each) === answer?.option) ?? [];
    if (!chosen) return { kind: 'asks', question };
    const inserted = insertCall(fixture, lack, chosen.events);
    if (typeof inserted === 'string') return refuse(`the fixture ${inserted}. Record it again.`);
    fixture = inserted.fixture;
    added.push({ call: lack.call, origin: chosen.donor.origins[0] });
  }
}

function withResponse(fixture: Fixture, lack: Miss, response: string): Fixture | string {
  const given = exchangeWith(response, lack);
  if (typeof given === 'string') return given;
  const events = inFormatOf(fixture, lack.request().kind, given);
  const inserted = events ? insertCall(fixture, lack, events) : 'has format 1, which cannot hold that call';
  return typeof inserted === 'string' ? `the fixture ${inserted}` : inserted.fixture;
}

/** The donors that match, by their answer. Where the first message does not tell, a replay with the donor does. */
async function optionsFor(
  lack: Miss,
  donors: readonly Donor[],
  fixture: Fixture,
  setting: Setting,
  context: RunContext,
): Promise<Alike[]> {
  const matching: Fitted[] = [];
  let known = lack;
  for (const donor of donors) {
    const fitted = fit(donor, known, fixture, setting);
    if (fitted?.isSure) matching.push(fitted);
    const trial = fitted && !fitted.isSure && insertCall(fixture, lack, fitted.events);
    if (!trial || typeof trial === 'string') continue;
    const seen = await probe(trial.fixture, setting, context);
    const isNew = (index = -1) => trial.first <= index && index <= trial.last;
    const isAskedAgain = ({ step, after, call, instead }: Miss) =>
      !instead && step === lack.step && after < trial.first && call === lack.call;
    if (seen.kind !== 'errored' && !seen.departures.some(isNew) && !seen.misses.some(isAskedAgain))
      matching.push(fitted);
    // Read with this donor's help, the request rules out others with no replay.
    known = seen.misses.find(({ opens, instead }) => opens && isNew(instead?.eventIndex)) ?? known;
  }
  return [...groupBy(matching, ({ donor }) => donor.answer).values()] as Alike[];
}
