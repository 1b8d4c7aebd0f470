import { chmodSync, mkdtempSync, rmSync, statSync, writeFileSync, type Stats } from 'node:fs';
import path from 'node:path';
import { USUAL_MODE, type FileShape } from '../model/file-shapes';
import { modeOf } from './tree';

export const ALL_BITS = 0o7777;
export const EXECUTE_BIT = 0o100;

const known = new Map<string, number>();

/** The bits of a mode that files in `folder` can keep: all, only the execute bit, or none. It depends on the file system. */
export function modeBitsIn(folder: string): number {
  const bits = known.get(folder) ?? probe(folder);
  known.set(folder, bits);
  return bits;
}

/** Where the other bits are the file system's and not the program's, they are stored as the usual ones. */
export function modeWithin(stats: Stats, modeBits: number): Pick<FileShape, 'mode'> {
  if (modeBits === ALL_BITS) return { mode: modeOf(stats) };
  if (modeBits === 0) return {};
  return { mode: stats.mode & EXECUTE_BIT ? USUAL_MODE.folder : USUAL_MODE.file };
}

function probe(folder: string): number {
  const own = mkdtempSync(path.join(folder, 'modes'));
  const file = path.join(own, 'file');
  try {
    writeFileSync(file, '');
    const kept = (mode: number) => {
      chmodSync(file, mode);
      return statSync(file).mode & 0o777;
    };
    const [program, data] = [kept(0o751), kept(0o606)];
    return program === 0o751 && data === 0o606 ? ALL_BITS : program & ~data & EXECUTE_BIT;
  } catch {
    // Some file systems refuse the change, where others pass over it.
    return 0;
  } finally {
    rmSync(own, { recursive: true, force: true });
  }
}
