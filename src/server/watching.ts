import path from 'node:path';
import { visible } from '../base/display';
import { groupBySetting } from '../engine/by-setting';
import { FolderWatcher } from '../engine/watch/folder-watcher';
import { isWithin, statOf } from '../os/disk';
import { WATCHES_FOLDER_BY_FOLDER } from '../os/platform';
import { CONFIG_NAME } from '../project/config';
import { fixtureTest, isSkipped } from '../project/discover';
import { inheritedRules, isIgnored } from '../project/ignored';
import type { Setting } from '../project/project';
import { isWatched, mayHaveHeldSources, nothingWatched, unwatchedRoots } from '../project/watched';
import type { Context } from './context';
import { DiskChanges, type DiskChange } from './disk-changes';
import type { OwnWrites } from './own-writes';

type FileEvent = 'edited' | 'created' | 'deleted';

/** Saving several files, or switching branches, is one change. */
const SETTLE_MS = 200;

/** Follows the disk: it keeps the workspace in step, outdates results, and says which fixtures are due a replay. */
export class Watching {
  private readonly changes = new DiskChanges();
  /** The files that are taken for the runs' own output. */
  private readonly outputs = new Set<string>();
  private readonly newFolders = new FolderWatcher(
    (file, isNew) => this.note(file, isNew ? 'created' : statOf(file) ? 'edited' : 'deleted'),
    ({ message }) => this.context.connection.console.warn(message),
  );
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: Context,
    private readonly ownWrites: OwnWrites,
  ) {
    const { channel, workspace } = context;
    channel.answer('retake/search', () => {
      workspace.search();
      return null;
    });
    channel.answer('retake/unwatched', ({ paths }) =>
      unwatchedRoots(groupBySetting(paths, workspace.projects).keys(), fixtureTest(workspace.projects)).map(
        (root) => nothingWatched(`"${visible(path.basename(root))}"`),
      ),
    );
  }

  /** Takes each event of the editor's watcher. */
  hear(file: string, how: FileEvent): void {
    const root = this.context.workspace.folderOf(file);
    if (root && isSkipped(root, file)) return;
    this.note(file, WATCHES_FOLDER_BY_FOLDER && root && this.watchFolder(file) ? 'created' : how);
  }

  /**
   * On Linux the editor's watcher misses, for good, the folders inside one that appears whole, by `mkdir -p` or a
   * move. It tells of a folder only when that comes or goes. Returns whether `file` is one that has come.
   */
  private watchFolder(file: string): boolean {
    const stats = statOf(file);
    if (stats?.isFile()) return false;
    void this.newFolders.removeTree(file);
    if (!stats?.isDirectory() || isIgnored(inheritedRules(file), file, true)) return false;
    void this.newFolders.addTree(file);
    return true;
  }

  private note(file: string, how: FileEvent): void {
    this.context.workspace.touch(file, how);
    this.changes.add(file, how === 'created');
    this.timer ??= setTimeout(() => this.settle(), SETTLE_MS);
  }

  private settle(): void {
    const { workspace, results, channel } = this.context;
    this.timer = undefined;
    workspace.settle();
    const changes = this.changes.take();
    const { fixtures } = workspace.discovery;
    const due = new Set(
      changes.flatMap(({ file }) => (workspace.isFixture(file) ? file : workspace.ownersOfScreenshot(file))),
    );
    // A config that broke or went leaves no setting to watch it.
    for (const { file } of changes.filter((each) => path.basename(each.file) === CONFIG_NAME))
      for (const fixture of fixtures) if (isWithin(path.dirname(file), fixture)) due.add(fixture);

    const told = this.outputs.size;
    const outdating = this.outdate(changes);
    if (this.outputs.size > told) channel.tell('retake/ownOutput', { paths: [...this.outputs].slice(told) });
    const times = outdating.flatMap(({ sources }) => sources.map(({ stamped }) => stamped));
    if (times.length > 0 && this.ownWrites.shouldRunAgain(times))
      for (const fixture of outdating.flatMap(({ own }) => own)) due.add(fixture);
    const failed = (file: string) =>
      Number(!['passed', 'skipped', undefined].includes(results.get(file)?.replayed.verdict));
    if (due.size > 0)
      channel.tell('retake/due', {
        paths: [...due].sort((a, b) => failed(b) - failed(a)),
        changed: changes.map(({ file }) => file),
      });
  }

  /** Returns, for each setting whose sources are among `changes`, those sources and its fixtures. */
  private outdate(changes: readonly DiskChange[]): { sources: DiskChange[]; own: string[] }[] {
    const { workspace, results } = this.context;
    // A fixture is no source of its neighbours, even where a glob takes it in.
    const isFixture = fixtureTest(workspace.projects);
    const others = changes.filter(
      ({ file }) => !isFixture(file) && workspace.ownersOfScreenshot(file).length === 0,
    );
    return [...groupBySetting(workspace.discovery.fixtures, workspace.projects)].flatMap(([setting, own]) => {
      const sources = others.filter((change) => this.isSource(setting, change));
      for (const { latest } of sources) results.noteSourceChange(setting, latest);
      return sources.length > 0 ? [{ sources, own }] : [];
    });
  }

  private isSource(setting: Setting, { file, isGone, stamped }: DiskChange): boolean {
    if (!isWatched(setting, file))
      return isGone && path.extname(file) === '' && mayHaveHeldSources(setting, file);
    // With no `watch` to tell them apart, the project's files include what its build and programs write.
    if (setting.project.config.watch || !this.ownWrites.isOutput(file, stamped)) return true;
    this.outputs.add(file);
    return false;
  }
}
