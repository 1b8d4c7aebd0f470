import { isDeepStrictEqual } from 'node:util';
import { MAX_FILE_BYTES, mebibytes } from '../../base/limits';
import type { Source } from '../../base/source';
import { LOCKED } from '../../compare/advice';
import { divergenceIn, judge } from '../../compare/judge';
import type { Rules } from '../../compare/rules';
import { keepingWildcards } from '../../compare/wildcards';
import { formatFor, readEdited } from '../../formats/formats';
import { channelsOf, recordedText, STREAMS, type Channel } from '../../model/channels';
import { eventsIn, eventsOf, firstStep, type Fixture, type OneStep } from '../../model/fixture';
import { applyHunks, hunksByStep, type Hunk } from '../../model/hunks';
import { essenceOf, inputsDigest } from '../../model/inputs';
import type { Actual } from '../../model/run';
import { finalScreen } from '../../model/terminal';
import { stepPairs } from '../../record/run-changes';
import { findLeak, type Guard } from '../../secrets/guard';

export type Blessing =
  { kind: 'edited'; source: Source } | { kind: 'unchanged' } | { kind: 'refused'; reason: string };

/** The fixture's new text, if the shape of `actual` holds and the edit passes its own check. */
export function blessFixture(
  fixture: Fixture,
  actual: readonly Actual[],
  rules: Rules,
  guard: Guard = { secrets: new Map(), allowed: [] },
): Blessing {
  const judgement = judge(fixture, actual, rules);
  const [divergence, { hunks }] = [divergenceIn(judgement), judgement];
  if (divergence) return { kind: 'refused', reason: `the run diverged: ${divergence.reason}` };
  if (hunks.length === 0) return { kind: 'unchanged' };
  if (fixture.metadata.locked) {
    return { kind: 'refused', reason: LOCKED };
  }
  const source = formatFor(fixture.source).withText(fixture, keepingWildcards(fixture, hunks, rules));
  const edited = typeof source === 'string' ? source : readEdit(fixture, source, hunks, actual, rules);
  if (typeof edited === 'string')
    return {
      kind: 'refused',
      reason: `the edited fixture ${edited}, so it was not written. Edit it by hand.`,
    };
  const leak = findLeak(edited, fixture, guard);
  return leak ? { kind: 'refused', reason: leak } : { kind: 'edited', source: edited.source };
}

/** Reads the edit back as any later run would. Returns the edited fixture, or its fault. */
export function readEdit(
  fixture: Fixture,
  source: Source,
  hunks: readonly Hunk[],
  actual: readonly Actual[],
  rules: Rules,
): Fixture | string {
  if (Buffer.byteLength(source.text) > MAX_FILE_BYTES)
    return `would pass the limit of ${mebibytes(MAX_FILE_BYTES)}`;
  const edited = readEdited(source);
  if (typeof edited === 'string') return edited;

  if (
    inputsDigest(edited) !== inputsDigest(fixture) ||
    !stepPairs(fixture, edited).every(([was, is]) => keepsEvents(was, is))
  )
    return 'would differ in more than its text';
  const loss = formatFor(fixture.source).findLoss(fixture, edited);
  if (loss !== undefined) return loss;
  // A transcript may need a pattern to hold a line, and then only a comparison can tell that it does.
  const byStep = hunksByStep(hunks);
  for (const [index, [was, is]] of fixture.transcript ? [] : stepPairs(fixture, edited).entries()) {
    const fault = findWrongText(was, is, byStep.get(index) ?? []);
    if (fault !== undefined) return fault;
  }
  const again = judge(edited, actual, rules);
  return again.divergences.size + again.hunks.length > 0 ? 'would still not pass' : edited;
}

function findWrongText(fixture: OneStep, edited: OneStep, hunks: readonly Hunk[]): string | undefined {
  const wrong = ([...channelsOf(fixture), 'run_error'] satisfies Channel[]).find(
    (channel) => recordedText(edited, channel) !== applyHunks(channel, recordedText(fixture, channel), hunks),
  );
  if (wrong) return `would not expect the ${wrong} that was shown`;
  const copies = (of: Fixture) => firstStep(of).runErrors.map((copy) => copy.text);
  const blessesRunError = hunks.some((hunk) => hunk.channel === 'run_error');
  const wanted = copies(fixture).map((copy) => (blessesRunError ? recordedText(edited, 'run_error') : copy));
  return isDeepStrictEqual(copies(edited), wanted) ? undefined : 'would have a wrong copy of run_error';
}

/** Events may go, and a new stream or the screen at exit may come. The others keep their order, their times and their other keys. */
function keepsEvents(fixture: OneStep, edited: OneStep): boolean {
  const recorded = eventsIn(fixture).map(essenceOf);
  const newStreams = new Set<string | undefined>(
    STREAMS.filter((stream) => eventsOf(fixture, stream).length === 0),
  );
  const newScreen = finalScreen(fixture) ? undefined : finalScreen(edited);
  let next = 0;
  return eventsIn(edited).every((event) => {
    if (event === newScreen || newStreams.delete(event.kind)) return true;
    next = recorded.indexOf(essenceOf(event), next) + 1;
    return next > 0;
  });
}
