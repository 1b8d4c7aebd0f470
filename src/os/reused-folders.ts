import { mkdirSync, renameSync, rmdirSync } from 'node:fs';
import path from 'node:path';
import { remember } from '../base/remember';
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
  /** How its name starts, if that matters to its run. */
  prefix?: string;
  /** Fills the new folder. */
  make(folder: string): void;
}

interface Tree {
  folder: string;
  layout: Layout;
  madeMs: number;
  stamp: string | undefined;
  stampedMs: number;
}

/** The clock of a file system moves in ticks, so a change shows in a folder's ctime only once that is this old. */
const YOUNGEST_MS = 20;
/** To a program, its folders must look just made. */
const OLDEST_MS = 1000;
/** A longer run gains little by it, and is likelier to have handed its folder to a server that was running already. */
const LONGEST_RUN_MS = 50;

/** For each layout, the one that has waited longest is first. */
const spares = new Map<string, Tree[]>();
let serial = 0;

export async function withReusedFolder<T>(
  { scratch }: ProcessContext,
  layout: Layout,
  use: (folder: string) => Promise<T>,
): Promise<T> {
  const waiting = remember(spares, scratch + layout.key, () => []);
  const [lastPid, startMs] = [lastProcessId(), performance.now()];
  const spare = takeSpare(waiting);
  const tree = spare ?? makeTree(scratch, layout);
  if (!spare && lastPid !== undefined) waiting.push(makeTree(scratch, layout));
  try {
    return await use(tree.folder);
  } finally {
    const wasShort = performance.now() - startMs < LONGEST_RUN_MS;
    if (spare && wasShort && isUntouched(spare) && !mayHaveOrphansAfter(lastPid)) {
      const folder = unusedName(scratch, layout);
      renameSync(spare.folder, folder);
      waiting.push(stamped({ ...spare, folder }));
    } else removeTree(tree);
  }
}

/** For a layout that no other run has. */
export async function withFreshFolder<T>(
  { scratch }: ProcessContext,
  layout: Layout,
  use: (folder: string) => Promise<T>,
): Promise<T> {
  const folder = makeFolder(scratch, layout);
  try {
    return await use(folder);
  } finally {
    removeTree({ folder, layout });
  }
}

function takeSpare(waiting: Tree[]): Tree | undefined {
  while (waiting[0] && performance.now() - waiting[0].stampedMs >= YOUNGEST_MS) {
    const [spare] = waiting.splice(0, 1) as [Tree];
    if (performance.now() - spare.madeMs <= OLDEST_MS && isUntouched(spare)) return spare;
    removeTree(spare);
  }
  return undefined;
}

function makeTree(scratch: string, layout: Layout): Tree {
  return stamped({ folder: makeFolder(scratch, layout), layout, madeMs: performance.now() });
}

export function makeFolder(scratch: string, layout: Layout): string {
  const folder = unusedName(scratch, layout);
  mkdirSync(folder, 0o700);
  layout.make(folder);
  return folder;
}

function stamped(tree: Omit<Tree, 'stamp' | 'stampedMs'>): Tree {
  return { ...tree, stamp: stampOf(tree.folder, tree.layout), stampedMs: performance.now() };
}

function unusedName(scratch: string, { short, prefix = 'w' }: Layout): string {
  for (let tries = 0; tries < 36 ** 2; tries++) {
    const name = short
      ? (serial++ % 36 ** 2).toString(36).padStart(2, '0')
      : `${prefix}${Math.random().toString(36).slice(2, 8).padEnd(6, '0')}`;
    if (!entryAt(scratch + path.sep + name)) return scratch + path.sep + name;
  }
  throw new Error(`${scratch} is full of folders that could not be removed`);
}

function isUntouched({ folder, layout, stamp }: Tree): boolean {
  return stamp !== undefined && stamp === stampOf(folder, layout);
}

/** Any change to a folder, its entries or its attributes moves its ctime. Undefined if one is gone, or has whole seconds. */
function stampOf(folder: string, { inner }: Layout): string | undefined {
  const times = ['.', ...inner].map((name) => entryAt(folder + path.sep + name)?.ctimeMs ?? 0);
  return times.some((time) => time % 1000 === 0) ? undefined : times.join();
}

function removeTree({ folder, layout }: Pick<Tree, 'folder' | 'layout'>): void {
  try {
    // Mostly nothing is left in it, and this saves searching it.
    for (const name of layout.inner) rmdirSync(folder + path.sep + name);
    rmdirSync(folder);
  } catch {
    removeFolder(folder);
  }
}
