import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { relativePath } from '../project/disk';
import { globMatcher } from '../project/globs';
import type { Placeholders } from '../project/placeholders';
import { decodeBytes, encodeBytes } from '../session/bytes';
import { contentOfFile } from '../session/channels';
import { eventsOf } from '../session/fixture';
import type { Fixture } from '../session/fixture';
import { MAX_FILE_BYTES, MAX_STREAM_BYTES, mebibytes } from '../session/limits';
import type { InputFiles } from '../session/schema';

export function writeInputFile(
  target: string,
  file: InputFiles[string],
  root: string,
  placeholders: Placeholders,
): void {
  mkdirSync(path.dirname(target), { recursive: true });
  if (file.from !== undefined) {
    copyContent(path.resolve(root, placeholders.expand(file.from)), target);
  } else {
    rmSync(target, { force: true });
    writeFileSync(target, encodeBytes(placeholders.expand(contentOfFile(file))));
  }
  if (file.mode !== undefined) chmodSync(target, file.mode);
}

/** Follows every symbolic link: one left in the copy would let a replay alter the original. */
function copyContent(from: string, to: string): void {
  const stats = statSync(from);
  if (stats.isFile()) {
    // What it replaces may be read-only.
    rmSync(to, { force: true });
    copyFileSync(from, to);
  }
  if (!stats.isDirectory()) return;
  const names = readdirSync(from);
  mkdirSync(to, { recursive: true });
  for (const name of names) copyContent(path.join(from, name), path.join(to, name));
}

/** The regular files that `outputs` matches or that the fixture records. Symbolic links are not followed. */
export function readOutputFiles(
  fixture: Fixture,
  work: string,
  placeholders: Placeholders,
): Map<string, string> {
  const globs = fixture.metadata.outputs ?? [];
  const recorded = new Set(eventsOf(fixture, 'file').map((event) => event.data.path));
  const files = new Map<string, string>();
  if (globs.length + recorded.size === 0) return files;

  // Without dot files, or "**" would take in HOME and TMPDIR.
  const matches = globMatcher(globs, { dot: false });
  let total = 0;
  const walk = (folder: string) => {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const file = path.join(folder, entry.name);
      const name = relativePath(work, file);
      if (entry.isDirectory()) walk(file);
      if (!entry.isFile() || !(recorded.has(name) || matches(name))) continue;
      const { size } = statSync(file);
      if (size > MAX_STREAM_BYTES) {
        throw new Error(`"${name}" is larger than the limit of ${mebibytes(MAX_STREAM_BYTES)}`);
      }
      if ((total += size) > MAX_FILE_BYTES)
        throw new Error(`together they are larger than the limit of ${mebibytes(MAX_FILE_BYTES)}`);
      files.set(name, placeholders.restore(decodeBytes(readFileSync(file))));
    }
  };
  walk(work);
  return files;
}
