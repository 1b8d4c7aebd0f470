import path from 'node:path';
import type { Problem } from '../base/source';
import { checkFixture } from '../drivers/check';
import { CONFIG_NAME } from '../project/config';
import type { Projects } from '../project/projects';

/** The problems of a fixture or config. Those of a fixture include its config's. Nothing is run. */
export function checkFile(file: string, projects: Projects): Problem[] {
  if (path.basename(file) !== CONFIG_NAME) return checkFixture(projects.read(file), projects.settingOf(file));
  const project = projects.projectOf(path.dirname(file));
  return project.ok ? [] : project.problems;
}

/** Each problem once, though many fixtures report their config's. */
export function distinctProblems(problems: Iterable<Problem>): Problem[] {
  const byKey = new Map<string, Problem>();
  for (const problem of problems)
    byKey.set(JSON.stringify([problem.path, problem.range, problem.message]), problem);
  return [...byKey.values()];
}
