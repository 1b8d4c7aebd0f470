import { offsetsOf, splitLines } from '../base/lines';
import { lastAtOrBefore, placeOf, type Range, type Span } from '../base/source';
import { channelsOf, piecesOf, type Piece } from '../model/channels';
import { eachStep, firstStep, type Fixture } from '../model/fixture';
import type { Mask } from '../model/schema';
import { SHORT_BUDGET_MS, unlessOutOfTime } from './budget';
import { maskSpans, mergeSpans } from './masks';

/** An editor draws no more than this with any speed. */
const MAX_RANGES = 10_000;
/** A long fixture is no fault of its masks. */
const CHARACTERS_PER_MS = 2000;

/** Where the fixture's strings hold what the masks hide. The caller sets the budget. */
export function maskedRanges(
  fixture: Fixture,
  masks: readonly Mask[],
  offsetIn: (piece: Span, offset: number) => number,
): Range[] {
  const spansIn = maskSpans(masks);
  const ranges: Range[] = [];
  for (const pieces of textsOf(fixture)) {
    const starts = offsetsOf(pieces.map(({ text }) => text));
    const add = (start: number, end: number) => {
      for (let index = lastAtOrBefore(starts, start); (starts[index] ?? end) < end; index++) {
        const [piece, base = 0] = [pieces[index], starts[index]];
        if (!piece?.text || piece.event?.stored?.encoded) continue;
        const offset = offsetIn(piece.span, Math.max(start - base, 0));
        const length = offsetIn(piece.span, Math.min(end - base, piece.text.length)) - offset;
        ranges.push(placeOf(fixture.source, { offset, length }).range);
      }
    };
    let lineStart = 0;
    for (const line of linesOf(pieces)) {
      for (const { start, end } of mergeSpans(spansIn(line))) add(lineStart + start, lineStart + end);
      if (ranges.length >= MAX_RANGES) return ranges.slice(0, MAX_RANGES);
      lineStart += line.length;
    }
  }
  return ranges;
}

/** One runaway in a config would otherwise cost its budget again for each fixture. */
const runaways = new WeakSet<Mask>();

/** The masks that run too long on the fixture's own text. */
export function findSlowMasks(fixture: Fixture, masks: readonly Mask[]): Mask[] {
  const own = masks.filter((mask) => mask.pattern !== undefined && !runaways.has(mask));
  if (own.length > 0) {
    const lines = textsOf(fixture).flatMap(linesOf);
    const budgetMs = SHORT_BUDGET_MS + Math.ceil(fixture.source.text.length / CHARACTERS_PER_MS);
    const runsOut = (some: readonly Mask[]) =>
      !unlessOutOfTime(budgetMs, () => {
        lines.forEach(maskSpans(some));
        return true;
      });
    // The second try also clears a mask that only met a busy machine.
    if (runsOut(own)) for (const mask of own) if (runsOut([mask])) runaways.add(mask);
  }
  return masks.filter((mask) => runaways.has(mask));
}

function textsOf(fixture: Fixture): (readonly Piece[])[] {
  return eachStep(fixture).flatMap((step) => [
    ...channelsOf(step).map((channel) => piecesOf(step, channel)),
    ...firstStep(step).runErrors.map((copy) => [copy]),
  ]);
}

function linesOf(pieces: readonly Piece[]): string[] {
  return splitLines(pieces.map(({ text }) => text).join(''));
}
