import { chmodSync, mkdirSync, mkdtempSync, rmdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { encodeBytes } from '../base/bytes';
import type { ProcessContext } from './context';
import { errorCode } from './disk';
import { entryAt, namesIn } from './tree';

const SHORT_NAMES = 36 ** 2;
let serial = 0;

interface Layout {
  /** The folders that it holds if nothing is left in it, innermost first. That saves searching it. */
  usual?: readonly string[];
  /** Its name is as short as can be, and still always of one length. */
  short?: boolean;
}

export async function withScratchFolder<T>(
  context: ProcessContext,
  use: (folder: string) => Promise<T>,
  { usual = [], short }: Layout = {},
): Promise<T> {
  const folder = short ? makeShortFolder(context.scratch) : mkdtempSync(`${context.scratch}${path.sep}w`);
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

function makeShortFolder(scratch: string): string {
  for (let tries = 1; ; tries++) {
    const folder = scratch + path.sep + (serial++ % SHORT_NAMES).toString(36).padStart(2, '0');
    try {
      mkdirSync(folder, 0o700);
      return folder;
    } catch (error) {
      if (errorCode(error) !== 'EEXIST' || tries === SHORT_NAMES) throw error;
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
