import { randomBytes } from 'node:crypto';
import {
  accessSync,
  close,
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fchownSync,
  fdatasync,
  linkSync,
  lstatSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  unlinkSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { encodeBytes } from '../base/bytes';
import { remember } from '../base/remember';
import { encodeSource, withCompanions, type Source } from '../base/source';
import { describeSystemError, errorCode, retryWhileOpen } from '../os/disk';
import { CAN_REPLACE_OPEN_FILE } from '../os/platform';
import { isAlive } from '../os/process-table';

export interface Rewrite {
  before: Source;
  text: string;
  /** The companions that change with it. */
  others?: readonly OtherChange[];
}

/** A side has no text where the file does not exist. */
export interface OtherChange {
  path: string;
  before?: string;
  after?: string;
}

export function rewriteTo(before: Source, after: Source): Rewrite {
  const [was, is] = [before, after].map(
    ({ companions }) => new Map(companions?.files.map(({ path, text }) => [path, text])),
  );
  const others = Array.from(new Set([...(was?.keys() ?? []), ...(is?.keys() ?? [])]), (path) => ({
    path,
    before: was?.get(path),
    after: is?.get(path),
  })).filter((change) => change.before !== change.after);
  return { before, text: after.text, ...(others.length > 0 && { others }) };
}

/** The fixture as a rewrite leaves it. */
export function rewritten({ before, text, others = [] }: Rewrite): Source {
  return withCompanions(
    { ...before, text },
    others.map(({ path, after }) => ({ path, text: after })),
  );
}

export function reversed(changes: readonly OtherChange[] = []): OtherChange[] {
  return changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
}

/** An editor's unsaved buffers. The command line has none. */
export interface Buffers {
  isUnsaved(path: string): boolean;
  /** False if the buffer no longer holds `before`. */
  replace(rewrite: Rewrite): Promise<boolean>;
}

export type WriteOutcome = { kind: 'written' } | { kind: 'refused' | 'failed'; reason: string };

const TEMP_NAME = /^\.retake-(\d+)-[0-9a-f]+\.tmp$/;
const LOCK_NAME = '.retake-lock.tmp';
/** A lock is held for one read and one rename, so one that outlasts all these tries was left by a kill. */
const LOCK_TRIES = 400;
const LOCK_RETRY_MS = 5;
const EDITED: WriteOutcome = {
  kind: 'refused',
  reason: 'it was edited while it was being written. Run it again.',
};

export const EDITED_SINCE = { kind: 'refused', reason: 'it has been edited since.' } as const;

/** In a container every run may get the same pid, so that alone does not mark a temp file as this process's. */
const tempsInUse = new Set<string>();

/** The only writer of fixtures. Make one for each batch of writes. */
export function fixtureWriter(buffers?: Buffers): (rewrite: Rewrite) => Promise<WriteOutcome> {
  const sweeps = new Map<string, Promise<void>>();
  const write = async (rewrite: Rewrite): Promise<WriteOutcome> => {
    if (buffers?.isUnsaved(rewrite.before.path))
      return (await buffers.replace(rewrite)) ? { kind: 'written' } : EDITED;
    try {
      const file = realpathSync.native(rewrite.before.path);
      const folder = path.dirname(file);
      await remember(sweeps, folder, () => removeAbandonedTemps(folder));
      return await replaceFile(
        file,
        encodeSource(rewrite.before),
        encodeSource({ ...rewrite.before, text: rewrite.text }),
      );
    } catch (error) {
      return {
        kind: 'failed',
        reason: `cannot write the file: ${describeSystemError(error)}. It is as it was; fix that and try again.`,
      };
    }
  };
  return (rewrite) => withOthers(rewrite.others, buffers, () => write(rewrite));
}

/** Changes a fixture's companions, and then has `write` change the fixture. If any of that fails, it takes back the rest. */
export async function withOthers<Outcome extends WriteOutcome>(
  changes: readonly OtherChange[] = [],
  buffers: Buffers | undefined,
  write: () => Promise<Outcome>,
): Promise<Outcome | Exclude<WriteOutcome, { kind: 'written' }>> {
  const done: OtherChange[] = [];
  let outcome: Outcome | Exclude<WriteOutcome, { kind: 'written' }> | undefined;
  for (const change of changes) {
    const own = buffers?.isUnsaved(change.path)
      ? ({ kind: 'refused', reason: 'it has unsaved changes. Save it first.' } as const)
      : await changeOther(change);
    if (own.kind !== 'written') {
      outcome = { ...own, reason: `${path.basename(change.path)}: ${own.reason}` };
      break;
    }
    done.push(change);
  }
  outcome ??= await write();
  if (outcome.kind !== 'written') for (const change of reversed(done)) await changeOther(change);
  return outcome;
}

async function changeOther({ path: file, before, after }: OtherChange): Promise<WriteOutcome> {
  if (before === undefined) return createFixture(file, after ?? '');
  try {
    // It may lead to an input, or to what another fixture expects.
    if (lstatSync(file).isSymbolicLink())
      return { kind: 'refused', reason: `${path.basename(file)} is a link. Put a copy in its place.` };
    if (after !== undefined) return await replaceFile(file, encodeBytes(before), encodeBytes(after));
    if (!readFileSync(file).equals(encodeBytes(before))) return EDITED;
    unlinkSync(file);
    return { kind: 'written' };
  } catch (error) {
    return {
      kind: 'failed',
      reason: `cannot write the file: ${describeSystemError(error)}. Fix that and try again.`,
    };
  }
}

/** Makes a new fixture, whole or not at all. It never replaces a file. */
export async function createFixture(file: string, text: string): Promise<WriteOutcome> {
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await removeAbandonedTemps(path.dirname(file));
    return await throughTemp(file, encodeBytes(text), undefined, (temp) => {
      try {
        linkSync(temp, file);
      } catch (error) {
        // Some file systems have no hard links. There only a look just before keeps a rename from replacing a file.
        if (errorCode(error) === 'EEXIST' || existsSync(file))
          return { kind: 'refused', reason: 'it exists already.' };
        renameSync(temp, file);
      }
      return { kind: 'written' };
    });
  } catch (error) {
    return {
      kind: 'failed',
      reason: `cannot write the file: ${describeSystemError(error)}. Fix that, and record it again.`,
    };
  }
}

