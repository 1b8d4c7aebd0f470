import type { Gap } from '../base/align';
import { offsetsOf, splitLines } from '../base/lines';
import { lastAtOrBefore } from '../base/source';
import { findWordGaps } from '../base/words';
import { applyHunks, type Hunk } from '../model/hunks';
import type { MarkedText } from './spans';

export interface NumberedHunk extends Hunk {
  number: number;
}

export interface Revision {
  before: MarkedText;
  after: MarkedText;
  /** For each hunk, the first part by which both sides have shown it whole. */
  completeIn: number[];
}

/** A channel's parts before and after its hunks. A replay has no times of its own, so it takes the recorded ones. */
export function revise(parts: readonly string[], hunks: readonly NumberedHunk[]): Revision {
  const text = parts.join('');
  const before: MarkedText = { parts: [...parts], marks: [] };
  if (!hunks[0]) return { before, after: before, completeIn: [] };

  const after: MarkedText = { parts: [], marks: [] };
  const lineOffsets = offsetsOf(splitLines(text));
  const gaps: Gap[] = [];
  let shift = 0;
  const ends = hunks.map(({ line, number, ...hunk }) => {
    const [removed, added] = [hunk.removed.join(''), hunk.added.join('')];
    const from = lineOffsets[line] ?? text.length;
    const to = from + shift;
    const own = findWordGaps(removed, added).map((gap) => ({
      ...gap,
      from: from + gap.from,
      to: to + gap.to,
    }));
    const mark = ({ marks }: MarkedText, start: number, length: number, words: [number, number][]) => {
      marks.push({ offset: start, difference: number });
      for (const [offset, count] of words)
        marks.push(
          { offset, difference: number, marked: true },
          { offset: offset + count, difference: number },
        );
      marks.push({ offset: start + length });
    };
    mark(
      before,
      from,
      removed.length,
      own.map((gap) => [gap.from, gap.removed]),
    );
    mark(
      after,
      to,
      added.length,
      own.map((gap) => [gap.to, gap.added]),
    );
    for (const gap of own) gaps.push(gap);
    shift += added.length - removed.length;
    return { before: from + removed.length, after: to + added.length };
  });

  const revised = applyHunks(hunks[0].channel, text, hunks);
  const starts = offsetsOf(parts).slice(0, -1);
  const movedStarts = moved(starts, gaps);
  after.parts = movedStarts.map((start, index) => revised.slice(start, movedStarts[index + 1]));
  const completeIn = ends.map((end) =>
    Math.max(lastAtOrBefore(starts, end.before - 1), lastAtOrBefore(movedStarts, end.after - 1)),
  );
  return { before, after, completeIn };
}

/** Where ascending offsets lie once the gaps are filled. One inside a gap goes to its end. */
function moved(offsets: readonly number[], gaps: readonly Gap[]): number[] {
  let next = 0;
  return offsets.map((offset) => {
    while ((gaps[next]?.from ?? Infinity) < offset) next++;
    const gap = gaps[next - 1];
    return gap ? gap.to + gap.added + Math.max(0, offset - gap.from - gap.removed) : offset;
  });
}
