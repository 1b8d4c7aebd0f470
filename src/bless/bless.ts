import { isDeepStrictEqual } from 'node:util';
import type { Actual } from '../compare/actual';
import { applyHunks } from '../compare/hunks';
import type { Hunk } from '../compare/hunks';
import { judge } from '../compare/judge';
import { findLeak } from '../secrets/guard';
import type { Guard } from '../secrets/guard';
import type { Rules } from '../compare/rules';
import { channelsOf, recordedText, runErrorNodes, STREAMS } from '../session/channels';
import type { Channel } from '../session/channels';
import { eventsOf, parseFixture } from '../session/fixture';
import type { Fixture } from '../session/fixture';
import { eventEssences, inputsDigest } from '../session/inputs';
import { MAX_FILE_BYTES, mebibytes } from '../session/limits';
import { finalScreen } from '../session/terminal';
import { takeInHunks } from './edits';
import { commentsIn } from './layout';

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
    return {
      kind: 'refused',
      reason:
        'it is locked, as a specification written by hand. Fix the program, edit the fixture, or remove "locked".',
    };
  }
  const text = takeInHunks(fixture, hunks);
  const edited = readEdit(fixture, text, hunks, actual, rules);
  if (typeof edited === 'string')
    return {
      kind: 'refused',
      reason: `the edited fixture ${edited}, so it was not written. Edit it by hand.`,
    };
  const leak = findLeak(edited, fixture, guard);
  return leak ? { kind: 'refused', reason: leak } : { kind: 'edited', text };
}

export function findEditFault(...edit: Parameters<typeof readEdit>): string | undefined {
  const edited = readEdit(...edit);
  return typeof edited === 'string' ? edited : undefined;
}

/** Reads the edit back as any later run would. Returns the edited fixture, or its fault. */
function readEdit(
  fixture: Fixture,
  text: string,
  hunks: readonly Hunk[],
  actual: Actual,
  rules: Rules,
): Fixture | string {
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) return `would pass the limit of ${mebibytes(MAX_FILE_BYTES)}`;
  const parsed = parseFixture({ ...fixture.source, text });
  if (!parsed.ok) return `would be invalid (${parsed.problems[0].message})`;
  const edited = parsed.value;

  if (inputsDigest(edited) !== inputsDigest(fixture) || !keepsEvents(fixture, edited))
    return 'would differ in more than its text';
  if (isPlainJson(fixture.source.text) && !isPlainJson(text)) return 'would no longer be plain JSON';
  const comments = (whole: string) => commentsIn(whole, { offset: 0, length: whole.length });
  if (!isDeepStrictEqual(comments(text), comments(fixture.source.text))) return 'would lose a comment';

  const wrong = ([...channelsOf(fixture), 'run_error'] satisfies Channel[]).find(
    (channel) => recordedText(edited, channel) !== applyHunks(channel, recordedText(fixture, channel), hunks),
  );
  if (wrong) return `would not expect the ${wrong} that was shown`;
  const copies = (of: Fixture) => runErrorNodes(of).map((node) => node.value as string);
  const blessesRunError = hunks.some((hunk) => hunk.channel === 'run_error');
  const wanted = copies(fixture).map((copy) => (blessesRunError ? recordedText(edited, 'run_error') : copy));
  if (!isDeepStrictEqual(copies(edited), wanted)) return 'would have a wrong copy of run_error';

  const again = judge(edited, actual, rules);
  return again.divergence || again.hunks.length > 0 ? 'would still not pass' : edited;
}

/** Events may go, and a new stream or the screen at exit may come. The others keep their order, their times and their other keys. */
function keepsEvents(fixture: Fixture, edited: Fixture): boolean {
  const recorded = eventEssences(fixture);
  const newStreams = new Set<string | undefined>(
    STREAMS.filter((stream) => eventsOf(fixture, stream).length === 0),
  );
  const newScreen = finalScreen(fixture) ? undefined : finalScreen(edited);
  let next = 0;
  return eventEssences(edited).every((essence, index) => {
    if (index === newScreen?.index || newStreams.delete(edited.events[index]?.kind)) return true;
    next = recorded.indexOf(essence, next) + 1;
    return next > 0;
  });
}

function isPlainJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
