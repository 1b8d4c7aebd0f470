import { listOf } from '../../base/listing';
import type { Written } from '../../model/channels';
import { entriesIn, outputMatcher, ownFolders, type Entry } from './output-files';
import type { PreparedRun } from './prepare';

/**
 * Notes what the scratch folder holds before the program runs. What it returns tells afterwards what the program
 * wrote and the recording does not take, if anything.
 */
export function watchForLeftOut(prepared: PreparedRun): (written: Written) => string | undefined {
  const stampOf = ({ stats }: Entry) =>
    stats.isDirectory() ? 'folder' : [stats.ino, stats.size, stats.mode, stats.mtimeMs].join();
  const before = new Map(entriesIn(prepared, false).map((entry) => [entry.name, stampOf(entry)]));
  // What a glob takes and cannot be stored has been named already.
  const isTaken = outputMatcher(prepared);
  // Caches and histories go there.
  const own = ownFolders(prepared);
  return ({ shapes }) => {
    const names = entriesIn(prepared, false)
      .filter((entry) => !entry.count && before.get(entry.name) !== stampOf(entry))
      .filter(
        ({ name, stored }) =>
          !shapes?.has(stored) && !isTaken(name) && !own.includes(name.split('/')[0] ?? ''),
      )
      .map(({ stored, stats }) =>
        (stored + (stats.isDirectory() ? '/' : '')).replace(/(?<=(^|\/)\.git\/).*/s, ''),
      );
    if (names.length === 0) return undefined;
    return `The program wrote files that are not compared: ${listOf([...new Set(names)])}. To compare them, add a glob to "outputs" in the fixture, and record it again.`;
  };
}
