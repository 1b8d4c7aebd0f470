import { findGaps, type Gap } from './align';
import { offsetsOf } from './lines';

const TOKEN = /\n|[^\S\n]+|\S+/g;
const BUDGET = 200_000;

/** Where two texts differ, word by word, as character offsets. */
export function findTokenGaps(before: string, after: string): Gap[] {
  const [left, right] = [before.match(TOKEN) ?? [], after.match(TOKEN) ?? []];
  const [leftOffsets, rightOffsets] = [offsetsOf(left), offsetsOf(right)];
  return findGaps(left, right, BUDGET).map((tokens) => {
    const [from = 0, fromEnd = 0] = [leftOffsets[tokens.from], leftOffsets[tokens.from + tokens.removed]];
    const [to = 0, toEnd = 0] = [rightOffsets[tokens.to], rightOffsets[tokens.to + tokens.added]];
    return { from, removed: fromEnd - from, to, added: toEnd - to };
  });
}

/** The same for a reader, to whom changed words with only a space between them are one phrase. */
export function findWordGaps(before: string, after: string): Gap[] {
  const gaps: Gap[] = [];
  for (const gap of findTokenGaps(before, after)) {
    const previous = gaps.at(-1);
    if (previous && before.slice(previous.from + previous.removed, gap.from) === ' ') {
      previous.removed = gap.from + gap.removed - previous.from;
      previous.added = gap.to + gap.added - previous.to;
    } else {
      gaps.push(gap);
    }
  }
  return gaps;
}

/** The lengths of what both texts start with and, of the rest, end with. Neither splits a character. */
export function unchangedEnds(before: string, after: string): { start: number; end: number } {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before[start] === after[start]) start++;
  if (insidePair(before, start)) start--;
  let end = 0;
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end++;
  const splitsPair = insidePair(before, before.length - end) || insidePair(after, after.length - end);
  return { start, end: splitsPair ? end - 1 : end };
}

export function insidePair(text: string, offset: number): boolean {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff;
}
