import { withoutNewline } from '../base/lines';
import { pairLines } from '../base/pair';
import { findWordGaps } from '../base/words';
import { stepAt, type Fixture } from '../model/fixture';
import { applyHunks, findHunks, hunksByStep, type Hunk } from '../model/hunks';
import { maskOf } from '../model/mask-schema';
import { recordedRun, recordedStep, runWith } from '../model/run';
import { ANY_IN_LINE, ANY_LINES, ANY_NUMBER, ANY_TEXT, ANY_WORD } from '../model/transcript';
import { compareReplays, fitRun, judge, textsToCompare } from './judge';
import { lineKey, maskSpans, mergeSpans, replaceSpans, type MaskedSpan } from './masks';
import type { Evidence } from './result';
import type { Rules } from './rules';

/** What a preset covers varies as a whole, though two runs may differ only in its last digit. */
const WHOLE_VALUES = ['uuid', 'timestamp', 'time', 'duration', 'temp-path', 'hash'];

/** Those that change too slowly for two replays to show it. */
const CLOCKS = ['timestamp', 'time'];

/**
 * For a transcript, the hunks that put a wildcard wherever its text varies: between the two replays, or with one
 * replay in a time since the recording. With `anyLines`, also where lines come and go.
 */
export function wildcardHunks(
  fixture: Fixture,
  { actual, second, rules }: Pick<Evidence, 'actual' | 'second' | 'rules'>,
  anyLines: boolean,
): Hunk[] {
  const run = second ? fitRun(fixture, actual, rules) : recordedRun(fixture);
  const varying = second
    ? compareReplays(fixture, actual, second, rules)
    : judge(fixture, actual, rules).hunks;
  // Lines that only change places would be left with nothing to check.
  const sorted = (side: 'removed' | 'added') =>
    varying
      .flatMap((hunk) => hunk[side])
      .sort()
      .join('');
  if (sorted('removed') === sorted('added')) return [];
  const widened = varying.flatMap((hunk): Hunk[] => {
    const added = second ? withWildcards(hunk, anyLines) : withoutClocks(hunk);
    return added ? [{ ...hunk, added }] : [];
  });

  return [...hunksByStep(widened)].flatMap(([index, own]) => {
    const texts = textsToCompare(recordedStep(stepAt(fixture, index)), run[index] ?? runWith({}), rules);
    return texts
      .flatMap(({ channel, before, after, key }) =>
        findHunks(channel, before, applyHunks(channel, after, own), key),
      )
      .filter(({ added }) => added.some((line) => line === ANY_LINES || line.match(ANY_IN_LINE)))
      .map((hunk) => ({ ...hunk, step: own[0]?.step }));
  });
}

/** Where a new line replaces a pattern, what the masks hide in it becomes a wildcard. The format's own tool knows no mask. */
export function keepingWildcards(
  { transcript }: Fixture,
  hunks: readonly Hunk[],
  { masks }: Rules,
): readonly Hunk[] {
  if (!transcript || masks.length === 0) return hunks;
  const spansIn = maskSpans(masks);
  return hunks.map((hunk) => {
    const partners = pairLines(hunk.removed, hunk.added);
    const replacing = new Set(partners.filter((_, at) => transcript.isPattern(hunk.removed[at] ?? '')));
    const added = hunk.added.map((line, at) =>
      replacing.has(at) ? narrowed(withAnyText(line, spansIn(line)), [line]) : line,
    );
    return { ...hunk, added };
  });
}

function withWildcards({ removed, added }: Hunk, anyLines: boolean): string[] | undefined {
  if (removed.length !== added.length) return anyLines ? [ANY_LINES] : undefined;
  return removed.map((line, index) => {
    const changed = varyingParts(line, added[index] ?? '');
    const values = maskSpans(WHOLE_VALUES)(line).filter(({ start, end }) =>
      changed.some((part) => part.start < end && start < part.end),
    );
    const widened = withAnyText(line, [...changed, ...values, ...maskSpans(CLOCKS)(line)]);
    return narrowed(widened, [line, added[index] ?? '']);
  });
}

/** A line that is nothing but a wildcard still says what all its `samples` have in common. */
function narrowed(line: string, samples: readonly string[]): string {
  if (withoutNewline(line) !== ANY_TEXT) return line;
  const all = (pattern: RegExp) => samples.every((sample) => pattern.test(withoutNewline(sample)));
  return line.replace(ANY_TEXT, all(/^\d+$/) ? ANY_NUMBER : all(/^[!-~]+$/) ? ANY_WORD : ANY_TEXT);
}

function withoutClocks({ removed, added }: Hunk): string[] | undefined {
  const clocks = [...CLOCKS, 'date', 'unix-time'];
  const key = lineKey(clocks.map(maskOf), false);
  return removed.map(key).join('') === added.map(key).join('')
    ? added.map((line) => narrowed(withAnyText(line, maskSpans(clocks)(line)), [line]))
    : undefined;
}

/** Whole words, less a name that both start with, such as "pid=". */
function varyingParts(line: string, other: string): MaskedSpan[] {
  return findWordGaps(withoutNewline(line), withoutNewline(other)).map(({ from, removed, to, added }) => {
    const [word, instead] = [line.slice(from, from + removed), other.slice(to, to + added)];
    const lead =
      Array.from(word.matchAll(/[=:/#("'[]/g), ({ index }) => word.slice(0, index + 1)).findLast(
        (each) => !/\d/.test(each) && instead.startsWith(each),
      ) ?? '';
    const tail = /[)\]"',;.:]*$/.exec(word.slice(lead.length))?.[0] ?? '';
    return {
      mask: 0,
      start: from + lead.length,
      end: from + removed - (instead.endsWith(tail) ? tail.length : 0),
    };
  });
}

function withAnyText(line: string, spans: readonly MaskedSpan[]): string {
  return replaceSpans(line, mergeSpans(spans.toSorted((a, b) => a.start - b.start)), () => ANY_TEXT);
}