/** Deletes a fixture that was just made, unless it has been edited. A live run is dear, so a copy is kept first, with the companions that were made for it. */
export async function removeFixture(
  source: Source,
  buffers?: Buffers,
  companions: readonly OtherChange[] = [],
): Promise<Exclude<WriteOutcome, { kind: 'written' }> | { kind: 'written'; copy: string }> {
  const content = encodeSource(source);
  const isUntouched = () => !buffers?.isUnsaved(source.path) && readFileSync(source.path).equals(content);
  let step = 'read the file';
  try {
    if (!isUntouched()) return EDITED_SINCE;
    const folder = undoneFolder();
    step = `keep a copy in ${folder}`;
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const day = new Date().toISOString().slice(0, 10);
    const copy = path.join(await mkdtemp(path.join(folder, `${day}-`)), path.basename(source.path));
    await writeFile(copy, content, { flush: true });
    for (const { path: file, after = '' } of companions)
      await writeFile(path.join(path.dirname(copy), path.basename(file)), encodeBytes(after), {
        flush: true,
      });
    step = 'delete the file';
    if (!isUntouched()) return EDITED_SINCE;
    unlinkSync(source.path);
    return { kind: 'written', copy };
  } catch (error) {
    return {
      kind: 'failed',
      reason: `cannot ${step}: ${describeSystemError(error)}. Fix that, and undo again.`,
    };
  }
}

/** Not a cache, which a user may clear at any time. The XDG specification says to ignore a relative value. */
function undoneFolder(): string {
  const chosen = process.env.XDG_STATE_HOME ?? '';
  const state = path.isAbsolute(chosen) ? chosen : path.join(homedir(), '.local', 'state');
  return path.join(state, 'retake', 'undone');
}

/** Through a temp file and a rename, so the file is at every moment wholly old or wholly new. */
async function replaceFile(file: string, before: Buffer, after: Buffer): Promise<WriteOutcome> {
  // A rename would replace a read-only file without complaint.
  accessSync(file, constants.W_OK);
  // While it is open, the rename need not wait for the disk to free it.
  const old = CAN_REPLACE_OPEN_FILE ? openSync(file, 'r') : undefined;
  try {
    return await throughTemp(file, after, statSync(file), (temp) => {
      const current = readFileSync(file);
      if (current.equals(after)) return { kind: 'written' };
      if (!current.equals(before)) return EDITED;
      renameSync(temp, file);
      return { kind: 'written' };
    });
  } finally {
    if (old !== undefined) await new Promise((resolve) => close(old, resolve));
  }
}

/** `commit` is synchronous, so that nothing in this process comes between its last look and its rename. */
async function throughTemp(
  file: string,
  content: Buffer,
  like: Stats | undefined,
  commit: (temp: string) => WriteOutcome,
): Promise<WriteOutcome> {
  const temp = path.join(path.dirname(file), `.retake-${process.pid}-${randomBytes(4).toString('hex')}.tmp`);
  tempsInUse.add(temp);
  try {
    // Only the call that waits for the disk is worth a turn of the thread pool.
    const descriptor = openSync(temp, 'wx', like ? 0o600 : 0o666);
    try {
      writeFileSync(descriptor, content);
      if (like) takeOver(descriptor, like);
      await promisify(fdatasync)(descriptor);
    } finally {
      closeSync(descriptor);
    }
    return await retryWhileOpen(() => underLock(temp, commit));
  } finally {
    tempsInUse.delete(temp);
    if (existsSync(temp)) await rm(temp, { force: true });
  }
}

function takeOver(descriptor: number, { uid, gid, mode }: Stats): void {
  try {
    fchownSync(descriptor, uid, gid);
  } catch {
    // Only root may give a file away. For others the new file is their own, as after any editor's save.
  }
  fchmodSync(descriptor, mode & 0o7777);
}

/** Two processes that both looked before either renamed would both report a write, and one would be lost. */
async function underLock(temp: string, commit: (temp: string) => WriteOutcome): Promise<WriteOutcome> {
  const lock = path.join(path.dirname(temp), LOCK_NAME);
  for (let tries = 1; !tryLock(lock, temp) && tries < LOCK_TRIES; tries++) await delay(LOCK_RETRY_MS);
  try {
    return commit(temp);
  } finally {
    try {
      unlinkSync(lock);
    } catch {
      // The file system has no hard links, or the lock is another user's. Neither undoes the write.
    }
  }
}

/** False if another holds it. Where there are no hard links, a write goes ahead without. */
function tryLock(lock: string, temp: string): boolean {
  try {
    linkSync(temp, lock);
    return true;
  } catch (error) {
    return errorCode(error) !== 'EEXIST';
  }
}

async function removeAbandonedTemps(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const pid = TEMP_NAME.exec(name)?.[1];
    if (pid === undefined) continue;
    const temp = path.join(folder, name);
    const inUse = Number(pid) === process.pid ? tempsInUse.has(temp) : isAlive(Number(pid));
    // One that cannot be removed, such as another user's, is no reason not to write.
    if (!inUse) await rm(temp).catch(() => undefined);
  }
}
