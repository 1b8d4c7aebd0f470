import path from 'node:path';
import type { Place, Problem } from '../base/source';
import type { Result } from '../compare/result';
import { chooseDriver } from '../drivers/drivers';
import { readSource, relativePath, statOf } from '../os/disk';
import { CONFIG_NAME, DEFAULT_FIXTURES } from '../project/config';
import { discover, transcriptsAmong, type Discovery } from '../project/discover';
import { Projects } from '../project/projects';
import { checkFile, distinctProblems } from './check';

export interface Targets {
  projects: Projects;
  fixtures: string[];
  configs: string[];
  /** Faults of configs and folders, which may have hidden fixtures from the search. */
  problems: Problem[];
  /** Why the call cannot succeed, whatever the fixtures do. */
  complaint: string | undefined;
  /** About files that were named, and are no fixtures. */
  warnings: Problem[];
}

export function projectsIn(cwd: string): Projects {
  return new Projects(readSource, [cwd], chooseDriver);
}

/** The fixtures that `paths` name, as a user in `cwd` gave them. */
export function targetsIn(cwd: string, paths: readonly string[]): Targets {
  const projects = projectsIn(cwd);
  const missing = missingPathIn(cwd, paths);
  if (missing) return { projects, fixtures: [], configs: [], problems: [], complaint: missing, warnings: [] };
  const targets = paths.length > 0 ? paths : ['.'];
  const found = discover(absolutePaths(cwd, paths), projects, true);
  const problems = found.problems.concat(found.configs.flatMap((config) => checkFile(config, projects)));
  const complaint =
    found.fixtures.length > 0
      ? undefined
      : `no fixture found in ${targets.map((target) => `"${target}"`).join(', ')}. Fixtures match "fixtures" in ${CONFIG_NAME}, by default ${DEFAULT_FIXTURES.join(' or ')}, and are not ignored by git.${hintOfTranscripts(cwd, found, projects)}`;
  return {
    projects,
    fixtures: found.fixtures,
    configs: found.configs,
    problems,
    complaint,
    warnings: found.passedOver,
  };
}

function hintOfTranscripts(
  cwd: string,
  { unnamed, passedOver: [named] }: Discovery,
  projects: Projects,
): string {
  if (named) return ` ${pathFrom(cwd, named.path)}: ${named.message}`;
  const [first] = transcriptsAmong(unnamed, projects);
  return first === undefined
    ? ''
    : ` A transcript, such as ${pathFrom(cwd, first)}, runs only if you name it there or on the command line. "retake init" offers to add them.`;
}

export function problemsOf({ problems, warnings }: Targets, results: readonly Result[]): Problem[] {
  return distinctProblems([...problems, ...warnings, ...results.flatMap((result) => result.warnings ?? [])]);
}

/** With no paths, a call is about `cwd`. */
export function absolutePaths(cwd: string, paths: readonly string[]): string[] {
  return (paths.length > 0 ? paths : ['.']).map((given) => path.resolve(cwd, given));
}

export function missingPathIn(cwd: string, paths: readonly string[]): string | undefined {
  // Joined and not resolved, which would take "" and "missing/.." for the folder itself.
  const missing = paths.find(
    (given) => given === '' || !statOf(path.isAbsolute(given) ? given : cwd + path.sep + given),
  );
  return missing === undefined ? undefined : `"${missing}" does not exist. Name a fixture or a folder.`;
}

export function pathFrom(cwd: string, file: string): string {
  return relativePath(cwd, file) || '.';
}

export function placeFrom(cwd: string, { path: file, range }: Place): string {
  return `${pathFrom(cwd, file)}:${range.start.line + 1}`;
}

/** A path as an argument of a command that a report suggests. */
export function asArgument(file: string): string {
  return file.startsWith('-') ? `./${file}` : file;
}
