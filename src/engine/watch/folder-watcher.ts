import type { Stats } from 'node:fs';
import path from 'node:path';
import type { FSWatcher } from 'chokidar';
import { remember } from '../../base/remember';
import { describeSystemError, errorCode, isWithin, realPathOf, statOf } from '../../os/disk';
import { SKIPPED_FOLDERS } from '../../project/discover';
import { admitFolder, enterFolder, inheritedRules, isIgnored, type IgnoreRules } from '../../project/ignored';

/** Reports files that are written, made or removed. Each `add` resolves once changes there are heard. */
export class FolderWatcher {
  private readonly trees = new Map<string, Promise<FSWatcher>>();
  private readonly folders = new Map<string, Promise<FSWatcher>>();

  constructor(
    /** `isNew` says that the file was not there before. */
    private readonly onChange: (file: string, isNew: boolean) => void,
    private readonly onError: (error: Error) => void,
  ) {}

  /** Without what is below it. */
  async addFolder(folder: string): Promise<void> {
    await remember(this.folders, folder, () => this.open(folder, 0));
  }

  /** Without the folders that git ignores. */
  async addTree(root: string): Promise<void> {
    await remember(this.trees, root, () => this.open(root, Infinity));
  }

  async removeTree(root: string): Promise<void> {
    const watcher = this.trees.get(root);
    this.trees.delete(root);
    await (await watcher)?.close();
  }

  async close(): Promise<void> {
    for (const watcher of [...this.trees.values(), ...this.folders.values()]) await (await watcher).close();
  }

  /** Other folders may be ignored now. The old watcher stays until the new one is ready. */
  private async renewTree(root: string): Promise<void> {
    const old = this.trees.get(root);
    if (!old) return;
    this.trees.delete(root);
    await this.addTree(root);
    await (await old).close();
  }

  private async open(root: string, depth: number): Promise<FSWatcher> {
    const { watch } = await import('chokidar');
    // No link is followed but those that lead to the root.
    const real = realPathOf(root);
    const named = (file: string) => path.join(root, path.relative(real, file));
    const isLeftOut = leftOutTestFor(root);
    const files = new Set<string>();
    const ignored = (file: string, stats?: Stats) => {
      if (stats?.isDirectory() === false) files.add(file);
      return (
        (stats?.isDirectory() === true || SKIPPED_FOLDERS.has(path.basename(file))) && isLeftOut(named(file))
      );
    };
    const options = {
      ignoreInitial: true,
      ignorePermissionErrors: true,
      followSymlinks: false,
      atomic: false,
    };
    const watcher = watch(real, { ...options, depth, ignored });
    watcher.on('all', (event, file) => {
      if (depth > 0 && path.basename(file) === '.gitignore') void this.renewTree(root);
      // In a tree, the files of a new folder are reported instead.
      if (event === 'addDir' && [...this.trees.keys()].some((tree) => isWithin(tree, named(file)))) return;
      this.onChange(named(file), event === 'add');
    });
    // Chokidar goes on taking a folder for the file that it replaced, and hears nothing in it.
    watcher.on('raw', (_, name, details) => {
      const { watchedPath = real } = details as { watchedPath?: string };
      const file = path.resolve(watchedPath, name ?? '');
      if (!files.has(file) || !statOf(file)?.isDirectory()) return;
      files.delete(file);
      void this.renewTree(root).then(() => this.onChange(named(file), false));
    });
    watcher.on('error', (error) => {
      const why =
        errorCode(error) === 'ENOSPC' ? "the system's limit is reached" : describeSystemError(error);
      const folder = named((error as NodeJS.ErrnoException).path ?? real);
      this.onError(
        new Error(`cannot watch ${folder}: ${why}. Have git ignore large folders, or raise the limit.`),
      );
    });
    await new Promise<void>((resolve) => watcher.once('ready', resolve));
    return watcher;
  }
}

function leftOutTestFor(root: string): (folder: string) => boolean {
  const known = new Map<string, IgnoreRules>();
  const rulesIn = (folder: string): IgnoreRules =>
    remember(known, folder, () => {
      const inherited = folder === root ? inheritedRules(root) : rulesIn(path.dirname(folder));
      return enterFolder(admitFolder(inherited, folder), folder);
    });
  return (folder) =>
    folder !== root &&
    isWithin(root, folder) &&
    (SKIPPED_FOLDERS.has(path.basename(folder)) || isIgnored(rulesIn(path.dirname(folder)), folder, true));
}
