import { readdirSync } from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';
import { unlessThrown } from '../../base/unless-thrown';
import { statOf } from '../../os/disk';
import { SKIPPED_FOLDERS } from '../discover';

/** Sorted, without hidden ones. None where the folder cannot be read. */
export function namesIn(folder: string): string[] {
  return (
    unlessThrown(() =>
      readdirSync(folder)
        .filter((name) => !name.startsWith('.') && !SKIPPED_FOLDERS.has(name))
        .sort(),
    ) ?? []
  );
}

export function isFile(...steps: string[]): boolean {
  return statOf(path.join(...steps))?.isFile() ?? false;
}

/** `folder` and those below it, to a depth that also ends a loop of links. */
export function foldersBelow(folder: string, depth: number): string[] {
  if (!statOf(folder)?.isDirectory()) return [];
  const names = depth > 0 ? namesIn(folder) : [];
  return [folder, ...names.flatMap((name) => foldersBelow(path.join(folder, name), depth - 1))];
}

const ANY_DEPTH = 4;

/** Follows the glob step by step, since a search of the whole project would wade through its build output. */
export function foldersMatching(root: string, glob: string): string[] {
  const follow = (folder: string, step: string) => {
    if (step === '**') return foldersBelow(folder, ANY_DEPTH);
    const names = /[*?[]/.test(step)
      ? namesIn(folder).filter((name) => picomatch.isMatch(name, step))
      : [step];
    return names.map((name) => path.join(folder, name));
  };
  return glob.split('/').reduce((folders, step) => folders.flatMap((folder) => follow(folder, step)), [root]);
}
