import path from 'node:path';
import { remember } from '../../base/remember';
import type { Problem } from '../../base/source';
import { readFixture } from '../../formats/formats';
import type { Fixture } from '../../model/fixture';
import { CONFIG_NAME } from '../../project/config';
import { discover } from '../../project/discover';
import type { Project, Setting } from '../../project/project';
import type { Projects } from '../../project/projects';
import { unmetRequirements, type Recorded } from '../coverage/required';
import { candidateOf, unmetFlows, type Candidate } from '../coverage/required-flows';
import { checkRepliesFiles } from '../replies/files';
import { duplicateCheck } from './duplicates';
import { uneventfulRecording } from './uneventful';
import { MaskUse } from './unused-masks';

/**
 * What is wrong with valid fixtures as a suite. Each is read once, and none is held. A config among
 * `fixtures` has its project checked even if none of that project's fixtures is given.
 */
export function checkSuite(fixtures: readonly string[], projects: Projects, cwd = process.cwd()): Problem[] {
  const byProject = new Map<Project, string[]>();
  for (const file of fixtures) {
    const project = projects.projectOf(path.dirname(file));
    if (!project.ok) continue;
    const own = remember(byProject, project.value, () => []);
    if (path.basename(file) !== CONFIG_NAME) own.push(file);
  }
  return [...byProject].flatMap(([project, own]) => checkProject(project, new Set(own), projects, cwd));
}

function checkProject(
  project: Project,
  checked: ReadonlySet<string>,
  projects: Projects,
  cwd: string,
): Problem[] {
  const duplicates = duplicateCheck();
  const masks = new MaskUse(project);
  const recorded: Recorded[] = [];
  const candidates: Candidate[] = [];
  const problems: Problem[][] = [];
  const unread: string[] = [];

  const visit = (file: string) => {
    const loaded = load(file, projects);
    candidates.push(loaded ? candidateOf(loaded.fixture) : { path: file, fault: 'unreadable' });
    if (!loaded) {
      unread.push(file);
      return;
    }
    const { fixture, setting } = loaded;
    const skipped = fixture.metadata.skip !== undefined;
    // A mask that the driver ignores has a diagnostic of its own.
    const masksApply = setting.driver.can.takesAdditions;
    for (const step of fixture.steps)
      recorded.push({ path: file, args: step.args, skipped: skipped || step.skipped === true });
    if (masksApply) masks.countTowardsConfig(fixture);
    if (skipped || !checked.has(file)) return;
    problems.push(duplicates(fixture, setting), uneventfulRecording(fixture, setting));
    if (masksApply) problems.push(masks.unusedInFixture(fixture));
  };

  checked.forEach(visit);
  // What the config says of the whole project cannot be judged by a part of it.
  if (project.config.require?.length || masks.isUndecided)
    fixturesOf(project, projects)
      .filter((file) => !checked.has(file))
      .forEach(visit);
  // A fixture that could not be read may be the one that needs the mask.
  return [
    ...problems.flat(),
    ...(unread.length === 0 ? masks.unusedInConfig() : []),
    ...unmetRequirements(project, recorded, cwd),
    ...unmetFlows(project, candidates, cwd),
    ...checkRepliesFiles(project),
  ];
}

function fixturesOf({ root, configSource }: Project, projects: Projects): string[] {
  return discover([root], projects, true).fixtures.filter(
    (file) => projects.configAbove(path.dirname(file)) === configSource?.path,
  );
}

function load(file: string, projects: Projects): { fixture: Fixture; setting: Setting } | undefined {
  const fixture = readFixture(projects.read(file));
  const setting = projects.settingOf(file);
  return fixture.ok && setting.ok ? { fixture: fixture.value, setting: setting.value } : undefined;
}
