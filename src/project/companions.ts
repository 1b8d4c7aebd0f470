import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { decodeBytes } from '../base/bytes';
import { MAX_FILE_BYTES, mebibytes } from '../base/limits';
import { remember } from '../base/remember';
import type { Companion } from '../base/source';
import type { Disk } from '../formats/format';
import { describeSystemError, isWithin, statOf, upFrom } from '../os/disk';
import { entryAt, namesIn } from '../os/tree';

/** What formats may ask about the files around a fixture. It remembers its searches. `topOf` is where they end. */
export function diskFor(topOf: (folder: string) => string): Disk {
  const found = new Map<string, Companion | undefined>();
  return {
    file: readCompanion,
    nearest: (folder, name) =>
      remember(found, `${folder}\0${name}`, () => {
        const [top, given] = [topOf(folder), name.replace(/^~(?=\/)/, homedir())];
        const holders = upFrom(folder).filter((each) => each === folder || isWithin(top, each));
        return holders.map((each) => readCompanion(path.resolve(each, given))).find(Boolean);
      }),
    isFolder: (file) => statOf(file)?.isDirectory() ?? false,
    filesBelow,
    variable: (name) => process.env[name],
  };
}

/** It throws for one that is there and cannot be read, since to pass over it would be a check that is not made. */
export function readCompanion(file: string): Companion | undefined {
  const stats = statOf(file);
  if (!stats?.isFile()) return undefined;
  try {
    if (stats.size > MAX_FILE_BYTES)
      throw new Error(`it is larger than the limit of ${mebibytes(MAX_FILE_BYTES)}`);
    return { path: file, text: decodeBytes(readFileSync(file)) };
  } catch (error) {
    throw new Error(`cannot read ${path.basename(file)}: ${describeSystemError(error)}. Check that file.`, {
      cause: error,
    });
  }
}

function filesBelow(folder: string): Companion[] {
  return namesIn(folder)
    .sort()
    .map((name) => path.join(folder, name))
    .flatMap((file) => (entryAt(file)?.isDirectory() ? filesBelow(file) : (readCompanion(file) ?? [])));
}
