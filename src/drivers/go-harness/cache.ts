import { createHash } from 'node:crypto';
import path from 'node:path';
import { ownCacheFolder } from '../../os/disk';
import { EXECUTABLE_ENDING } from '../../os/platform';
import type { GoHarness } from './detect';

/** The same path each time, since go does not link a binary again that is up to date. */
export function binaryPath(harness: GoHarness, ending: '.test' | '.cover.test' | ''): string {
  const name = createHash('sha256')
    .update(JSON.stringify([harness.folder, harness.tags]))
    .digest('hex')
    .slice(0, 16);

  const cache = ownCacheFolder();
  if (!cache) throw new Error('cannot create a cache folder. Set XDG_CACHE_HOME to a writable one.');
  const file = `${path.basename(harness.folder)}${ending}${EXECUTABLE_ENDING}`;
  return path.join(cache, 'go', name, file);
}
