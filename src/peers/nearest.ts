import type { Difference } from '../model/amendment';
import type { Comparison } from './faults';

/** The first of those that differ least. */
export function nearest(comparisons: readonly Comparison[]): Comparison | undefined {
  const distance = ({ differences }: Comparison) =>
    differences.reduce((sum, each) => sum + (each.path[0] === 'path' ? changedSegments(each) : 1), 0);
  return comparisons.map((each) => [distance(each), each] as const).sort(([a], [b]) => a - b)[0]?.[1];
}

/** Whether it leaves the method as it is, and the path with as many segments. */
export function keepsRoute({ path: [field], before, after }: Difference): boolean {
  return field === 'path' ? segmentsOf(before).length === segmentsOf(after).length : field !== 'method';
}

function changedSegments({ before, after }: Difference): number {
  const others = segmentsOf(after);
  return segmentsOf(before).filter((segment, index) => segment !== others[index]).length;
}

function segmentsOf(path: Difference['before']): string[] {
  return typeof path === 'string' ? path.split('/') : [];
}
