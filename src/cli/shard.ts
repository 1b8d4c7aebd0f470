import { createHash } from 'node:crypto';
import path from 'node:path';
import { InvalidArgumentError } from 'commander';
import { remember } from '../base/remember';
import { relativePath, workTreeOf } from '../os/disk';
import type { Projects } from '../project/projects';

export interface Shard {
  /** Counts from 1. */
  index: number;
  count: number;
}

export function parseShard(value: string): Shard {
  const [, index = 0, count = 0] = /^(\d{1,9})\/(\d{1,9})$/.exec(value)?.map(Number) ?? [];
  if (index < 1 || index > count)
    throw new InvalidArgumentError('Give I/N, such as 2/4, where I is from 1 to N.');
  return { index, count };
}

/** A fixture's shard depends on its own name alone, so adding or removing another never moves it. */
export function inShard(fixtures: readonly string[], shard: Shard, projects: Projects): string[] {
  const roots = new Map<string, string>();
  return fixtures.filter((fixture) => {
    const folder = path.dirname(fixture);
    const root = remember(roots, folder, () => portableRoot(folder, projects));
    // macOS may hand back an accented name in another form than Linux does.
    const name = relativePath(root, fixture).normalize('NFC');
    return createHash('sha256').update(name).digest().readUIntBE(0, 6) % shard.count === shard.index - 1;
  });
}

/** The project's root, except where that would be the current folder, which two jobs need not share. */
function portableRoot(folder: string, projects: Projects): string {
  const config = projects.configAbove(folder);
  return config ? path.dirname(config) : (workTreeOf(folder) ?? folder);
}
