import path from 'node:path';
import type { Place, Problem } from '../base/source';
import { chooseDriver } from '../drivers/drivers';
import { checkFile } from '../engine/check';
import { readSource, relativePath, statOf } from '../os/disk';
import { CONFIG_NAME, DEFAULT_FIXTURES } from '../project/config';
import { discover, transcriptsAmong, type Discovery } from '../project/discover';
import { Projects } from '../project/projects';

export interface Targets {
  projects: Projects;
  fixtures: string[];
  /** Faults of configs and folders, which may have hidden fixtures from the search. */
  problems: Problem[];
  /** Why the call cannot succeed, whatever the fixtures do. */
  complaint: string | undefined;
  /** About files that were named, and are no fixtures. */
  warnings: Problem[];
}

export function openProjects(): Projects {
  return new Projects(readSource, [process.cwd()], chooseDriver);
}

export function findTargets(paths: readonly string[]): Targets {
  const projects = openProjects();
  const missing = describeMissingPath(paths);
  if (missing) return { projects, fixtures: [], problems: [], complaint: missing, warnings: [] };
  const targets = paths.length > 0 ? paths : ['.'];
  const found = discover(absoluteTargets(paths), projects, true);
  const problems = found.problems.concat(found.configs.flatMap((config) => checkFile(config, projects)));
  const complaint =
    found.fixtures.length > 0
      ? undefined
      : `no fixture found in ${targets.map((target) => `"${target}"`).join(', ')}. Fixtures match "fixtures" in ${CONFIG_NAME}, by default ${DEFAULT_FIXTURES.join(' or ')}, and are not ignored by git.${hintOfTranscripts(found, projects)}`;
  return { projects, fixtures: found.fixtures, problems, complaint, warnings: found.passedOver };
}

function hintOfTranscripts({ unnamed, passedOver: [named] }: Discovery, projects: Projects): string {
  if (named) return ` ${shownPath(named.path)}: ${named.message}`;
  const found = transcriptsAmong(unnamed, projects).map(shownPath);
  return found.length === 0
    ? ''
    : ` A transcript, such as ${found[0] ?? ''}, runs only if you name it there or on the command line. "retake init" offers to add them.`;
}

/** With no paths, a command is about the current folder. */
export function absoluteTargets(paths: readonly string[]): string[] {
  return (paths.length > 0 ? paths : ['.']).map((given) => path.resolve(given));
}

export function describeMissingPath(paths: readonly string[]): string | undefined {
  const missing = paths.find((given) => !statOf(given));
  return missing === undefined ? undefined : `"${missing}" does not exist. Name a fixture or a folder.`;
}

export function shownPath(file: string): string {
  return relativePath(process.cwd(), file) || '.';
}

export function shownPlace({ path: file, range }: Place): string {
  return `${shownPath(file)}:${range.start.line + 1}`;
}

/** A path as an argument of a command that a report suggests. */
export function asArgument(file: string): string {
  return file.startsWith('-') ? `./${file}` : file;
}
