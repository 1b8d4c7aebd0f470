import path from 'node:path';
import { remember } from '../../base/remember';
import { isScreenshotFile, screenshotFolder } from '../../model/screenshots';
import { isWithin, realPathOf, statOf, upFrom, workTreeOf } from '../../os/disk';
import { CONFIG_NAME } from '../../project/config';
import { fixtureTest } from '../../project/discover';
import { inheritedRules, isIgnored } from '../../project/ignored';
import type { Setting } from '../../project/project';
import type { Projects } from '../../project/projects';
import { isTemporary, isWatched, unwatchedRoots, watchedPaths } from '../../project/watched';
import { groupBySetting } from '../by-setting';

export interface Found {
  fixtures: string[];
  projects: Projects;
}

/** What a change to a file outdates. It may be no fixture yet, and still call for a new search. */
export interface Effect {
  fixtures: readonly string[];
  /** It is a watched source, where a build may write too. */
  isSource: boolean;
}

/** Where to watch for the fixtures that one search found, and what a change there means. */
export class WatchScope {
  readonly trees = new Set<string>();
  readonly folders = new Set<string>();
  private readonly bySetting: Map<Setting, string[]>;
  private readonly byFile = new Map<string, string[]>();
  private readonly isFixture: (file: string) => boolean;

  constructor(
    private readonly targets: readonly string[],
    private readonly found: Found,
  ) {
    const { fixtures, projects } = found;
    this.isFixture = fixtureTest(projects);
    this.bySetting = groupBySetting(fixtures, projects);
    for (const target of targets) {
      const isFolder = statOf(target)?.isDirectory();
      if (isFolder) this.trees.add(target);
      const folder = isFolder ? target : path.dirname(target);
      const config = projects.configAbove(folder);
      const top = config ? path.dirname(config) : (workTreeOf(folder) ?? folder);
      // A config may appear in any of them.
      for (const above of upFrom(folder)) if (isWithin(top, above)) this.folders.add(above);
      if (config) this.addFile(config, []);
    }
    for (const fixture of fixtures) {
      this.addFile(fixture, [fixture]);
      if (statOf(screenshotFolder(fixture))) this.folders.add(screenshotFolder(fixture));
      const config = projects.configAbove(path.dirname(fixture));
      if (config) this.addFile(config, [fixture]);
    }
    for (const place of [...this.bySetting.keys()].flatMap(watchedPaths)) {
      if (statOf(place)?.isDirectory()) this.trees.add(place);
      else this.folders.add(path.dirname(place));
    }
  }

  /** The roots of the projects in which no source is watched. */
  unwatched(): string[] {
    return unwatchedRoots(this.bySetting.keys(), this.isFixture);
  }

  effectOf(file: string): Effect | undefined {
    const known = this.byFile.get(file);
    if (known) return { fixtures: known, isSource: false };
    const owners = isScreenshotFile(file)
      ? this.found.fixtures.filter((fixture) => screenshotFolder(fixture) === path.dirname(file))
      : [];
    if (owners.length > 0) return { fixtures: owners, isSource: false };
    const below = (folder: string) => this.found.fixtures.filter((fixture) => isWithin(folder, fixture));
    const name = path.basename(file);
    if (name === CONFIG_NAME) return { fixtures: below(path.dirname(file)), isSource: false };
    if (isTemporary(file)) return undefined;
    if (this.targets.some((target) => isWithin(file, target)))
      return { fixtures: below(file), isSource: false };
    if (this.isNewFixture(file)) return { fixtures: [file], isSource: false };
    if (this.isFixture(file)) return undefined;
    const fixtures = [...this.bySetting].flatMap(([setting, own]) => (isWatched(setting, file) ? own : []));
    return fixtures.length > 0 ? { fixtures, isSource: true } : undefined;
  }

  private isNewFixture(file: string): boolean {
    return (
      this.targets.some((target) => isWithin(target, file)) &&
      this.isFixture(file) &&
      !isIgnored(inheritedRules(file), file, false)
    );
  }

  /** An edit through a link is heard only where the file really is. */
  private addFile(file: string, fixtures: readonly string[]): void {
    for (const name of new Set([file, realPathOf(file)])) {
      this.folders.add(path.dirname(name));
      remember(this.byFile, name, () => []).push(...fixtures);
    }
  }
}
