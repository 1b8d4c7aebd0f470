import { readdirSync, type Dirent } from 'node:fs';
import path from 'node:path';
import { isRecord } from '../base/checks';
import { remember } from '../base/remember';
import { errorAt, startOf, warningAt, type Problem } from '../base/source';
import { formatFor, isCompanion } from '../formats/formats';
import { parseJson } from '../json/document';
import { valueAt } from '../json/validate';
import { describeSystemError, relativePath, statOf } from '../os/disk';
import { CONFIG_NAME, DEFAULT_FIXTURES } from './config';
import { globMatcher } from './globs';
import {
  admitFolder,
  enterFolder,
  inheritedRules,
  isIgnored,
  trackedDespiteRules,
  type IgnoreRules,
} from './ignored';
import type { Projects } from './projects';
import { packageOfFixture } from './sessions-folder';

export interface Discovery {
  /** Sorted, and each once. */
  fixtures: string[];
  configs: string[];
  /** What kept the search from being complete. */
  problems: Problem[];
  /** Files that were named, and are no fixtures. */
  passedOver: Problem[];
  /** The files that a search met which may be transcripts, and which the config does not name. */
  unnamed: string[];
}

const NO_OWNER =
  'the transcript that this file is named after is gone. If you moved that, move this file too: without it, a replay may call real servers. Otherwise delete it.';

export const SKIPPED_FOLDERS: ReadonlySet<string> = new Set(['.git', 'node_modules']);

/** Whether the way from `root` to `file` leads into a folder that is never searched. */
export function isSkipped(root: string, file: string): boolean {
  return relativePath(root, file)
    .split('/')
    .some((step) => SKIPPED_FOLDERS.has(step));
}

/** A file that is named is taken as a fixture. A folder is searched. */
export function discover(targets: readonly string[], projects: Projects, mayRunGit: boolean): Discovery {
  const fixtures = new Set<string>();
  const configs = new Set<string | undefined>();
  const problems: Problem[] = [];
  const [passedOver, unnamed]: [Problem[], string[]] = [[], []];
  const isFixture = fixtureTest(projects);

  const consider = (file: string) => {
    if (path.basename(file) === CONFIG_NAME) configs.add(file);
    else if (isFixture(file)) fixtures.add(file);
    else if (formatFor({ path: file }).transcripts) unnamed.push(file);
    else if (isCompanionJson(file) && !statOf(file.replace(/\.\w+\.json$/, '')))
      problems.push(errorAt(startOf(file), NO_OWNER));
  };
  /** Returns whether anything was passed over as ignored. */
  const walk = (folder: string, inherited: IgnoreRules): boolean => {
    const rules = enterFolder(admitFolder(inherited, folder), folder);
    let hasIgnored = false;
    for (const entry of entriesOf(folder, problems)) {
      const file = path.join(folder, entry.name);
      if (SKIPPED_FOLDERS.has(entry.name)) continue;
      if (isIgnored(rules, file, entry.isDirectory())) hasIgnored = true;
      else if (entry.isDirectory()) hasIgnored = walk(file, rules) || hasIgnored;
      else if (entry.isFile() || !statOf(file)?.isDirectory()) consider(file);
    }
    return hasIgnored;
  };

  for (const target of targets) {
    if (statOf(target)?.isDirectory()) {
      configs.add(projects.configAbove(target));
      if (!walk(target, inheritedRules(target)) || !mayRunGit) continue;
      for (const file of trackedDespiteRules(target)) if (!isSkipped(target, file)) consider(file);
    } else if (path.basename(target) === CONFIG_NAME) {
      configs.add(target);
    } else {
      const why = isCompanionJson(target)
        ? 'it belongs to the transcript beside it. Name that.'
        : findNoTranscript(target, projects);
      if (why === undefined) fixtures.add(target);
      else passedOver.push(warningAt(startOf(target), `this is no fixture, since ${why}`));
    }
  }
  return {
    fixtures: [...fixtures].sort(),
    configs: [...configs].filter((file) => file !== undefined),
    problems,
    passedOver,
    unnamed,
  };
}

