import path from 'node:path';
import { unlessThrown } from '../base/unless-thrown';
import { readHead, statOf } from './disk';

const LONGEST_LINE = 256;

/** The command on a script's "#!" line, less `env` and its options. */
export function interpreterOf(file: string): string[] | undefined {
  const head = statOf(file)?.isFile()
    ? unlessThrown(() => readHead(file, LONGEST_LINE).toString())
    : undefined;
  const words = /^#![ \t]*([^\s\0][^\n\0]*)/
    .exec(head ?? '')?.[1]
    ?.trim()
    .split(/\s+/);
  if (path.basename(words?.[0] ?? '') !== 'env') return words;
  const start = words?.findIndex((word, index) => index > 0 && !/^-|=/.test(word)) ?? -1;
  return start === -1 ? undefined : words?.slice(start);
}
