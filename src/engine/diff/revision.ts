import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { decodeBytes } from '../../base/bytes';
import { groupBy } from '../../base/group-by';
import { remember } from '../../base/remember';
import { decodeSource, errorAt, failure, startOf, type Companion } from '../../base/source';
import { unlessThrown } from '../../base/unless-thrown';
import type { Disk } from '../../formats/format';
import { isWithin, statOf, upFrom, type ReadSource } from '../../os/disk';
import { diskFor } from '../../project/companions';
import type { Repository, TreeEntry } from './repository';

const MOST_LINKS = 40;
const LFS_POINTER = /^version https:\/\/git-lfs\.\S+\noid sha256:(\w+)\n/;

/**
 * The files as they were at a commit. One that has not changed since is read from the work tree, so it has the line
 * ends of this checkout. Outside the repository, all is as it is now.
 */
export class Revision implements Disk {
  private readonly entries: Map<string, TreeEntry>;
  private readonly blobs = new Map<string, Buffer>();
  private readonly unchanged = new Map<string, boolean>();
  private readonly present: Disk;
  private readonly children: Map<string, string[]>;

  constructor(
    private readonly repository: Repository,
    commit: string,
  ) {
    this.entries = repository.filesAt(commit);
    this.present = diskFor(() => repository.root);
    const folders = new Set([...new Set(this.files.map((file) => path.dirname(file)))].flatMap(upFrom));
    const below = [...this.files, ...folders].filter((each) => each !== repository.root && this.holds(each));
    this.children = groupBy(below.sort(), (each) => path.dirname(each));
  }

  get files(): string[] {
    return [...this.entries.keys()];
  }

  /** Gets those that have changed, and all links, in one call of git. */
  load(isWanted: (file: string) => boolean): void {
    const ids = [...this.entries].flatMap(([file, { id, isLink }]) =>
      !this.blobs.has(id) && (isLink || (isWanted(file) && !this.isUnchanged(file, id))) ? id : [],
    );
    for (const [id, blob] of this.repository.blobs([...new Set(ids)])) this.blobs.set(id, blob);
  }

  readonly readSource: ReadSource = (file) => {
    const bytes = this.bytesOf(file);
    return bytes
      ? decodeSource(file, bytes)
      : failure(errorAt(startOf(file), 'it is a link that leads nowhere.'));
  };

  file(file: string): Companion | undefined {
    const bytes = this.bytesOf(file);
    return bytes && { path: file, text: decodeBytes(bytes) };
  }

  nearest(folder: string, name: string): Companion | undefined {
    if (name.startsWith('~')) return this.present.nearest(folder, name);
    const holders = upFrom(folder).filter((each) => this.holds(each));
    return holders.map((each) => this.file(path.resolve(each, name))).find(Boolean);
  }

  isFolder(folder: string): boolean {
    const real = this.followLinks(folder);
    return this.holds(real) ? this.children.has(real) : this.present.isFolder(real);
  }

  filesBelow(folder: string): Companion[] {
    const real = this.followLinks(folder);
    if (!this.holds(real)) return this.present.filesBelow(folder);
    return (this.children.get(real) ?? []).flatMap((child) => {
      const named = path.join(folder, path.basename(child));
      return this.children.has(child) ? this.filesBelow(named) : (this.file(named) ?? []);
    });
  }

  variable(name: string): string | undefined {
    return this.present.variable(name);
  }

  private holds(file: string): boolean {
    return isWithin(this.repository.root, file);
  }

  private bytesOf(file: string): Buffer | undefined {
    const real = this.followLinks(file);
    if (!this.holds(real)) return readNow(real);
    const entry = this.entries.get(real);
    if (!entry || entry.isLink) return undefined;
    if (this.isUnchanged(real, entry.id)) return readNow(real);
    const blob = this.blobOf(entry);
    const [, pointedAt] = LFS_POINTER.exec(blob.toString('latin1', 0, 200)) ?? [];
    const now = pointedAt === undefined ? undefined : readNow(real);
    return now && createHash('sha256').update(now).digest('hex') === pointedAt ? now : blob;
  }

  private blobOf({ id }: TreeEntry): Buffer {
    return remember(this.blobs, id, () => this.repository.blobs([id]).get(id) as Buffer);
  }

  followLinks(file: string): string {
    let real = file;
    for (let count = 0; count < MOST_LINKS; count++) {
      const link = upFrom(real).findLast((each) => this.entries.get(each)?.isLink);
      const entry = link === undefined ? undefined : this.entries.get(link);
      if (link === undefined || !entry) break;
      real = path.resolve(path.dirname(link), this.blobOf(entry).toString(), path.relative(link, real));
    }
    return real;
  }

  private isUnchanged(file: string, id: string): boolean {
    return remember(this.unchanged, file, () => {
      const now = readNow(file);
      if (!now) return false;
      const hasId = (bytes: Buffer) =>
        createHash(id.length === 40 ? 'sha1' : 'sha256')
          .update(`blob ${bytes.length}\0`)
          .update(bytes)
          .digest('hex') === id;
      return (
        hasId(now) || (now.includes('\r\n') && hasId(Buffer.from(withLf(now.toString('latin1')), 'latin1')))
      );
    });
  }
}

/** A checkout with CRLF changes every line end. A change to only some is a person's. */
export function withLf(text: string): string {
  return /(?<!\r)\n/.test(text) ? text : text.replaceAll('\r\n', '\n');
}

function readNow(file: string): Buffer | undefined {
  return statOf(file)?.isFile() ? unlessThrown(() => readFileSync(file)) : undefined;
}
