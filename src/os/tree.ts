import { lstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import path from 'node:path';
import { decodeBytes, encodeBytes } from '../base/bytes';
import { unlessThrown } from '../base/unless-thrown';

/* A name need not be UTF-8. It is held as output is, and `encodeBytes` gives what the system takes. */

const MAX_LINKS = 40;

export function namesIn(folder: string): string[] {
  return readdirSync(encodeBytes(folder), 'buffer').map(decodeBytes).sort();
}

/** Of a link, its own. Undefined where there is nothing, for whatever reason. */
export function entryAt(file: string): Stats | undefined {
  return unlessThrown(() => lstatSync(encodeBytes(file), { throwIfNoEntry: false }));
}

export function targetOf(link: string): string {
  return decodeBytes(readlinkSync(encodeBytes(link), 'buffer'));
}

/** A folder takes its setgid bit from the one above it, so that bit says nothing of the program. */
export function modeOf(stats: Stats): number {
  return stats.mode & (stats.isDirectory() ? 0o1777 : 0o7777);
}

/** Where a write to the absolute path `file` would land. Unlike a real path, it need not exist yet. */
export function destinationOf(file: string): string {
  let links = 0;
  const follow = (start: string, rest: string): string => {
    const { root } = path.parse(rest);
    // Part by part, since a ".." after a link leaves the link's target.
    const parts = rest.slice(root.length).replaceAll(path.sep, '/').split('/');
    return parts.reduce((folder, part) => {
      const next = path.join(folder, part);
      return entryAt(next)?.isSymbolicLink() && links++ < MAX_LINKS ? follow(folder, targetOf(next)) : next;
    }, root || start);
  };
  return follow('', file);
}
