import { counted } from '../base/display';
import { changesOf } from '../compare/groups';
import type { Result } from '../compare/result';
import type { BlessOutcome } from '../engine/bless/bless';
import { printError } from './output';
import { openProjects } from './targets';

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

export async function blessChanged(
  results: readonly Result[],
  { groups, dryRun }: Omit<Blessings, 'outcomes'>,
  signal: AbortSignal,
): Promise<Blessings> {
  const asked = results.filter((result) =>
    groups ? pendingGroups(result).some((id) => groups.includes(id)) : result.verdict === 'changed',
  );
  const { blessResults } = await import('../engine/bless/bless');
  // The config is read afresh, or a change to it during the replays would go unseen.
  const outcomes = await blessResults(asked, openProjects(), undefined, {
    selection: groups && { groups },
    dryRun,
    signal,
  });
  if (signal.aborted && !dryRun) {
    const written = [...outcomes.values()].filter(({ kind }) => kind === 'blessed').length;
    printError(
      `stopped after writing ${written} of ${counted(asked.length, 'fixture')}. The others are as they were.`,
    );
  }
  for (const { path, verdict } of results) {
    if (verdict === 'diverged' || verdict === 'unstable')
      outcomes.set(path, { kind: 'refused', reason: 'only a "changed" fixture can be blessed.' });
  }
  return { outcomes, groups, dryRun };
}

/** Whether the bless took every change of the fixture, some of them, or none. */
export function extentOf(result: Result, blessings: Blessings | undefined): 'all' | 'some' | 'none' {
  if (blessings?.outcomes.get(result.path)?.kind !== 'blessed') return 'none';
  return blessings.groups && pendingGroups(result, blessings.groups).length > 0 ? 'some' : 'all';
}
