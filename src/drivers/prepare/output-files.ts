import { chmodSync, readFileSync, type Stats } from 'node:fs';
import path from 'node:path';
import { decodeBytes, encodeBytes } from '../../base/bytes';
import { MAX_FILE_BYTES, MAX_STREAM_BYTES, mebibytes } from '../../base/limits';
import { listOf } from '../../base/listing';
import { warningAt } from '../../base/source';
import { lineKey } from '../../compare/masks';
import type { Written } from '../../model/channels';
import { foldersAbove, realName, storedName, storedTarget } from '../../model/file-names';
import { recordedShapes, USUAL_MODE, type FileShape } from '../../model/file-shapes';
import { eventsOf, placeInMetadata, placeOfCommand, type OneStep } from '../../model/fixture';
import { formatOf } from '../../model/schema';
import { describeSystemError, errorCode } from '../../os/disk';
import { ALL_BITS, modeBitsIn, modeWithin } from '../../os/modes';
import { USER_ID } from '../../os/platform';
import { entryAt, modeOf, namesIn, targetOf } from '../../os/tree';
import { globMatcher } from '../../project/globs';
import type { Placeholders } from '../../project/placeholders';
import { errored, type Stopped } from '../replay';
import { HOME_FOLDER, TEMP_FOLDER } from './environment';
import type { PreparedRun } from './prepare';
import { tempFolderOf } from './run-folders';

/** Something in the scratch folder. No link was followed to it. */
export interface Entry {
  file: string;
  /** From the scratch folder, as the program wrote it. */
  name: string;
  /** The same, as a fixture has it. */
  stored: string;
  stats: Stats;
  /** Of a folder. Undefined if it cannot be read. */
  count?: number;
}

/** Wildcards take dot files, and names with a line break. */
const ANY_NAME = { dot: true, flags: 's' };

/** What `outputs` takes, and what the fixture records. */
export function collectOutputs(prepared: PreparedRun & { fixture: OneStep }): Written | Stopped {
  const { fixture, context } = prepared;
  const { outputs } = fixture.metadata;
  const recorded = recordedShapes(fixture);
  if (!outputs?.length && recorded.size === 0) return { files: new Map() };
  const place = outputs ? placeInMetadata(fixture, ['outputs']) : placeOfCommand(fixture);
  const warn = (message: string) => context.warn?.(warningAt(place, message));
  if (formatOf(fixture.metadata) < 2 && eventsOf(fixture, 'file').some(({ data }) => data.mode !== undefined))
    warn('The "mode" of an output file is compared only in format 2. Add "format": 2 to "metadata".');
  try {
    const modeBits = formatOf(fixture.metadata) >= 2 ? modeBitsIn(context.scratch) : undefined;
    if (modeBits !== undefined && modeBits !== ALL_BITS)
      warn(
        `The temporary folder's file system keeps ${modeBits ? 'only the execute bit' : 'no modes'}, so no more of a file's mode is compared.`,
      );
    const written = readEntries(chooseEntries(prepared, recorded), prepared, modeBits ?? 0, warn);
    return modeBits === undefined || modeBits === ALL_BITS ? written : { ...written, modeBits };
  } catch (error) {
    const message = `cannot read the output files: ${describeSystemError(error)}. Narrow "outputs", or fix the program.`;
    return errored(place, message);
  }
}

/** A later step may have shown that something in them is a credential. */
export function hideAgain(written: Written, { redactor }: Placeholders): Written {
  return {
    ...written,
    files: new Map(Array.from(written.files, ([name, text]) => [name, redactor.hide(text)])),
  };
}

/** Each folder comes before what it holds. Only with `opens` does it alter a mode to look inside one. */
export function entriesIn({ work, placeholders }: PreparedRun, opens: boolean): Entry[] {
  const entries: Entry[] = [];
  const walk = (folder: string, stats: Stats | undefined, prefix: string) => {
    const names = withAccess(folder, opens ? stats : undefined, () => namesIn(folder));
    for (const each of names ?? []) {
      const [file, name] = [folder + path.sep + each, prefix + each];
      const stats = entryAt(file);
      if (!stats) continue;
      const entry: Entry = { file, name, stored: storedName(placeholders.restore(name)), stats };
      entries.push(entry);
      if (stats.isDirectory()) entry.count = walk(file, stats, `${name}/`);
    }
    return names?.length;
  };
  walk(work, entryAt(work), '');
  return entries;
}

/** Retake's own folders in the scratch folder: HOME, and TMPDIR where that is there. */
export function ownFolders({ fixture, project }: PreparedRun): string[] {
  const hasTemp = path.basename(tempFolderOf(fixture, project)) === TEMP_FOLDER;
  return hasTemp ? [HOME_FOLDER, TEMP_FOLDER] : [HOME_FOLDER];
}

