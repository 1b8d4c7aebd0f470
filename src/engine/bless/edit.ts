import { isDeepStrictEqual } from 'node:util';
import { MAX_FILE_BYTES, mebibytes } from '../../base/limits';
import { LOCKED } from '../../compare/advice';
import { judge } from '../../compare/judge';
import type { Rules } from '../../compare/rules';
import { formatFor, readFixture } from '../../formats/formats';
import { channelsOf, recordedText, STREAMS, type Channel } from '../../model/channels';
import { eventsIn, eventsOf, firstStep, type Fixture } from '../../model/fixture';
import { applyHunks, type Hunk } from '../../model/hunks';
import { essenceOf, inputsDigest } from '../../model/inputs';
import type { Actual } from '../../model/run';
import { finalScreen } from '../../model/terminal';
import { findLeak, type Guard } from '../../secrets/guard';

export type Blessing =
  { kind: 'edited'; text: string } | { kind: 'unchanged' } | { kind: 'refused'; reason: string };

/** The fixture's new text, if the shape of `actual` holds and the edit passes its own check. */
export function blessFixture(
  fixture: Fixture,
  actual: Actual,
  rules: Rules,
  guard: Guard = { secrets: new Map(), allowed: [] },
): Blessing {
  const { divergence, hunks } = judge(fixture, actual, rules);
  if (divergence) return { kind: 'refused', reason: `the run diverged: ${divergence.reason}` };
  if (hunks.length === 0) return { kind: 'unchanged' };
  if (fixture.metadata.locked) {
    return { kind: 'refused', reason: LOCKED };
  }
  const text = formatFor(fixture.source).withText(fixture, hunks);
  const edited = readEdit(fixture, text, hunks, actual, rules);
  if (typeof edited === 'string')
    return {
      kind: 'refused',
      reason: `the edited fixture ${edited}, so it was not written. Edit it by hand.`,
    };
  const leak = findLeak(edited, fixture, guard);
  return leak ? { kind: 'refused', reason: leak } : { kind: 'edited', text };
}

/** Reads the edit back as any later run would. Returns the edited fixture, or its fault. */
export function readEdit(
  fixture: Fixture,
  text: string,
  hunks: readonly Hunk[],
  actual: Actual,
  rules: Rules,
): Fixture | string {
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) return `would pass the limit of ${mebibytes(MAX_FILE_BYTES)}`;
  const parsed = readFixture({ ...fixture.source, text });
  if (!parsed.ok) return `would be invalid (${parsed.problems[0].message})`;
  const edited = parsed.value;

  if (inputsDigest(edited) !== inputsDigest(fixture) || !keepsEvents(fixture, edited))
    return 'would differ in more than its text';
  const loss = formatFor(fixture.source).findLoss(fixture, edited);
  if (loss !== undefined) return loss;

  const wrong = ([...channelsOf(fixture), 'run_error'] satisfies Channel[]).find(
    (channel) => recordedText(edited, channel) !== applyHunks(channel, recordedText(fixture, channel), hunks),
  );
  if (wrong) return `would not expect the ${wrong} that was shown`;
  const copies = (of: Fixture) => firstStep(of).runErrors.map((copy) => copy.text);
  const blessesRunError = hunks.some((hunk) => hunk.channel === 'run_error');
  const wanted = copies(fixture).map((copy) => (blessesRunError ? recordedText(edited, 'run_error') : copy));
  if (!isDeepStrictEqual(copies(edited), wanted)) return 'would have a wrong copy of run_error';

  const again = judge(edited, actual, rules);
  return again.divergence || again.hunks.length > 0 ? 'would still not pass' : edited;
}

/** Events may go, and a new stream or the screen at exit may come. The others keep their order, their times and their other keys. */
function keepsEvents(fixture: Fixture, edited: Fixture): boolean {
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
