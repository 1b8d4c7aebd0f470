import { closeSync, openSync, readSync } from 'node:fs';
import path from 'node:path';
import { isFile } from './folders';

const LONGEST_LINE = 256;

/** The command on a script's "#!" line, less `env` and its options. */
export function interpreterOf(file: string): string[] | undefined {
  const words = /^#![ \t]*([^\s\0][^\n\0]*)/.exec(headOf(file))?.[1]?.trim().split(/\s+/);
  if (path.basename(words?.[0] ?? '') !== 'env') return words;
  const start = words?.findIndex((word, index) => index > 0 && !/^-|=/.test(word)) ?? -1;
  return start === -1 ? undefined : words?.slice(start);
}

/** The file may be a large binary. */
function headOf(file: string): string {
  if (!isFile(file)) return '';
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const head = Buffer.alloc(LONGEST_LINE);
    return head.toString('utf8', 0, readSync(descriptor, head));
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
