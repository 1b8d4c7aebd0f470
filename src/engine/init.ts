import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Parsed, Problem, Source } from '../base/source';
import { DRIVERS } from '../drivers/drivers';
import { describeSystemError, errorCode, relativePath, statOf, upFrom } from '../os/disk';
import { CONFIG_NAME } from '../project/config';
import { discover, fixtureTest, transcriptsAmong } from '../project/discover';
import { configText } from '../project/init/config-text';
import { surveyManifests } from '../project/init/survey';
import { globsFor, withFixtureGlobs } from './name-transcripts';
import { projectsIn } from './targets';
import { fixtureWriter } from './write';

export const CONFIG_EXISTS = `${CONFIG_NAME} already exists. Edit it, or remove it to start again.`;

export interface Proposal {
  /** Always a valid config. */
  text: string;
  /** The file names of those that were used. */
  manifests: string[];
  /** The names that `text` maps. */
  programs: string[];
  /** What the user has to know or do, a line each. */
  notes: string[];
  /** Faults of manifests, which `text` leaves out. */
  problems: Problem[];
  /** The name of a harness that was found. It would ignore the settings, so `text` has them in comments. */
  harness: string | undefined;
}

/** It only reads. */
export function proposeConfig(folder: string): Proposal {
  const root = path.resolve(folder);
  const survey = surveyManifests(root);
  const { fixtures } = discover([root], projectsIn(root), false);
  const harness = DRIVERS.find(({ init }) => init?.isFound(root, fixtures));
  const recipes = [...survey.recipes.values()];
  const active = harness ? [] : recipes;
  return {
    text: configText(recipes, harness?.init?.note),
    manifests: [...survey.recipes.keys()],
    programs: active.flatMap(({ programs }) => [...programs.keys()]),
    notes: [...active.flatMap(({ notes = [] }) => notes), ...shadowingNotes(root)],
    problems: survey.problems,
    harness: harness?.name,
  };
}

function shadowingNotes(root: string): string[] {
  const above = upFrom(root)
    .slice(1)
    .map((folder) => path.join(folder, CONFIG_NAME))
    .find(statOf);
  return above
    ? [`${relativePath(root, above)} no longer applies in this folder. Copy what you need from it.`]
    : [];
}

/** Never replaces a config. Returns why it wrote none. */
export function writeConfig(root: string, text: string): string | undefined {
  const file = path.join(root, CONFIG_NAME);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'wx');
    writeFileSync(descriptor, text);
    return undefined;
  } catch (error) {
    // Half a config would fail every run, and stand in the way of the next try.
    if (descriptor !== undefined) rmSync(file, { force: true });
    return errorCode(error) === 'EEXIST'
      ? CONFIG_EXISTS
      : `cannot write ${CONFIG_NAME}: ${describeSystemError(error)}. Check the folder and its permissions.`;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export interface UnnamedTranscripts {
  config: Source;
  files: string[];
}

/** The transcripts under the config in `root`, less those that it names or excludes. It only reads. */
export function findUnnamedTranscripts(root: string): Parsed<UnnamedTranscripts> {
  const projects = projectsIn(root);
  const [project, source] = [projects.projectOf(root), projects.read(path.join(root, CONFIG_NAME))];
  if (!project.ok) return project;
  if (!source.ok) return source;
  const config = source.value;
  const found = transcriptsAmong(discover([root], projects, true).unnamed, projects);
  const text = withFixtureGlobs(config, globsFor(root, found));
  const files = found.filter(fixtureTest(projects.withSources([{ ...config, text }])));
  return { ok: true, value: { config, files } };
}

/** Adds to the config's "fixtures". Returns why it did not. */
export async function addFixtureGlobs(config: Source, globs: readonly string[]): Promise<string | undefined> {
  const outcome = await fixtureWriter()({ before: config, text: withFixtureGlobs(config, globs) });
  return outcome.kind === 'written' ? undefined : `${CONFIG_NAME}: ${outcome.reason}`;
}
