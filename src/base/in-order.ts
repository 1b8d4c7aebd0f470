import { findGaps } from './align';

/** Pairs items that are equal by the first key, and between those by the next. No two pairs cross. */
export function pairInOrder<T>(
  olds: readonly T[],
  news: readonly T[],
  ...[keyOf, ...coarser]: ((item: T) => string)[]
): (readonly [T, T])[] {
  if (!keyOf) return [];
  const parts: (readonly [T, T])[][] = [];
  const zip = (from: number, end: number, to: number) =>
    parts.push(olds.slice(from, end).map((old, at) => [old, news[to + at] ?? old]));
  let [from, to] = [0, 0];
  for (const gap of findGaps(olds.map(keyOf), news.map(keyOf))) {
    zip(from, gap.from, to);
    [from, to] = [gap.from + gap.removed, gap.to + gap.added];
    parts.push(pairInOrder(olds.slice(gap.from, from), news.slice(gap.to, to), ...coarser));
  }
  zip(from, olds.length, to);
  return parts.flat();
}
