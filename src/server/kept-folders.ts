import type { Result } from '../compare/result';
import { statOf } from '../os/disk';
import { removeKeptFolder } from '../os/kept-folders';
import type { ShellSite } from './protocol';

/** More would fill the disk for nothing, since a replay makes any of them again. */
const MOST_KEPT = 20;

/** The scratch folders of the latest failures, for a shell. One that a shell is open in stays until that closes. */
export class KeptFolders {
  /** Only the extension opens shells. */
  isWanted = false;
  /** By fixture, the oldest first. */
  private readonly latest = new Map<string, ShellSite>();
  /** A folder for each open shell. */
  private readonly lent: string[] = [];

  /** Keeping costs each fixture a little time, which would add up in a large run. */
  wants(paths: readonly string[]): boolean {
    return this.isWanted && paths.length <= MOST_KEPT;
  }

  /** Takes over the folder of a result, and drops the fixture's earlier one. */
  add({ path, kept, keptEnvironment }: Result): void {
    this.drop(path);
    if (kept !== undefined) this.latest.set(path, { folder: kept, ...keptEnvironment });
    for (const oldest of [...this.latest.keys()].slice(0, -MOST_KEPT)) this.drop(oldest);
  }

  lend(path: string): ShellSite | undefined {
    const site = this.latest.get(path);
    if (!site || !statOf(site.folder)) return undefined;
    this.lent.push(site.folder);
    return site;
  }

  takeBack(folder: string): void {
    const at = this.lent.indexOf(folder);
    if (at === -1) return;
    this.lent.splice(at, 1);
    this.removeIfUnused(folder);
  }

  removeAll(): void {
    for (const folder of this.lent.splice(0)) removeKeptFolder(folder);
    for (const path of [...this.latest.keys()]) this.drop(path);
  }

  private drop(path: string): void {
    const site = this.latest.get(path);
    this.latest.delete(path);
    if (site) this.removeIfUnused(site.folder);
  }

  private removeIfUnused(folder: string): void {
    const isLatest = [...this.latest.values()].some((site) => site.folder === folder);
    if (!isLatest && !this.lent.includes(folder)) removeKeptFolder(folder);
  }
}
