import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../base/group-by';
import { warningAt, type Problem } from '../../base/source';
import { Differ, revisedAs, type Revised } from '../../compare/versions/differ';
import { compareVersions, printNewFixture, type Version } from '../../compare/versions/fixture';
import { groupRevised, type RevisedGroup } from '../../compare/versions/group';
import { secretsBetween } from '../../compare/versions/secrets';
import { compareInputFiles, compareSettings, withoutContents } from '../../compare/versions/settings';
import { commandKey } from '../../compare/versions/step';
import { eachStep } from '../../model/fixture';
import { recordedRunText } from '../../model/run-text';
import { isWithin, statOf } from '../../os/disk';
import type { Config } from '../../project/config';
import { secretsOf } from '../../project/placeholders';
import { hidden } from '../../secrets/shown';
import type { Repository } from './repository';
import { findSides, type Side } from './sides';

export interface DiffedFixture {
  path: string;
  /** A `same` fixture has other bytes, and means what it did. An `invalid` one is so now. */
  status: 'changed' | 'added' | 'deleted' | 'renamed' | 'same' | 'invalid';
  /** Where a `renamed` one was. */
  from?: string;
  /** Of an `added` one. */
  transcript?: string;
}

export interface FixtureDiff {
  /** Those that differ at all, by path. */
  fixtures: DiffedFixture[];
  /** Of fixtures and configs. */
  changes: RevisedGroup[];
  problems: Problem[];
}

/** How the fixtures under `paths` differ from those at `commit`. Nothing is run but git. */
export function diffFixtures(
  repository: Repository,
  commit: string,
  cwd: string,
  paths: readonly string[],
): FixtureDiff {
  const { before, after, problems } = findSides(repository, commit, cwd, paths);
  const names = [before, after].flatMap((side) =>
    side.configs.flatMap((file) => side.configOf(file).secrets ?? []),
  );
  const secrets = secretsOf({ root: cwd, config: {}, configSource: undefined }, names);
  const fixtures: DiffedFixture[] = [];
  const revised: { path: string; hunks: Revised[] }[] = [];
  const noteOldFault = (fault: Problem) =>
    problems.push(
      warningAt(fault, `it was invalid at that revision, so all of it is shown as new: ${fault.message}`),
    );

  const [oldPaths, newPaths] = [new Set(before.fixtures), new Set(after.fixtures)];
  const added = new Map<string, Version>();
  for (const file of newPaths) {
    const [was, is] = [oldPaths.has(file) ? before.read(file) : undefined, after.read(file)];
    if (isDeepStrictEqual(was, is)) continue;
    const [old, now] = [was && before.versionOf(was), after.versionOf(is)];
    if (!now.ok) {
      problems.push(now.problems[0]);
      fixtures.push({ path: file, status: 'invalid' });
    } else if (old?.ok) {
      const hunks = compareVersions(old.value, now.value, secrets);
      revised.push({ path: file, hunks });
      fixtures.push({ path: file, status: hunks.length > 0 ? 'changed' : 'same' });
    } else {
      if (old) noteOldFault(old.problems[0]);
      added.set(file, now.value);
    }
  }

  const deleted = new Set(before.fixtures.filter((file) => !newPaths.has(file)));
  const gone = [...deleted].flatMap((file) => {
    const old = added.size > 0 ? before.versionOf(before.read(file)) : undefined;
    return old?.ok ? old.value : [];
  });
  for (const [old, now] of findRenames(gone, [...added.values()])) {
    const [from, file] = [old.fixture.source.path, now.fixture.source.path];
    deleted.delete(from);
    added.delete(file);
    fixtures.push({ path: file, status: 'renamed', from });
    revised.push({ path: file, hunks: compareVersions(old, now, secrets) });
  }
  for (const [file, { fixture }] of added)
    fixtures.push({ path: file, status: 'added', transcript: printNewFixture(fixture, secrets) });
  for (const file of deleted) {
    fixtures.push({ path: file, status: 'deleted' });
    revised.push({ path: file, hunks: [lossOf(file)] });
  }

  for (const file of new Set([...before.configs, ...after.configs])) {
    const now = after.projects.projectOf(path.dirname(file));
    if (!now.ok) problems.push(now.problems[0]);
    else revised.push({ path: file, hunks: compareConfigs(before, after, file, secrets) });
  }

  return {
    fixtures: fixtures.sort((a, b) => (a.path < b.path ? -1 : 1)),
    changes: groupRevised(revised.sort((a, b) => (a.path < b.path ? -1 : 1))),
    problems: problems.map((problem) => ({ ...problem, message: hidden(problem.message, secrets) })),
  };
}

function lossOf(file: string): Revised {
  const subject = statOf(file) ? 'the file no longer counts as a fixture' : 'the fixture is deleted';
  return revisedAs({ kind: 'weakened', subject, isWhole: true });
}

/** Of the settings that govern the config's folder. A folder that had no fixture has nothing that a new config could weaken. */
function compareConfigs(before: Side, after: Side, file: string, listed: Map<string, string>): Revised[] {
  const [old, now] = [before.configOf(file), after.configOf(file)];
  const governs = (side: Side) => side.fixtures.some((fixture) => isWithin(path.dirname(file), fixture));
  if (isDeepStrictEqual(old, now) || !governs(before) || !governs(after)) return [];
  const differ = new Differ(secretsBetween(old, now, listed));
  const settingsOf = (config: Config) => ({
    ...config,
    files: withoutContents(config.files),
    $schema: undefined,
  });
  compareSettings(differ, settingsOf(old), settingsOf(now));
  compareInputFiles(differ, old.files, now.files);
  return differ.found;
}

/** Those that read the same, and then those that alone have the same commands, or the same name. */
function findRenames(gone: readonly Version[], come: readonly Version[]): Map<Version, Version> {
  const renames = new Map<Version, Version>();
  const nameOf = ({ fixture }: Version) => path.basename(fixture.source.path);
  const textOf = ({ fixture }: Version) => recordedRunText(fixture);
  const commandsOf = ({ fixture }: Version) => eachStep(fixture).map(commandKey).join();
  const sameTexts = [(each: Version) => nameOf(each) + textOf(each), textOf];
  for (const keyOf of gone.length > 0 ? [...sameTexts, commandsOf, nameOf] : []) {
    const taken = new Set(renames.values());
    const news = groupBy(
      come.filter((each) => !taken.has(each)),
      keyOf,
    );
    for (const [key, olds] of groupBy(
      gone.filter((each) => !renames.has(each)),
      keyOf,
    )) {
      const alike = news.get(key);
      const isSure = sameTexts.includes(keyOf) || (alike?.length === 1 && olds.length === 1);
      for (const [index, now] of isSure ? (alike ?? []).entries() : [])
        if (olds[index]) renames.set(olds[index], now);
    }
  }
  return renames;
}
