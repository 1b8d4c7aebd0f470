import path from 'node:path';
import { remember } from '../base/remember';
import { isCompanion } from '../formats/formats';
import { isWithin, relativePath, workTreeOf } from '../os/disk';
import { CONFIG_NAME } from './config';
import { filesUnder, isSkipped } from './discover';
import { globMatcher } from './globs';
import { inheritedRules, isIgnored, type IgnoreRules } from './ignored';
import type { Project, Setting } from './project';

/** Editors and Retake write these while one types, and on the way to a save. */
const TEMPORARY_FILE = /^\.#|^#.*#$|^\..*\.sw[a-px]$|~$|^4913$|^\.retake-.*\.tmp$|^\.DS_Store$/;
/** No program's source, also where no git says so. */
const BY_PRODUCT = /(?:^|\/)(?:\.vscode|\.idea|__pycache__)(?:\/|$)|\.log$/;
/** A path in a config's JSON that leaves the root: how far it climbs, and its first step from there. */
const OUTWARD_PATH = /(?<=["'\s=:]|\$\{retake\.root\}\/)(\.\.(?:\/\.\.)*)(\/[^/"'\s]*)?(?=[/"'\s])/g;

const testsBySetting = new WeakMap<Setting, (file: string) => boolean>();

/** Whether a change to `file`, unless it is a fixture, calls for a rebuild and a rerun of the setting's fixtures. */
export function isWatched(setting: Setting, file: string): boolean {
  return remember(testsBySetting, setting, () => watchTest(setting))(file);
}

/** The folders, and single files, that hold all that `isWatched` can say yes to. */
export function watchedPaths({ project, driver: { sources } }: Setting): string[] {
  const own = sources ? [sources.folder] : [];
  return [...new Set([...(project.config.watch ? [project.root] : defaultPaths(project)), ...own])];
}

/** The roots of the projects in which no file is watched besides configs and fixtures. */
export function unwatchedRoots(settings: Iterable<Setting>, isFixture: (file: string) => boolean): string[] {
  const hasSources = (setting: Setting) => {
    for (const place of watchedPaths(setting))
      for (const file of filesUnder(place))
        if (path.basename(file) !== CONFIG_NAME && !isFixture(file) && isWatched(setting, file)) return true;
    return false;
  };
  return [...new Set([...settings].filter((each) => !hasSources(each)).map(({ project }) => project.root))];
}

/** For a folder that has gone, whose files can no longer be listed. */
export function mayHaveHeldSources({ project, driver: { sources } }: Setting, folder: string): boolean {
  const bases = (project.config.watch ?? [])
    .filter((glob) => !glob.startsWith('!'))
    .map((glob) => path.resolve(project.root, glob.replace(/[^/]*[*?[{(].*/, '')));
  if (sources) bases.push(sources.folder);
  const isReached = bases.some((base) => isWithin(base, folder) || isWithin(folder, base));
  return isReached && !isTemporary(folder) && !isIgnored(inheritedRules(folder), folder, true);
}

export function nothingWatched(shownRoot: string): string {
  return `No source is watched in ${shownRoot}, so only a change to a fixture or the config starts a replay. Name the program's sources under "watch" in ${CONFIG_NAME}. What git ignores is never watched.`;
}

export function isTemporary(file: string): boolean {
  return TEMPORARY_FILE.test(path.basename(file));
}

/**
 * Nothing tells what a program reads, so it is the whole project. Where the config reaches out of it, as from a
 * tests folder, it is all of the repository from there down, or outside a repository what the config names.
 */
function defaultPaths({ root, config }: Project): string[] {
  const repository = workTreeOf(root);
  const outside = Array.from(JSON.stringify(config).matchAll(OUTWARD_PATH), ([named, climb = '']) => {
    const top = path.resolve(root, climb);
    return repository && isWithin(repository, top) ? top : path.resolve(root, named);
  });
  return [root, ...outside];
}

function watchTest({ project, driver: { sources } }: Setting): (file: string) => boolean {
  const { root, config } = project;
  const matches = globMatcher(config.watch ?? [], { dot: true });
  const defaults = config.watch ? [] : defaultPaths(project);
  const rulesByFolder = new Map<string, IgnoreRules>();
  return (file) => {
    if (file === project.configSource?.path) return true;
    const named =
      (sources !== undefined && isWithin(sources.folder, file) && sources.files.test(file)) ||
      (isWithin(root, file) &&
        (matches(relativePath(root, file)) || isCompanion(relativePath(root, file)))) ||
      defaults.some((place) => isWithin(place, file) && !BY_PRODUCT.test(relativePath(place, file)));
    if (!named || isSkipped(root, file) || isTemporary(file)) return false;
    // What git ignores is usually what the build writes, by the thousand, and would start the next build.
    const rules = remember(rulesByFolder, path.dirname(file), () => inheritedRules(file));
    return !isIgnored(rules, file, false);
  };
}