/** Whether a glob of `outputs` takes a name. Format 1's wildcards take no dot files. */
export function outputMatcher(prepared: PreparedRun): (name: string) => boolean {
  const { metadata } = prepared.fixture;
  const globs = (metadata.outputs ?? []).map((glob) => realName(prepared.placeholders.expand(glob)));
  if (formatOf(metadata) < 2) return globMatcher(globs, { dot: false });
  const naming = (part: string) =>
    globMatcher(
      globs.filter((glob) => glob.startsWith('!') || glob.split('/').includes(part)),
      ANY_NAME,
    );
  const matches = globMatcher(globs, ANY_NAME);
  const guarded = new Map([...ownFolders(prepared), '.git'].map((part) => [part, naming(part)]));
  // Those are taken only by a glob that names them.
  return (name) =>
    matches(name) &&
    name
      .split('/')
      .every((part, depth) => (depth > 0 && part !== '.git') || (guarded.get(part)?.(name) ?? true));
}

function chooseEntries(prepared: PreparedRun, recorded: ReadonlyMap<string, FileShape>): Entry[] {
  const format = formatOf(prepared.fixture.metadata);
  const matches = outputMatcher(prepared);
  const own = ownFolders(prepared);
  const entries = entriesIn(prepared, true).filter(({ name }) => !own.includes(name));

  const full = foldersAbove(recorded.keys());
  const wasEmpty = (folder: string) => recorded.get(folder)?.folder === true && !full.has(folder);
  // A file whose name varies may be recorded with no glob for it.
  const key = lineKey(format >= 2 ? prepared.rules.masks : [], false);
  const present = new Set(entries.map(({ stored }) => stored));
  const absent = new Set([...recorded.keys()].filter((name) => !present.has(name)).map(key));
  const taken = entries.filter(
    ({ name, stored, stats }) =>
      recorded.has(stored) ||
      (matches(name) && (format >= 2 || stats.isFile())) ||
      (absent.size > 0 && absent.has(key(stored))) ||
      [...foldersAbove([stored])].some(wasEmpty),
  );
  const holders = foldersAbove(taken.map(({ name }) => name));
  const isPlain = ({ stats }: Entry) => modeOf(stats) === USUAL_MODE.folder;
  // A folder with something in it is told by what it holds, unless its mode is unusual.
  return taken.filter((entry) => !entry.count || (holders.has(entry.name) && !isPlain(entry)));
}

function readEntries(
  entries: readonly Entry[],
  { placeholders, fixture }: PreparedRun & { fixture: OneStep },
  modeBits: number,
  warn: (message: string) => void,
): Written {
  const [files, shapes] = [new Map<string, string>(), new Map<string, FileShape>()];
  const [special, unreadable]: [string[], string[]] = [[], []];
  // Where files have no modes, a new recording must not lose those that another platform stored.
  const recorded = modeBits === 0 ? recordedShapes(fixture) : undefined;
  let total = 0;
  for (const { file, stored, stats, count } of entries) {
    if (shapes.has(stored)) throw new Error(`two are named "${stored}" once secrets are hidden`);
    const kept = recorded?.get(stored)?.mode;
    const mode = kept === undefined ? modeWithin(stats, modeBits) : { mode: kept };
    if (stats.isSymbolicLink()) {
      shapes.set(stored, { link: storedTarget(placeholders.restore(targetOf(file))) });
    } else if (stats.isDirectory()) {
      if (count === undefined) unreadable.push(stored);
      else if (count === 0 || modeBits === ALL_BITS) shapes.set(stored, { folder: true, ...mode });
    } else if (stats.isFile()) {
      if (stats.size > MAX_STREAM_BYTES)
        throw new Error(`"${stored}" is larger than the limit of ${mebibytes(MAX_STREAM_BYTES)}`);
      if ((total += stats.size) > MAX_FILE_BYTES)
        throw new Error(`together they are larger than the limit of ${mebibytes(MAX_FILE_BYTES)}`);
      const bytes = withAccess(file, stats, () => readFileSync(encodeBytes(file)));
      if (bytes) files.set(stored, placeholders.restoreOutput(decodeBytes(bytes)));
      if (bytes) shapes.set(stored, mode);
      else unreadable.push(stored);
    } else special.push(stored);
  }
  const remedy = 'To say that this is meant, add a glob that starts with "!" to "outputs".';
  if (special.length > 0)
    warn(`Not compared, since a fixture holds no pipes, sockets or devices: ${listOf(special)}. ${remedy}`);
  if (unreadable.length > 0)
    warn(`Not compared, for want of permission to read: ${listOf(unreadable)}. ${remedy}`);
  return { files, shapes };
}

/**
 * Reads what the program has made unreadable, as root would, so that a fixture means the same for every user.
 * Undefined if it is another user's. A folder stays open, and a file, which may be a hard link, gets its mode back.
 */
function withAccess<T>(file: string, stats: Stats | undefined, read: () => T): T | undefined {
  const mode = stats?.mode ?? 0;
  const needed = stats?.isDirectory() ? 0o500 : 0o400;
  const isClosed = (mode & needed) !== needed && stats?.uid === USER_ID;
  try {
    if (isClosed) chmodSync(encodeBytes(file), mode | needed);
    return read();
  } catch (error) {
    if (['EACCES', 'EPERM', 'ENOENT'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  } finally {
    if (isClosed && stats?.isFile()) chmodSync(encodeBytes(file), mode);
  }
}
