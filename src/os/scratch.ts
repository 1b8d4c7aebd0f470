import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import path from 'node:path';
import { encodeBytes } from '../base/bytes';
import type { ProcessContext } from './context';
import { entryAt, namesIn } from './tree';

export async function withScratchFolder<T>(
  context: ProcessContext,
  use: (folder: string) => Promise<T>,
): Promise<T> {
  const folder = mkdtempSync(`${context.scratch}${path.sep}w`);
  try {
    return await use(folder);
  } finally {
    removeFolder(folder);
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