/** It has the look of a fixture, and is only a part of the transcript that it is named after. */
function isCompanionJson(file: string): boolean {
  const [, owner] = /^(.+)\.\w+\.json$/s.exec(path.basename(file)) ?? [];
  return owner !== undefined && !!formatFor({ path: owner }).transcripts && isCompanion(path.basename(file));
}

/** Those that would be fixtures if the config named them. */
export function transcriptsAmong(files: readonly string[], projects: Projects): string[] {
  return files
    .filter((file) => projects.read(file).ok && findNoTranscript(file, projects) === undefined)
    .sort();
}

/** A file that cannot be read could be one, so it counts as one. */
function findNoTranscript(file: string, projects: Projects): string | undefined {
  const { transcripts } = formatFor({ path: file });
  const source = transcripts && projects.read(file);
  return source?.ok ? transcripts?.findNoFixture(source.value) : undefined;
}

/** Whether a search could find something new because of `file`. It is far cheaper than the search. */
export function mayHoldFixtures(file: string, isNew: boolean, projects: Projects): boolean {
  if (!statOf(file)?.isDirectory()) return fixtureTest(projects)(file);
  return isNew && !isIgnored(inheritedRules(file), file, true);
}

/** The files at or under `place`, less the folders that a search passes over. */
export function* filesUnder(place: string, inherited = inheritedRules(place)): Generator<string> {
  const stats = statOf(place);
  if (!stats?.isDirectory()) {
    if (stats) yield place;
    return;
  }
  const rules = enterFolder(inherited, place);
  for (const entry of entriesOf(place, [])) {
    const file = path.join(place, entry.name);
    if (!entry.isDirectory()) yield file;
    else if (!SKIPPED_FOLDERS.has(entry.name) && !isIgnored(rules, file, true))
      yield* filesUnder(file, rules);
  }
}

function entriesOf(folder: string, problems: Problem[]): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    const message = `cannot search this folder: ${describeSystemError(error)}. Make it readable, or have git ignore it.`;
    problems.push(errorAt(startOf(folder), message));
    return [];
  }
}

/** Whether a file's name and content make it a fixture, wherever git stands on it. */
export function fixtureTest(projects: Projects): (file: string) => boolean {
  const matchers = new Map<string | undefined, (name: string) => boolean>();
  return (file) => {
    const config = projects.configAbove(path.dirname(file));
    const matches = remember(matchers, config, () =>
      globMatcher(config ? globsOf(config, projects) : DEFAULT_FIXTURES, { dot: true }),
    );
    // With no config the whole path counts, so that a search can start inside testdata/sessions.
    const name = relativePath(config ? path.dirname(config) : path.parse(file).root, file);
    if (!matches(name)) return false;
    if (formatFor({ path: file }).transcripts) return findNoTranscript(file, projects) === undefined;
    return file.endsWith('.session.json') || !(isCompanionJson(file) || isOtherJson(file, projects));
  };
}

/** Even a faulty config's patterns are used where they can be read, so that its fixtures show the fault. */
function globsOf(config: string, projects: Projects): readonly string[] {
  const source = projects.read(config);
  const json = source.ok ? parseJson(source.value) : source;
  const globs = json.ok ? valueAt(json.value, ['fixtures']) : undefined;
  const usable =
    Array.isArray(globs) && globs.every((glob): glob is string => typeof glob === 'string' && glob !== '');
  return usable ? globs : DEFAULT_FIXTURES;
}

/** testdata/sessions may hold other data. A file that does not parse could be a fixture, so it counts as one. */
function isOtherJson(file: string, projects: Projects): boolean {
  if (packageOfFixture(file) === undefined) return false;
  const source = projects.read(file);
  if (!source.ok || /^\s*\{\s*"(metadata|events)"/.test(source.value.text)) return false;
  const json = parseJson(source.value);
  if (!json.ok) return false;
  const value = valueAt(json.value, []);
  return !isRecord(value) || !('metadata' in value || 'events' in value);
}
