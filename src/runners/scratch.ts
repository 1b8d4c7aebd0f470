import { chmodSync, mkdtempSync, readdirSync, rmdir, rmSync } from 'node:fs';
import path from 'node:path';
import type { RunContext } from './replay';

/** More removals than this under way would be a pile of folders. */
const MOST_BEHIND = 8;
let behind = 0;

/** `usual` lists what the folder holds if nothing is left in it, innermost first. */
export async function withScratchFolder<T>(
  context: RunContext,
  use: (folder: string) => Promise<T>,
  usual?: readonly string[],
): Promise<T> {
  const folder = mkdtempSync(path.join(context.scratch, 'w'));
  try {
    return await use(folder);
  } finally {
    if (!usual || behind >= MOST_BEHIND) removeFolder(folder);
    else {
      behind++;
      removeBehind(folder, [...usual, '.']);
    }
  }
}

/** Removing a folder can wait for the disk for as long as a short program runs, so the next run does not wait for it. */
function removeBehind(folder: string, [name, ...rest]: readonly string[]): void {
  if (name === undefined) behind--;
  else {
    rmdir(path.join(folder, name), (error) => {
      if (error) removeFolder(folder);
      removeBehind(folder, error ? [] : rest);
    });
  }
}

/** Never throws: a folder left in the temporary directory is no reason to lose a result. */
export function removeFolder(folder: string): void {
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 2 });
  try {
    remove();
  } catch {
    try {
      makeWritable(folder);
      remove();
    } catch {
      // Another user owns something in it, or a stray process still writes there.
    }
  }
}

function makeWritable(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) makeWritable(path.join(folder, entry.name));
  }
}
