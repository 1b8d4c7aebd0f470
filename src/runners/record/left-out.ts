import type { Fixture } from '../../session/fixture';
import { listOf } from '../../session/listing';
import { entriesIn, outputMatcher, ownFolders } from '../output-files';
import type { Entry, Written } from '../output-files';
import type { Stage } from '../stage';

/**
 * Notes what the scratch folder holds before the program runs. What it returns tells afterwards what the program
 * wrote and the recording does not take, if anything.
 */
export function watchForLeftOut(fixture: Fixture, stage: Stage): (written: Written) => string | undefined {
  const stampOf = ({ stats }: Entry) =>
    stats.isDirectory() ? 'folder' : [stats.ino, stats.size, stats.mode, stats.mtimeMs].join();
  const before = new Map(entriesIn(stage, false).map((entry) => [entry.name, stampOf(entry)]));
  // What a glob takes and cannot be stored has been named already.
  const isTaken = outputMatcher(fixture, stage);
  // Caches and histories go there.
  const own = ownFolders(fixture, stage);
  return ({ shapes }) => {
    const names = entriesIn(stage, false)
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
