import { groupBy } from '../base/group-by';
import { offsetsOf, splitLines } from '../base/lines';
import { lastAtOrBefore, placeOf, type Range } from '../base/source';
import {
  eventsOfChannel,
  eventsOfScreenshot,
  isScreenChannel,
  recordedText,
  type Channel,
} from '../model/channels';
import { placeOfExit } from '../model/exit';
import { firstStep, placeOfEvent, stepAt, type Fixture, type OneStep } from '../model/fixture';
import { applyHunks, hunksByStep, type Hunk } from '../model/hunks';
import { terminalWidths } from '../model/terminal';
import { hideCredentials } from '../secrets/well-known';
import { hideWrapped } from '../secrets/wrapped';

/** A hunk as it is shown: credentials in it are hidden, so it is no longer fit to be written. */
export interface ShownHunk extends Hunk {
  /** Unchanged lines around it, none shared with a neighbouring hunk. */
  before: string[];
  after: string[];
}

export interface LocatedHunk extends ShownHunk {
  /** The fixture's strings that the hunk replaces; for an insertion, the one that it follows. */
  range: Range;
  /** For each removed line that an editor would mark, the string in which it ends. */
  lineRanges: Range[];
  /** Those ranges hold their lines as they are, with no quotes. */
  isPlain?: boolean;
}

const CONTEXT_LINES = 2;
const MAX_MARKED_LINES = 1000;

export function locateHunks(fixture: Fixture, hunks: readonly Hunk[]): LocatedHunk[] {
  return [...hunksByStep(hunks)].flatMap(([index, ofStep]) =>
    [...groupBy(ofStep, (hunk) => hunk.channel)].flatMap(([channel, ofChannel]) =>
      locateInChannel(stepAt(fixture, index), channel, ofChannel),
    ),
  );
}

function locateInChannel(fixture: OneStep, channel: Channel, hunks: readonly Hunk[]): LocatedHunk[] {
  const [screenshot] = eventsOfScreenshot(fixture, channel);
  if (screenshot) {
    const { range } = placeOfEvent(fixture, screenshot, 'file');
    return hunks.map((hunk) => ({ ...hunk, before: [], after: [], range, lineRanges: [] }));
  }
  const expected = recordedText(fixture, channel);
  const events = eventsOfChannel(fixture, channel);
  const stored = events.flatMap((event) => (event.stored?.text ? event.stored : []));
  const eventOffsets = offsetsOf(stored.map(({ text }) => text)).slice(0, -1);
  const whole = channel === 'run_error' ? firstStep(fixture).runErrors[0] : events[0]?.stored;
  const lineOffsets = offsetsOf(splitLines(expected));
  const rangeAt = (offset: number): Range => {
    const index = lastAtOrBefore(eventOffsets, offset);
    const text = stored[index];
    if (!text) return (whole ? placeOf(fixture.source, whole.span) : placeOfExit(fixture)).range;
    const piece = lastAtOrBefore(text.starts, offset - (eventOffsets[index] ?? 0));
    return placeOf(fixture.source, { offset: text.offsets[piece] ?? 0, length: text.lengths[piece] ?? 0 })
      .range;
  };
  const endOfLine = (line: number) => rangeAt((lineOffsets[line + 1] ?? 0) - 1);

  const widths = isScreenChannel(channel) ? terminalWidths(fixture) : undefined;
  return withContext(expected, hunks, widths).map((hunk) => {
    const last = endOfLine(hunk.line + hunk.removed.length - 1);
    const first = hunk.removed.length > 0 ? rangeAt(lineOffsets[hunk.line] ?? 0) : last;
    return {
      ...hunk,
      range: { start: first.start, end: last.end },
      lineRanges: hunk.removed.slice(0, MAX_MARKED_LINES).map((_, offset) => endOfLine(hunk.line + offset)),
      ...(fixture.transcript && { isPlain: true }),
    };
  });
}

/** The hunks of one channel, ready to show. `widths` are those of the terminal, if it is a screen. */
export function withContext(
  expected: string,
  hunks: readonly Hunk[],
  widths?: readonly number[],
): ShownHunk[] {
  const lines = splitLines(expected);
  const hide = lineHider([expected, hunks[0] ? applyHunks(hunks[0].channel, expected, hunks) : ''], (text) =>
    hideCredentials(widths ? hideWrapped(text, widths) : text),
  );
  let shownUntil = 0;
  return hunks.map((hunk, index) => {
    const end = hunk.line + hunk.removed.length;
    const before = lines.slice(Math.max(shownUntil, hunk.line - CONTEXT_LINES), hunk.line);
    shownUntil = Math.min(end + CONTEXT_LINES, hunks[index + 1]?.line ?? lines.length);
    const after = lines.slice(end, shownUntil);
    return hideInHunk({ ...hunk, before, after }, hide);
  });
}

/** Hides the credentials in lines of `texts`. A line from the middle of a key can be told only in the whole text. */
export function lineHider(texts: readonly string[], hide = hideCredentials): (lines: string[]) => string[] {
  const hiddenByLine = new Map<string, string | undefined>();
  for (const text of texts) {
    const hidden = hide(text);
    if (hidden === text) continue;
    const hiddenLines = splitLines(hidden);
    splitLines(text).forEach((line, index) => {
      if (hiddenLines[index] !== line) hiddenByLine.set(line, hiddenLines[index]);
    });
  }
  return (lines) => (hiddenByLine.size === 0 ? lines : lines.map((line) => hiddenByLine.get(line) ?? line));
}

/** `hunk` with all the lines that it shows passed through `hide`. */
export function hideInHunk<T extends ShownHunk>(hunk: T, hide: (lines: string[]) => string[]): T {
  const { removed, added, before, after } = hunk;
  return { ...hunk, removed: hide(removed), added: hide(added), before: hide(before), after: hide(after) };
}
