import { changesOf } from '../../compare/groups';
import type { Result } from '../../compare/result';
import { projectsIn } from '../targets';
import type { BlessOutcome } from './bless';

/** What a call did about its results, by path. */
export interface Blessings {
  outcomes: Map<string, BlessOutcome>;
  /** The groups that were asked for. Without them, every change was. */
  groups?: readonly string[];
  dryRun?: boolean;
}

/** The ids of the groups that a result is in, apart from `taken`. */
export function pendingGroups(result: Result, taken: readonly string[] = []): string[] {
  if (result.verdict !== 'changed') return [];
  const ids = new Set(Array.from(changesOf(result).values(), (change) => change.id));
  return [...ids].filter((id) => !taken.includes(id));
}

/** The start of a refusal, if one of `groups` is in no result. */
export function describeUnknownGroups(
  results: readonly Result[],
  groups?: readonly string[],
): string | undefined {
  const known = new Set(groups && results.flatMap((result) => pendingGroups(result)));
  const unknown = groups?.filter((id) => !known.has(id)) ?? [];
  if (unknown.length === 0) return undefined;
  return `no change here has the group id ${unknown.map((id) => `"${id}"`).join(' or ')}, so nothing was written.`;
}

export function askedFor(results: readonly Result[], groups?: readonly string[]): Result[] {
  return results.filter((result) =>
    groups ? pendingGroups(result).some((id) => groups.includes(id)) : result.verdict === 'changed',
  );
}

export async function blessChanged(
  results: readonly Result[],
  { groups, dryRun }: Omit<Blessings, 'outcomes'>,
  cwd: string,
  signal: AbortSignal,
): Promise<Blessings> {
  const { blessResults } = await import('./bless');
  // The config is read afresh, or a change to it during the replays would go unseen.
  const outcomes = await blessResults(askedFor(results, groups), projectsIn(cwd), undefined, {
    selection: groups && { groups },
    dryRun,
    signal,
  });
  for (const { path, verdict } of results) {
    if (verdict === 'diverged' || verdict === 'unstable')
      outcomes.set(path, { kind: 'refused', reason: 'only a "changed" fixture can be blessed.' });
  }
  return { outcomes, groups, dryRun };
}
