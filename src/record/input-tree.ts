import type { Stats } from 'node:fs';
import path from 'node:path';
import { unlessThrown } from '../base/unless-thrown';
import { statOf } from '../os/disk';
import { entryAt, namesIn } from '../os/tree';
import { SKIPPED_FOLDERS } from '../project/discover';
import { ignoreTestFor, type IgnoreTest } from './ignored';

export type Omission = 'ignored' | 'foreign' | 'special' | 'unreadable';

/** Something in a folder of the project that is to be a program's input. */
export interface Input {
  file: string;
  stats: Stats;
  /** Why it is no input. Nothing below it follows. */
  omission?: Omission;
}

/**
 * `top` and what lies below it, each folder before what it holds. `top` is taken even if it is ignored, and followed
 * if it is a link. What git ignores, such as a .env file, must not reach the repository by way of a fixture.
 */
export function* inputsAt(top: string, onDoubt: () => void): Generator<Input> {
  const stats = statOf(top);
  if (stats) yield* visit(top, stats, undefined, onDoubt);
}

function* visit(
  file: string,
  stats: Stats,
  outer: IgnoreTest | undefined,
  onDoubt: () => void,
): Generator<Input> {
  if (!stats.isDirectory()) {
    yield { file, stats, omission: stats.isFile() || stats.isSymbolicLink() ? undefined : 'special' };
    return;
  }
  const names = unlessThrown(() => namesIn(file));
  yield { file, stats, omission: names ? undefined : 'unreadable' };
  if (!names?.length) return;
  const isIgnored = outer && !names.includes('.git') ? outer : ignoreTestFor(file, onDoubt);
  for (const name of names) {
    const inner = path.join(file, name);
    const found = entryAt(inner);
    if (!found) continue;
    if (isIgnored(inner, found.isDirectory())) yield { file: inner, stats: found, omission: 'ignored' };
    else if (SKIPPED_FOLDERS.has(name) || name.endsWith('.session.json'))
      yield { file: inner, stats: found, omission: 'foreign' };
    else yield* visit(inner, found, isIgnored, onDoubt);
  }
}
