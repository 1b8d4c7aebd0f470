import { groupBy } from '../../base/group-by';
import type { RunContext } from '../../drivers/replay';
import type { Amendment } from '../../model/amendment';
import type { Fields } from '../../model/copy-differences';
import type { Fixture } from '../../model/fixture';
import type { AddedCall, Donor, Miss, Question, Supply } from '../../model/new-call';
import type { Setting } from '../../project/project';
import { fit, inFormatOf, type Fitted } from './fit';
import { insertCall, type Inserted } from './insert';
import { probe } from './probe';
import { exchangeWith, optionId, questionAbout, requestData, type Alike } from './question';

/** A program that polls would otherwise be given the same answer for ever. */
const MOST_CALLS = 30;

export type Completion =
  /** `amendments` are what still differs in the fields of its requests. */
  | { kind: 'whole'; fixture: Fixture; added: AddedCall[]; amendments: Amendment[] }
  | { kind: 'asks'; question: Question }
  | { kind: 'refused'; why: string };

interface Addition extends AddedCall, Inserted {
  step: number;
}

/**
 * A request that only resembles a recorded one is either a new call, or that one changed. If it has a donor, it is first
 * taken for new.
 */
export async function addCalls(
  fixture: Fixture,
  setting: Setting,
  supply: Supply,
  context: RunContext,
): Promise<Completion> {
  const guesses: Miss[] = [];
  const completion = await complete(fixture, setting, supply, context, guesses);
  return completion.kind === 'refused' && guesses.length > 0
    ? complete(fixture, setting, supply, context)
    : completion;
}

/** Replays the fixture, adds the first call that it lacks, and starts again. It guesses only with a list to tell of that in. */
async function complete(
  given: Fixture,
  setting: Setting,
  { donors, answers }: Supply,
  context: RunContext,
  guesses?: Miss[],
): Promise<Completion> {
  let added: Addition[] = [];
  const refuse = (why: string): Completion => {
    const names = [...new Set(added.map(({ call }) => call))].join(', ');
    return { kind: 'refused', why: added.length > 0 ? `with ${names} added, ${why}` : why };
  };
  /** Set while the latest response is a person's, which only a peer may be able to check. */
  let askAgain: ((problem: string) => Completion) | undefined;
  for (let round = 0; ; round++) {
    const latest = added.at(-1)?.fixture ?? given;
    const seen = await probe(latest, setting, context);
    if (seen.kind === 'errored') return askAgain?.(seen.reason) ?? refuse(seen.reason);
    askAgain = undefined;
    if (seen.kind === 'whole') {
      const calls = added.map(({ call, origin }) => ({ call, origin }));
      return { kind: 'whole', fixture: latest, added: calls, amendments: seen.amendments };
    }
    const optionsOf = (miss: Miss | undefined) =>
      miss ? optionsFor(miss, donors, latest, setting, context) : [];
    const guess = guesses && seen.misses.find(({ opens, instead }) => opens && instead);
    const guessed = await optionsOf(guess);
    if (guess && guessed.length > 0) guesses.push(guess);
    const [lack, options] = guessed.length > 0 ? [guess, guessed] : [seen.lack, await optionsOf(seen.lack)];
    if (!lack) return refuse(`it diverges in more than its calls: ${seen.reason}. Record it again.`);
    if (!inFormatOf(given, lack.request().kind, [requestData(lack)]))
      return refuse(`it now calls ${lack.call}, which format 1 cannot hold. Record it again.`);
    if (round === MOST_CALLS)
      return refuse(`it still calls ${lack.call}, after ${MOST_CALLS} new calls. Record it again.`);

    const question = questionAbout(lack, options);
    const answer = options.length === 1 ? undefined : answers.get(question.id);
    const [chosen] =
      options.find(
        (each) => options.length === 1 || (answer && 'option' in answer && answer.option === optionId(each)),
      ) ?? [];
    let events: Fields[] | string | undefined = chosen?.events;
    if (answer && 'response' in answer) {
      const draft = answer.response.replace(/\s*\n\s*/g, ' ');
      askAgain = (problem) => ({ kind: 'asks', question: { ...question, problem, draft } });
      events = exchangeWith(answer.response, lack, given);
    }
    if (events === undefined) return { kind: 'asks', question };

    // If it took a recorded call's answer, those that were added after it are on the wrong side of that call.
    const misplaced = added.findIndex(
      ({ step, first }) => lack.instead && step === lack.step && first > lack.after,
    );
    if (misplaced !== -1) added = added.slice(0, misplaced);
    const inserted =
      typeof events === 'string' ? events : insertCall(added.at(-1)?.fixture ?? given, lack, events);
    if (typeof inserted === 'string') return askAgain?.(inserted) ?? refuse(`${inserted}. Record it again.`);
    added.push({ ...inserted, step: lack.step, call: lack.call, origin: chosen?.donor.origins[0] });
  }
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
