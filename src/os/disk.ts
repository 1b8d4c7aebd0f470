import {
  closeSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
  type Stats,
} from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../base/display';
import { MAX_FILE_BYTES, mebibytes } from '../base/limits';
import { decodeSource, errorAt, failure, startOf, type Parsed, type Source } from '../base/source';
import { unlessThrown } from '../base/unless-thrown';
import { CAN_REPLACE_OPEN_FILE, USER_ID } from './platform';

/** Reads a fixture or config as its user sees it, which in an editor may be an unsaved buffer. */
export type ReadSource = (file: string) => Parsed<Source>;

const SYSTEM_ERRORS: Record<string, string> = {
  ENOENT: 'it does not exist',
  EACCES: 'permission denied',
  EPERM: 'the operation is not permitted',
  EBUSY: 'another program is using it',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  ENOTDIR: 'a file stands where a folder is needed',
  EEXIST: 'a file is in the way',
  ERR_FS_EISDIR: 'a folder is in the way',
  ENAMETOOLONG: 'the name is too long',
  E2BIG: 'its arguments and environment are too long',
  ELOOP: 'its symbolic links form a loop',
};

export function readSource(file: string): Parsed<Source> {
  const refuse = (message: string) => failure(errorAt(startOf(file), message));
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return refuse('this is not a regular file. Name a file instead.');
    if (stats.size > MAX_FILE_BYTES) {
      return refuse(
        `the file is larger than the limit of ${mebibytes(MAX_FILE_BYTES)}. Record a shorter session.`,
      );
    }
    return decodeSource(file, readFileSync(file));
  } catch (error) {
    return refuse(`cannot read the file: ${describeSystemError(error)}. Check its path and permissions.`);
  }
}

export function describeSystemError(error: unknown): string {
  return SYSTEM_ERRORS[errorCode(error) ?? ''] ?? messageOf(error);
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

const HELD_OPEN = { codes: ['EPERM', 'EACCES', 'EBUSY'], tries: 60, pauseMs: 50 };

/** Windows refuses to replace a file that another program has open, as a virus scanner does for a moment. There this tries again. */
export async function retryWhileOpen<T>(replace: () => T | Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await replace();
    } catch (error) {
      const mayBeOpen = !CAN_REPLACE_OPEN_FILE && HELD_OPEN.codes.includes(errorCode(error) ?? '');
      if (!mayBeOpen || tries === HELD_OPEN.tries) throw error;
      await delay(HELD_OPEN.pauseMs);
    }
  }
}

/** Undefined where the path leads nowhere, for whatever reason. */
export function statOf(file: string): Stats | undefined {
  return unlessThrown(() => statSync(file, { throwIfNoEntry: false }));
}

export function readIfPresent(file: string): string | undefined {
  return unlessThrown(() => readFileSync(file, 'utf8'));
}

/** The start of a file that may be large. */
export function readHead(file: string, length: number): Buffer {
  const [descriptor, head] = [openSync(file, 'r'), Buffer.alloc(length)];
  try {
    return head.subarray(0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}

export function realPathOf(file: string): string {
  return unlessThrown(() => realpathSync.native(file)) ?? file;
}

/** `folder`, then each folder above it. */
export function upFrom(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...upFrom(parent)];
}

export function workTreeOf(folder: string): string | undefined {
  return upFrom(folder).find((candidate) => statOf(path.join(candidate, '.git')));
}

/** With `/` on every system. */
export function relativePath(from: string, to: string): string {
  return path.relative(from, to).replaceAll(path.sep, '/');
}

export function isWithin(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}

/** For what Retake can do without. The XDG specification says to ignore a value that is empty or relative. */
export function cacheFolder(): string {
  const chosen = process.env.XDG_CACHE_HOME ?? '';
  return path.join(path.isAbsolute(chosen) ? chosen : path.join(homedir(), '.cache'), 'retake');
}

/** A cache for what gets run, so a folder that another user made will not do. It is made if need be. */
export function ownCacheFolder(suits: (folder: string) => boolean = () => true): string | undefined {
  const spare = [tmpdir(), '/tmp'].map((folder) => path.join(folder, `retake-cache-${USER_ID ?? 0}`));
  return [cacheFolder(), ...spare].filter(suits).find((folder) =>
    unlessThrown(() => {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return USER_ID === undefined || statSync(folder).uid === USER_ID;
    }),
  );
}
