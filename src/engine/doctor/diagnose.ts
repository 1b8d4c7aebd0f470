import { mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { remember } from '../../base/remember';
import type { Problem } from '../../base/source';
import { loadFixture } from '../../drivers/check';
import { findPlatformMisfit } from '../../drivers/platform-fit';
import { HOME_FOLDER, TEMP_FOLDER } from '../../drivers/prepare/environment';
import type { RunContext } from '../../drivers/replay';
import type { Fixture } from '../../model/fixture';
import { statOf } from '../../os/disk';
import { removeFolder } from '../../os/scratch';
import { discover } from '../../project/discover';
import { surveyManifests } from '../../project/init/survey';
import type { DriverChoice, Project } from '../../project/project';
import type { Projects } from '../../project/projects';
import { distinctProblems } from '../check';
import { checkClock } from './clock';
import { Findings, type Fact } from './findings';
import { checkFlows } from './flows';
import { checkFfmpeg, checkNode, checkTemporaryFolder } from './machine';
import { checkPlatform } from './platform';
import { checkPrograms } from './programs';
import { checkPeers, checkProxy, checkSecrets } from './recording';
import { Toolchains } from './toolchains';
import { checkBuild, checkDrivers } from './tools';

export interface Diagnosis {
  machine: Fact[];
  /** Those whose config is valid. */
  projects: { root: string; config: string | undefined; fixtures: number; facts: Fact[] }[];
  problems: Problem[];
}

/** Checks what replays and recordings under `targets` would need. It builds and replays nothing. */
export async function diagnose(
  targets: readonly string[],
  projects: Projects,
  signal: AbortSignal,
): Promise<Diagnosis> {
  const { fixturesByProject, problems } = findProjects(targets, projects);
  const machine = new Findings();
  checkNode(process.versions.node, machine);
  const scratch = checkTemporaryFolder(machine);
  const examined: Diagnosis['projects'] = [];
  try {
    const context = {
      signal,
      scratch: scratch ?? path.join(tmpdir(), 'retake-none'),
      onGroup: () => undefined,
    };
    await checkFfmpeg(machine, context);

    if (scratch)
      for (const name of [HOME_FOLDER, TEMP_FOLDER])
        mkdirSync(path.join(scratch, 'work', name), { recursive: true });
    for (const [project, files] of fixturesByProject) {
      const { facts, problems: own } = await examine(project, files, projects, context);
      examined.push({
        root: project.root,
        config: project.configSource?.path,
        fixtures: files.length,
        facts,
      });
      problems.push(...own);
    }
  } finally {
    if (scratch) removeFolder(scratch);
  }
  return {
    machine: machine.facts,
    projects: examined,
    problems: distinctProblems([...machine.problems, ...problems]),
  };
}

function findProjects(targets: readonly string[], projects: Projects) {
  const { fixtures, configs, problems } = discover(targets, projects, true);
  const fixturesByProject = new Map<Project, string[]>();
  const fixturesIn = (folder: string) => {
    const project = projects.projectOf(folder);
    if (project.ok) return remember(fixturesByProject, project.value, () => []);
    problems.push(...project.problems);
    return [];
  };
  for (const config of configs) fixturesIn(path.dirname(config));
  for (const fixture of fixtures) fixturesIn(path.dirname(fixture)).push(fixture);
  // A project is worth checking before it has a config or a fixture.
  if (configs.length + fixtures.length === 0)
    targets.filter((target) => statOf(target)?.isDirectory()).forEach(fixturesIn);
  return { fixturesByProject, problems };
}

async function examine(project: Project, files: readonly string[], projects: Projects, context: RunContext) {
  const faults: Problem[] = [];
  const drivers = new Set<DriverChoice>();
  const started: Fixture[] = [];
  const misfits: string[] = [];
  for (const file of files) {
    const setting = projects.settingOf(file);
    const fixture = setting.ok ? loadFixture(projects.read(file), setting.value) : setting;
    if (!fixture.ok) faults.push(fixture.problems[0]);
    if (!setting.ok || !fixture.ok || fixture.value.metadata.skip) continue;
    const misfit = findPlatformMisfit(fixture.value, setting.value, context.scratch);
    if (misfit !== undefined) {
      misfits.push(misfit);
      continue;
    }
    drivers.add(setting.value.driver);
    if (setting.value.driver.can.runsProgram) started.push(fixture.value);
  }

  const findings = new Findings();
  const examination = {
    project,
    findings,
    survey: surveyManifests(project.root),
    toolchains: new Toolchains(project.root, findings, context),
    work: path.join(context.scratch, 'work'),
  };
  await checkPlatform(started, misfits, examination);
  await checkBuild(examination);
  await checkDrivers([...drivers], examination);
  await checkPrograms(started, examination);
  await checkClock(started, [...drivers], examination);
  await checkFlows(started, examination, context);
  checkSecrets(examination);
  await checkPeers(examination);
  await checkProxy(started, examination);
  return { facts: findings.facts, problems: [...faults, ...findings.problems] };
}
