import { diffArrays } from 'diff';
import { lastAtOrBefore } from './source';

/** `removed` items from `from` in the old sequence give way to `added` items from `to` in the new one. */
export interface Gap {
  from: number;
  removed: number;
  to: number;
  added: number;
}

type Match = [before: number, after: number];

/*
 * The budget counts comparisons, a few tenths of a second's worth. A clock would make the answer depend on
 * the machine's load, and with it the bytes of a bless and the id of a group.
 */
const BUDGET = 2_000_000;

class OverBudget extends Error {}

/**
 * Where two sequences differ. Past the budget the answer is coarser: it keeps fewer of the equal
 * items, and still turns `before` into `after`.
 */
export function findGaps(before: readonly string[], after: readonly string[], budget = BUDGET): Gap[] {
  const whole = narrow(before, after, { from: 0, removed: before.length, to: 0, added: after.length });
  if (!whole) return [];
  // An item that only one side has cannot match, and leaving those out makes scattered edits cheap.
  const left = sharedItems(
    before,
    whole.from,
    whole.removed,
    new Set(after.slice(whole.to, whole.to + whole.added)),
  );
  const right = sharedItems(after, whole.to, whole.added, new Set(left.items));
  const matches = exactMatches(left.items, right.items, budget) ?? uniqueMatches(left.items, right.items);

  const gaps: Gap[] = [];
  let { from, to } = whole;
  const closeGap = (nextFrom: number, nextTo: number) => {
    const adjoins = nextFrom === from && nextTo === to;
    const gap = !adjoins && narrow(before, after, { from, removed: nextFrom - from, to, added: nextTo - to });
    if (gap) gaps.push(gap);
    [from, to] = [nextFrom + 1, nextTo + 1];
  };
  for (const [i, j] of matches) closeGap(left.indexes[i] ?? 0, right.indexes[j] ?? 0);
  closeGap(whole.from + whole.removed, whole.to + whole.added);
  return gaps;
}

function narrow(before: readonly string[], after: readonly string[], gap: Gap): Gap | undefined {
  let { from, removed, to, added } = gap;
  for (; removed > 0 && added > 0 && before[from] === after[to]; from++, to++) {
    removed--;
    added--;
  }
  while (removed > 0 && added > 0 && before[from + removed - 1] === after[to + added - 1]) {
    removed--;
    added--;
  }
  return removed + added > 0 ? { from, removed, to, added } : undefined;
}

function sharedItems(all: readonly string[], start: number, count: number, others: ReadonlySet<string>) {
  const shared = { items: [] as string[], indexes: [] as number[] };
  for (let index = start; index < start + count; index++) {
    const item = all[index] ?? '';
    if (!others.has(item)) continue;
    shared.items.push(item);
    shared.indexes.push(index);
  }
  return shared;
}

function diffWithin(left: string[], right: string[], budget: number) {
  // One pass over the items is free, so that a long text with few changes is never coarse.
  let remaining = budget + left.length + right.length;
  const comparator = (a: string, b: string) => {
    if (remaining-- === 0) throw new OverBudget();
    return a === b;
  };
  try {
    return diffArrays(left, right, { comparator });
  } catch (error) {
    if (error instanceof OverBudget) return undefined;
    throw error;
  }
}

function exactMatches(left: string[], right: string[], budget: number): Match[] | undefined {
  const changes = diffWithin(left, right, budget);
  if (!changes) return undefined;
  const matches: Match[] = [];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of changes) {
    if (added) j += count;
    else if (removed) i += count;
    else for (let n = 0; n < count; n++) matches.push([i++, j++]);
  }
  return matches;
}

/** The longest chain, in order on both sides, of items that occur once on each. */
function uniqueMatches(left: readonly string[], right: readonly string[]): Match[] {
  interface Link {
    match: Match;
    previous: Link | undefined;
  }
  const inRight = uniquePositions(right);
  const ends = [-1];
  const chains: (Link | undefined)[] = [undefined];
  for (const [item, i] of uniquePositions(left)) {
    const j = inRight.get(item) ?? -1;
    if (i === -1 || j === -1) continue;
    const length = lastAtOrBefore(ends, j);
    ends[length + 1] = j;
    chains[length + 1] = { match: [i, j], previous: chains[length] };
  }
  const matches: Match[] = [];
  for (let link = chains.at(-1); link; link = link.previous) matches.push(link.match);
  return matches.reverse();
}

/** The position of each item, or -1 for one that repeats. */
function uniquePositions(items: readonly string[]): Map<string, number> {
  const positions = new Map<string, number>();
  items.forEach((item, index) => positions.set(item, positions.has(item) ? -1 : index));
  return positions;
}
