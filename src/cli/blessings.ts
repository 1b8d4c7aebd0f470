import { counted } from '../base/display';
import type { Result } from '../compare/result';
import { askedFor, blessChanged, pendingGroups, type Blessings } from '../engine/bless/blessings';
import { printError } from './output';

/** If the user stops it, it says how far it came. */
export async function blessUntilStopped(
  results: readonly Result[],
  wanted: Omit<Blessings, 'outcomes'>,
  signal: AbortSignal,
): Promise<Blessings> {
  const blessings = await blessChanged(results, wanted, process.cwd(), signal);
  if (signal.aborted && !wanted.dryRun) {
    const written = [...blessings.outcomes.values()].filter(({ kind }) => kind === 'blessed').length;
    const asked = counted(askedFor(results, wanted.groups).length, 'fixture');
    printError(`stopped after writing ${written} of ${asked}. The others are as they were.`);
  }
  return blessings;
}

/** Whether the bless took every change of the fixture, some of them, or none. */
export function extentOf(result: Result, blessings: Blessings | undefined): 'all' | 'some' | 'none' {
  if (blessings?.outcomes.get(result.path)?.kind !== 'blessed') return 'none';
  return blessings.groups && pendingGroups(result, blessings.groups).length > 0 ? 'some' : 'all';
}
