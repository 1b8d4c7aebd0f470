import { offsetsOf, splitLines } from '../../base/lines';
import { pairLines } from '../../base/pair';
import { remember } from '../../base/remember';
import { lastAtOrBefore } from '../../base/source';
import { findTokenGaps, unchangedEnds } from '../../base/words';
import type { Hunk } from '../../model/hunks';

type MoveCut = (cut: number) => number;

/**
 * A channel is stored in pieces. This says where each cut between two pieces falls once the hunks are
 * taken in, which decides the event that every new character lands in. `cuts` ascend.
 */
export function moveCuts(expected: string, hunks: readonly Hunk[], cuts: readonly number[]): number[] {
  if (cuts.length === 0) return [];
  const lineOffsets = offsetsOf(splitLines(expected));
  let shift = 0;
  let next = 0;
  const moved: number[] = [];
  const take = (until: number, move: MoveCut) => {
    for (let cut = cuts[next]; cut !== undefined && cut < until; cut = cuts[++next]) {
      moved.push(Math.max(move(cut), moved.at(-1) ?? 0));
    }
  };
  for (const hunk of hunks) {
    const start = lineOffsets[hunk.line] ?? 0;
    const end = lineOffsets[hunk.line + hunk.removed.length] ?? 0;
    take(start, (cut) => cut + shift);
    // A cut at an insertion moves past it, so the new lines join the piece before them.
    let within: MoveCut | undefined;
    take(end, (cut) => start + shift + (cut === start ? 0 : (within ??= cutsWithin(hunk))(cut - start)));
    shift += hunk.added.join('').length - (end - start);
  }
  take(Infinity, (cut) => cut + shift);
  return moved;
}

function cutsWithin({ removed, added }: Hunk): MoveCut {
  const [oldOffsets, newOffsets] = [offsetsOf(removed), offsetsOf(added)];
  const partners = pairLines(removed, added);
  // Where each old line starts in the new text. One that is gone collapses onto the next that is not.
  const starts = new Array<number>(removed.length);
  for (let line = removed.length - 1, start = newOffsets.at(-1) ?? 0; line >= 0; line--) {
    starts[line] = start = newOffsets[partners[line] ?? -1] ?? start;
  }
  const movers = new Map<number, MoveCut>();
  return (cut) => {
    const line = lastAtOrBefore(oldOffsets, cut);
    const replacement = added[partners[line] ?? -1];
    const column = cut - (oldOffsets[line] ?? 0);
    if (column === 0 || replacement === undefined) return starts[line] ?? 0;
    // A progress line can span thousands of events, and is compared once for them all.
    const move = remember(movers, line, () => cutsInLine(removed[line] ?? '', replacement));
    return (starts[line] ?? 0) + move(column);
  };
}

/** A line that spans pieces: its unchanged start and end stay in theirs, and the rest goes by words. */
function cutsInLine(before: string, after: string): MoveCut {
  const { start, end } = unchangedEnds(before, after);
  const gaps = findTokenGaps(before, after);
  const gapStarts = gaps.map((gap) => gap.from);
  return (cut) => {
    if (cut <= start) return cut;
    if (cut >= before.length - end) return after.length - (before.length - cut);
    const gap = gaps[lastAtOrBefore(gapStarts, cut - 1)];
    const byWords = gap ? gap.to + gap.added + Math.max(0, cut - gap.from - gap.removed) : cut;
    return Math.min(Math.max(byWords, start), after.length - end);
  };
}
