import { mkdirSync, readdirSync, renameSync, rmdirSync } from 'node:fs';
import path from 'node:path';
import { unlessThrown } from '../base/unless-thrown';
import type { ProcessContext } from './context';
import { lastProcessId, mayHaveOrphansAfter } from './leftovers';
import { removeFolder } from './scratch';
import { entryAt } from './tree';

/*
 * Making and removing a run's folders takes longer than a short program. So folders that a run has not touched, and
 * that no process of it can still hold, go to the next run under a new name.
 */

export interface Layout {
  /** Equal for layouts that are made alike. */
  key: string;
  /** The folders within, innermost first. */
  inner: readonly string[];
  /** Its name is as short as can be. Either way it is always of one length. */
  short: boolean;
  /** Fills the new folder. */
  make(folder: string): void;
}

interface Tree {
  folder: string;
  layout: Layout;
  madeMs: number;
  stamp: string | undefined;
}

/** The clock of a file system moves in ticks, so a change shows in a folder's ctime only once that is this old. */
const YOUNGEST_MS = 20;
/** To a program, its folders must look just made. */
const OLDEST_MS = 1000;

const spares = new Map<string, Tree>();
let serial = 0;

export async function withReusedFolder<T>(
  { scratch }: ProcessContext,
  layout: Layout,
  use: (folder: string) => Promise<T>,
): Promise<T> {
  const key = scratch + layout.key;
  const lastPid = lastProcessId();
  const spare = takeSpare(key, scratch);
  const tree = spare ?? makeTree(scratch, layout);
  if (!spare && lastPid !== undefined && !spares.has(key)) spares.set(key, makeTree(scratch, layout));
  try {
    return await use(tree.folder);
  } finally {
    if (spare && !spares.has(key) && isUntouched(spare) && !mayHaveOrphansAfter(lastPid))
      spares.set(key, spare);
    else removeTree(tree);
  }
}

function takeSpare(key: string, scratch: string): Tree | undefined {
  const spare = spares.get(key);
  if (!spare || performance.now() - spare.madeMs < YOUNGEST_MS) return undefined;
  spares.delete(key);
  if (performance.now() - spare.madeMs > OLDEST_MS || !isUntouched(spare)) {
    removeTree(spare);
    return undefined;
  }
  const folder = unusedName(scratch, spare.layout);
  renameSync(spare.folder, folder);
  return { ...spare, folder };
}

function makeTree(scratch: string, layout: Layout): Tree {
  const folder = unusedName(scratch, layout);
  mkdirSync(folder, 0o700);
  layout.make(folder);
  return { folder, layout, madeMs: performance.now(), stamp: stampOf(folder, layout) };
}

function unusedName(scratch: string, { short }: Layout): string {
  for (let tries = 0; tries < 36 ** 2; tries++) {
    const name = short
      ? (serial++ % 36 ** 2).toString(36).padStart(2, '0')
      : `w${Math.random().toString(36).slice(2, 8).padEnd(6, '0')}`;
    if (!entryAt(scratch + path.sep + name)) return scratch + path.sep + name;
  }
  throw new Error(`${scratch} is full of folders that could not be removed`);
}

function isUntouched({ folder, layout, stamp }: Tree): boolean {
  return stamp !== undefined && stamp === stampOf(folder, layout);
}

/**
 * Any change to a folder, its entries or its attributes moves its ctime. So does a rename, so the outer one is
 * looked into instead. Undefined where a folder is gone, or times are kept in whole seconds.
 */
function stampOf(folder: string, { inner }: Layout): string | undefined {
  const times = inner.map((name) => entryAt(folder + path.sep + name)?.ctimeMs ?? 0);
  const outer = entryAt(folder);
  if (!outer || times.some((time) => time % 1000 === 0)) return undefined;
  return unlessThrown(() =>
    [outer.ino, outer.mode, outer.uid, outer.gid, ...times, ...readdirSync(folder)].join('/'),
  );
}

function removeTree({ folder, layout }: Tree): void {
  try {
    // Mostly nothing is left in it, and this saves searching it.
    for (const name of layout.inner) rmdirSync(folder + path.sep + name);
    rmdirSync(folder);
  } catch {
    removeFolder(folder);
  }
}
