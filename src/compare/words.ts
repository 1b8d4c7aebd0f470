import { offsetsOf } from '../session/channels';
import { findGaps } from './align';
import type { Gap } from './align';

const TOKEN = /\n|[^\S\n]+|\S+/g;
const BUDGET_MS = 50;

/** Where two texts differ, in whole words, as character offsets. */
export function findWordGaps(before: string, after: string): Gap[] {
  const [left, right] = [before.match(TOKEN) ?? [], after.match(TOKEN) ?? []];
  const [leftOffsets, rightOffsets] = [offsetsOf(left), offsetsOf(right)];
  const gaps: Gap[] = [];
  for (const tokens of findGaps(left, right, BUDGET_MS)) {
    const [from = 0, fromEnd = 0] = [leftOffsets[tokens.from], leftOffsets[tokens.from + tokens.removed]];
    const [to = 0, toEnd = 0] = [rightOffsets[tokens.to], rightOffsets[tokens.to + tokens.added]];
    const previous = gaps.at(-1);
    // A shared space between two changed words is a coincidence: they read as one phrase.
    if (previous && before.slice(previous.from + previous.removed, from) === ' ') {
      previous.removed = fromEnd - previous.from;
      previous.added = toEnd - previous.to;
    } else {
      gaps.push({ from, removed: fromEnd - from, to, added: toEnd - to });
    }
  }
  return gaps;
}
