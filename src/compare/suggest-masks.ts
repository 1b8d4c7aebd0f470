import { withoutNewline } from '../session/channels';
import type { Mask } from '../session/schema';
import { escapeRegExp } from '../session/validate';
import type { Hunk } from './hunks';
import { lineKey } from './masks';
import { pairLines } from './pair';
import { findWordGaps } from './words';

/** What commonly varies, the most specific first. */
const USUAL: readonly Required<Mask>[] = [
  { name: 'uuid', pattern: String.raw`\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b` },
  { name: 'timestamp', pattern: String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?` },
  { name: 'time', pattern: String.raw`\b\d\d:\d\d:\d\d(?:[.,]\d+)?\b` },
  { name: 'duration', pattern: String.raw`\b\d+(?:\.\d+)? ?(?:[nuµm]?s|seconds?)\b` },
  { name: 'hash', pattern: String.raw`\b(?=\d*[a-f])[0-9a-f]{12,}\b` },
  { name: 'port', pattern: String.raw`(?<=(?:127\.0\.0\.1|localhost|\[::1\]):)\d+` },
];

const MAX_LINES = 50;

/** Masks under which each replaced line of the hunks equals its replacement. Added and removed lines have none. */
export function suggestMasks(hunks: readonly Hunk[], existing: readonly Mask[]): Mask[] {
  const pairs = hunks.flatMap(({ removed, added }) =>
    pairLines(removed, added).flatMap((partner, line) =>
      partner === -1 ? [] : [[removed[line] ?? '', added[partner] ?? ''] as const],
    ),
  );
  const masks = [...existing];
  for (const [before, after] of pairs.slice(0, MAX_LINES)) {
    const settles = (more: readonly Mask[]) => {
      const key = lineKey([...masks, ...more], false);
      return key(before) === key(after);
    };
    if (settles([])) continue;
    let needed = [...USUAL, ...masksInPlace(withoutNewline(before), withoutNewline(after))];
    if (!settles(needed)) continue;
    for (const mask of needed.toReversed()) {
      const without = needed.filter((other) => other !== mask);
      if (settles(without)) needed = without;
    }
    masks.push(...needed);
  }
  return masks.slice(existing.length);
}

/** For each changed word, a mask that is tied to the steady text before it. */
function masksInPlace(before: string, after: string): Required<Mask>[] {
  let steadyFrom = 0;
  return findWordGaps(before, after).map(({ from, removed, to, added }) => {
    const sides = [before.slice(from, from + removed), after.slice(to, to + added)];
    const lead = /\S*\s*$/.exec(before.slice(Math.max(steadyFrom, from - 40), from))?.[0] ?? '';
    const anchor = lead === '' ? '^' : `(?<=${escapeRegExp(lead)})`;
    steadyFrom = from + removed;
    const [first = '', second = ''] = sides.map((side) =>
      escapeRegExp(side).replace(/\d+/g, String.raw`\d+`),
    );
    if (first === second) return { name: 'number', pattern: anchor + first };
    const words = Math.max(...sides.map((side) => side.split(' ').length));
    return {
      name: 'word',
      pattern: String.raw`${anchor}\S+${words > 1 ? String.raw`(?: \S+){0,${words - 1}}` : ''}`,
    };
  });
}
