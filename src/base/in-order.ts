import { findGaps } from './align';
import { groupBy } from './group-by';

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

/** For each new item, an old one with an equal key, first come first served. Each round pairs those that are left. */
export function pairInAnyOrder<T>(
  olds: readonly T[],
  news: readonly T[],
  ...rounds: [ofOld: (item: T) => string, ofNew: (item: T) => string][]
): Map<T, T> {
  const partners = new Map<T, T>();
  for (const [ofOld, ofNew] of rounds) {
    const taken = new Set(partners.values());
    const waiting = groupBy(olds.filter((each) => !taken.has(each)).reverse(), ofOld);
    for (const item of news.filter((each) => !partners.has(each))) {
      const partner = waiting.get(ofNew(item))?.pop();
      if (partner !== undefined) partners.set(item, partner);
    }
  }
  return partners;
}
