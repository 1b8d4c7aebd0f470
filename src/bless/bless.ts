import { isDeepStrictEqual } from 'node:util';
import type { Actual } from '../compare/actual';
import { applyHunks } from '../compare/hunks';
import type { Hunk } from '../compare/hunks';
import { judge } from '../compare/judge';
import type { Rules } from '../compare/rules';
import { fileChannel, recordedText, STREAMS } from '../session/channels';
import type { Channel } from '../session/channels';
import { eventsOf, parseFixture } from '../session/fixture';
import type { Fixture } from '../session/fixture';
import { inputsDigest } from '../session/inputs';
import { MAX_FILE_BYTES, mebibytes } from '../session/limits';
import { takeInHunks } from './edits';
import { commentsIn } from './layout';

export type Blessing =
  { kind: 'edited'; text: string } | { kind: 'unchanged' } | { kind: 'refused'; reason: string };

/** The fixture's new text, if the shape of `actual` holds and the edit passes its own check. */
export function blessFixture(fixture: Fixture, actual: Actual, rules: Rules): Blessing {
  const { divergence, hunks } = judge(fixture, actual, rules);
  if (divergence) return { kind: 'refused', reason: `the run diverged: ${divergence.reason}` };
  if (hunks.length === 0) return { kind: 'unchanged' };
  const text = takeInHunks(fixture, hunks);
  const fault = findEditFault(fixture, text, hunks, actual, rules);
  if (fault)
    return {
      kind: 'refused',
      reason: `the edited fixture ${fault}, so it was not written. Edit it by hand.`,
    };
  return { kind: 'edited', text };
}

/** Reads the edit back as any later run would. */
export function findEditFault(
  fixture: Fixture,
  text: string,
  hunks: readonly Hunk[],
  actual: Actual,
  rules: Rules,
): string | undefined {
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) return `would pass the limit of ${mebibytes(MAX_FILE_BYTES)}`;
  const parsed = parseFixture({ ...fixture.source, text });
  if (!parsed.ok) return `would be invalid (${parsed.problems[0].message})`;
  const edited = parsed.value;

  if (inputsDigest(edited) !== inputsDigest(fixture)) return 'would differ in more than its text';
  const comments = (whole: string) => commentsIn(whole, { offset: 0, length: whole.length });
  if (!isDeepStrictEqual(comments(text), comments(fixture.source.text))) return 'would lose a comment';

  const files = eventsOf(fixture, 'file').map((event) => fileChannel(event.data.path));
  const wrong = ([...STREAMS, 'run_error', ...files] satisfies Channel[]).find(
    (channel) => recordedText(edited, channel) !== applyHunks(channel, recordedText(fixture, channel), hunks),
  );
  if (wrong) return `would not expect the ${wrong} that was shown`;

  const again = judge(edited, actual, rules);
  return again.divergence || again.hunks.length > 0 ? 'would still not pass' : undefined;
}
