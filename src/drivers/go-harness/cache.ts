import { createHash } from 'node:crypto';
import { mkdirSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { cacheFolder } from '../../os/disk';
import { EXECUTABLE_ENDING, USER_ID } from '../../os/platform';
import type { GoHarness } from './detect';

/** The same path each time, since go does not link a binary again that is up to date. */
export function binaryPath(harness: GoHarness, ending: '.test' | ''): string {
  const name = createHash('sha256')
    .update(JSON.stringify([harness.folder, harness.tags]))
    .digest('hex')
    .slice(0, 16);

  const caches = [cacheFolder(), path.join(tmpdir(), `retake-cache-${USER_ID ?? 0}`)];
  const cache = caches.find(isOwnFolder);
  if (!cache) throw new Error('cannot create a cache folder. Set XDG_CACHE_HOME to a writable one.');
  const file = `${path.basename(harness.folder)}${ending}${EXECUTABLE_ENDING}`;
  return path.join(cache, 'go', name, file);
}

/** What is kept there gets run, so a folder that another user made will not do. */
function isOwnFolder(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return USER_ID === undefined || statSync(folder).uid === USER_ID;
  } catch {
    return false;
  }
}
