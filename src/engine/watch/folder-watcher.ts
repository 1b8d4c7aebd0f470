import { lstatSync, readdirSync, watch } from 'node:fs';
import type { Dirent, FSWatcher } from 'node:fs';
import path from 'node:path';
import { describeSystemError, errorCode, isWithin } from '../../os/disk';
import { SKIPPED_FOLDERS } from '../../project/discover';
import { admitFolder, enterFolder, inheritedRules, isIgnored } from '../../project/ignored';
import type { IgnoreRules } from '../../project/ignored';

/** A folder that has gone, or that cannot be read, holds nothing that a replay could use. */
const HARMLESS = new Set<string | undefined>(['ENOENT', 'ENOTDIR', 'EACCES']);

/**
 * Reports files that are written, made or removed. It watches folders, since an editor's save replaces
 * the file, and each by itself, since Node's recursive watch cannot leave any out.
 */
export class FolderWatcher {
  private readonly watched = new Map<string, { watcher: FSWatcher; files: Set<string> }>();
  private readonly trees = new Set<string>();

  constructor(
    /** `isNew` says that the file was not there before. */
    private readonly onChange: (file: string, isNew: boolean) => void,
    private readonly onError: (error: Error) => void,
  ) {}

  /** Without what is below it. */
  addFolder(folder: string): void {
    if (!this.watched.has(folder)) this.enter(folder);
  }

  addTree(root: string): void {
    this.trees.add(root);
    this.walk(root, inheritedRules(root), false);
  }

  /** For a folder that has gone, where its parent is not watched. */
  removeTree(root: string): void {
    this.trees.delete(root);
    this.drop(root);
  }

  close(): void {
    for (const { watcher } of this.watched.values()) watcher.close();
    this.watched.clear();
  }

  /** Returns what is in it. It is watched before it is read, so that no file falls between the two. */
  private enter(folder: string): Dirent[] {
    if (!this.watched.has(folder)) this.open(folder);
    const entries = entriesOf(folder);
    for (const entry of entries)
      if (!entry.isDirectory()) this.watched.get(folder)?.files.add(path.join(folder, entry.name));
    return entries;
  }

  private open(folder: string): void {
    try {
      const watcher = watch(folder, (event, name) => name !== null && this.heard(folder, name, event));
      watcher.on('error', () => this.drop(folder));
      this.watched.set(folder, { watcher, files: new Set() });
    } catch (error) {
      if (HARMLESS.has(errorCode(error))) return;
      const why =
        errorCode(error) === 'ENOSPC' ? "the system's limit is reached" : describeSystemError(error);
      this.onError(
        new Error(`cannot watch ${folder}: ${why}. Have git ignore large folders, or raise the limit.`),
      );
    }
  }

  private walk(folder: string, inherited: IgnoreRules, isNew: boolean): void {
    const entries = this.enter(folder);
    const rules = enterFolder(admitFolder(inherited, folder), folder);
    for (const entry of entries) {
      const file = path.join(folder, entry.name);
      if (!entry.isDirectory()) {
        if (isNew) this.onChange(file, true);
      } else if (!SKIPPED_FOLDERS.has(entry.name) && !isIgnored(rules, file, true)) {
        this.walk(file, rules, isNew);
      }
    }
  }

  private heard(folder: string, name: string, event: 'rename' | 'change'): void {
    if (SKIPPED_FOLDERS.has(name)) return;
    const file = path.join(folder, name);
    // A watch stays with a folder that was moved or removed, and not with its name.
    const wasThere = this.watched.has(file) || this.watched.get(folder)?.files.has(file) === true;
    if (event === 'rename' && this.watched.has(file)) this.drop(file);
    const kind = kindOf(file);
    if (kind !== 'folder') {
      this.watched.get(folder)?.files[kind === 'file' ? 'add' : 'delete'](file);
      this.onChange(file, !wasThere);
    } else if (!this.watched.has(file)) {
      const rules = inheritedRules(file);
      const inTree = [...this.trees].some((root) => isWithin(root, file)) && !isIgnored(rules, file, true);
      if (inTree || this.trees.has(file)) this.walk(file, rules, true);
      else this.onChange(file, false);
    }
  }

  /** A folder that is moved away says nothing of its files. */
  private drop(root: string): void {
    for (const [folder, { watcher, files }] of this.watched) {
      if (!isWithin(root, folder)) continue;
      watcher.close();
      this.watched.delete(folder);
      for (const file of files) this.onChange(file, false);
    }
  }
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function kindOf(file: string): 'file' | 'folder' | 'gone' {
  try {
    return lstatSync(file).isDirectory() ? 'folder' : 'file';
  } catch {
    return 'gone';
  }
}
