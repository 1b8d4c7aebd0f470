import { createHash } from 'node:crypto';
import type { Mask } from '../session/schema';
import type { Hunk } from './hunks';
import { namingMasks } from './masks';
import { findWordGaps } from './words';

/** The hunks, across fixtures, that remove and add the same words. */
export interface Group {
  id: string;
  removed: string;
  added: string;
  fixtures: string[];
}

/** Largest group first. */
export function groupHunks(
  results: Iterable<{ path: string; hunks: readonly Hunk[]; masks?: readonly Mask[] }>,
): Group[] {
  const groups = new Map<string, Group>();
  for (const { path, hunks, masks = [] } of results) {
    // What a mask hides differs in each call, and an id must not.
    const steady = namingMasks(masks);
    for (const hunk of hunks) {
      const { removed, added } = wordChange(
        hunk.removed.map(steady).join(''),
        hunk.added.map(steady).join(''),
      );
      const change = JSON.stringify([removed, added]);
      const group = groups.get(change) ?? { id: idOf(change), removed, added, fixtures: [] };
      groups.set(change, group);
      if (group.fixtures.at(-1) !== path) group.fixtures.push(path);
    }
  }
  return [...groups.values()].sort(
    (a, b) => b.fixtures.length - a.fixtures.length || a.id.localeCompare(b.id),
  );
}

function idOf(change: string): string {
  return createHash('sha256').update(change).digest('hex').slice(0, 6);
}

/** A change that repeats within a hunk counts once, so one renamed label is one change on any number of lines. */
function wordChange(before: string, after: string): { removed: string; added: string } {
  const pairs = new Map<string, [string, string]>();
  for (const gap of findWordGaps(before, after)) {
    const raw: [string, string] = [
      before.slice(gap.from, gap.from + gap.removed),
      after.slice(gap.to, gap.to + gap.added),
    ];
    const [removed, added] = [raw[0].trim(), raw[1].trim()];
    const pair: [string, string] = removed === added ? raw : [removed, added];
    pairs.set(JSON.stringify(pair), pair);
  }
  const side = (index: 0 | 1) =>
    Array.from(pairs.values(), (pair) => pair[index])
      .filter(Boolean)
      .join(' … ');
  return { removed: side(0), added: side(1) };
}
