import { copyFileSync, cpSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { unlessThrown } from '../base/unless-thrown';
import { statOf } from './disk';
import { entryAt } from './tree';

let known: boolean | undefined;

/** Windows allows symbolic links only in Developer Mode, or to an administrator. */
export function canMakeLinks(scratch: string): boolean {
  return (known ??= process.platform !== 'win32' || tryLink(scratch));
}

function tryLink(scratch: string): boolean {
  const folder = mkdtempSync(path.join(scratch, 'link'));
  const link = path.join(folder, 'link');
  unlessThrown(() => symlinkSync('target', link, 'file'));
  // Wine reports success, and makes none.
  const isMade = entryAt(link)?.isSymbolicLink() === true;
  rmSync(folder, { recursive: true, force: true });
  return isMade;
}

/** Makes a file or folder readable at a second path, in a way that needs no privilege. */
export function showAt(real: string, at: string): void {
  if (process.platform !== 'win32') {
    symlinkSync(real, at);
    return;
  }
  const stats = statOf(real);
  if (stats?.isFile()) copyFileSync(real, at);
  if (!stats?.isDirectory()) return;
  try {
    symlinkSync(real, at, 'junction');
  } catch {
    // A junction cannot lead to a network share.
    cpSync(real, at, { recursive: true, dereference: true });
  }
}
