import { chmodSync, mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { entryAt, namesIn } from '../os/tree';
import { encodeBytes } from '../session/bytes';
import type { RunContext } from './replay';

/** `usual` lists the folders that it holds if nothing is left in it, innermost first. That saves searching it. */
export async function withScratchFolder<T>(
  context: RunContext,
  use: (folder: string) => Promise<T>,
  usual: readonly string[] = [],
): Promise<T> {
  const folder = mkdtempSync(`${context.scratch}${path.sep}w`);
  try {
    return await use(folder);
  } finally {
    try {
      for (const name of usual) rmdirSync(`${folder}/${name}`);
      rmdirSync(folder);
    } catch {
      removeFolder(folder);
    }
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
  chmodSync(encodeBytes(folder), 0o700);
  for (const entry of namesIn(folder).map((name) => path.join(folder, name)))
    if (entryAt(entry)?.isDirectory()) makeWritable(entry);
}
