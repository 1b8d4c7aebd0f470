import { splitLines, withoutNewline } from '../base/lines';
import { REPLAY_BUDGET_MS, unlessOutOfTime } from '../compare/budget';
import { compareReplays } from '../compare/judge';
import type { Evidence } from '../compare/result';
import { wildcardHunks } from '../compare/wildcards';
import { formatFor, readEdited } from '../formats/formats';
import { recordedText } from '../model/channels';
import { stepAt, type Fixture } from '../model/fixture';

/** A transcript with its format's own wildcard wherever its text varies. */
export interface Wildcards {
  edited: Fixture;
  /** The new lines that have one, as they are written. */
  lines: string[];
}

/** Undefined if no wildcard makes the text that varies equal, or if the fixture is no transcript. */
export function findWildcards(
  fixture: Fixture,
  evidence: Pick<Evidence, 'actual' | 'second' | 'rules'>,
): Wildcards | undefined {
  const format = formatFor(fixture.source);
  const { actual, second, rules } = evidence;
  return unlessOutOfTime(REPLAY_BUDGET_MS, () => {
    const hunks = format.transcripts ? wildcardHunks(fixture, evidence, format.transcripts.hasAnyLines) : [];
    const edited = hunks.length > 0 && readEdited(format.withText(fixture, hunks));
    if (typeof edited !== 'object' || (second && compareReplays(edited, actual, second, rules).length > 0))
      return undefined;
    const lines = hunks.flatMap(({ step, channel, added }) => {
      const known = new Set(splitLines(recordedText(stepAt(fixture, step), channel)));
      return splitLines(recordedText(stepAt(edited, step), channel)).filter(
        (line) => !known.has(line) && !added.includes(line),
      );
    });
    return { edited, lines: [...new Set(lines.map(withoutNewline))] };
  });
}
