import path from 'node:path';
import { withCompanions, type Companion, type Parsed, type Problem, type Source } from '../../base/source';
import type { Version } from '../../compare/versions/fixture';
import { chooseDriver } from '../../drivers/drivers';
import type { Disk } from '../../formats/format';
import { formatFor, isCompanion, readFixture } from '../../formats/formats';
import { isScreenshotFile } from '../../model/screenshots';
import { isWithin, realPathOf, relativePath, statOf, workTreeOf } from '../../os/disk';
import { diskFor } from '../../project/companions';
import { CONFIG_NAME, type Config } from '../../project/config';
import { discover, fixtureTest, isSkipped } from '../../project/discover';
import { inheritedRules, isIgnored, trackedDespiteRules } from '../../project/ignored';
import { Projects } from '../../project/projects';
import { projectsIn } from '../targets';
import type { Repository } from './repository';
import { Revision, withLf } from './revision';

const OUTSIDE = '(a link that leads out of the repository)\n';

/** The fixtures and configs under some paths, at one time. */
export class Side {
  constructor(
    readonly projects: Projects,
    private readonly disk: Disk,
    private readonly leadsOut: (file: string) => boolean,
    readonly fixtures: readonly string[],
    readonly configs: readonly string[],
    private readonly isPrivate: (file: string) => boolean = () => false,
  ) {}

  /** Empty where there is none, or it is faulty. */
  configOf(file: string): Config {
    const project = this.projects.projectOf(path.dirname(file));
    return project.ok ? project.value.config : {};
  }

  /** With the inputs in its folders, which a replay only copies. */
  read(file: string): Parsed<{ source: Source; others: Version['others'] }> {
    const source = this.projects.read(file);
    if (!source.ok) return source;
    const { files = [], folders = [] } = source.value.companions ?? {};
    // A link must not put a file of this machine into a report.
    const strays = files.filter(
      (each) => folders.some((folder) => isWithin(folder, each.path)) && this.leadsOut(each.path),
    );
    const held = new Set(files.map((each) => each.path));
    const others = new Map<string, string>();
    const textOf = (each: Companion) => (this.leadsOut(each.path) ? OUTSIDE : withLf(each.text));
    for (const folder of folders) {
      const name = `the folder *${path.extname(folder)}`;
      others.set(name, '');
      const inputs = this.disk.filesBelow(folder).filter((one) => !held.has(one.path));
      for (const each of inputs.filter((one) => !this.isPrivate(one.path)))
        others.set(`${relativePath(folder, each.path)} in ${name}`, textOf(each));
    }
    // What is named after the fixture is in the model. Any other file holds options.
    const stem = file.replace(/(?:\.session)?\.\w+$/, '.');
    for (const each of files.filter((one) => !one.path.startsWith(stem)))
      others.set(path.basename(each.path), textOf(each));
    const inside = withCompanions(
      source.value,
      strays.map((each) => ({ ...each, text: OUTSIDE })),
    );
    return { ok: true, value: { source: inside, others } };
  }

  versionOf(read: ReturnType<Side['read']>): Parsed<Version> {
    if (!read.ok) return read;
    const { source, others } = read.value;
    const fixture = readFixture(source);
    if (!fixture.ok) return fixture;
    return {
      ok: true,
      value: { fixture: fixture.value, others, masks: this.configOf(source.path).masks ?? [] },
    };
  }
}

/** It throws for a path that is on neither side. */
export function findSides(
  repository: Repository,
  commit: string,
  cwd: string,
  paths: readonly string[],
): { before: Side; after: Side; problems: Problem[] } {
  const { root } = repository;
  const revision = new Revision(repository, commit);
  const files = revision.files;
  const targets = (paths.length > 0 ? paths : ['.']).map((given) => {
    const named = path.resolve(cwd, given);
    const target = statOf(named)?.isDirectory()
      ? realPathOf(named)
      : path.join(realPathOf(path.dirname(named)), path.basename(named));
    if (given === '' || (!statOf(target) && !files.some((file) => isWithin(target, file))))
      throw new Error(`"${given}" does not exist, now or at that revision. Name a fixture or a folder.`);
    if (
      !isWithin(root, target) ||
      isInOtherRepository(statOf(target)?.isDirectory() ? target : path.dirname(target), root)
    )
      throw new Error(`"${given}" is not in this repository. Run the command from a folder of its own.`);
    return target;
  });

  const projects = projectsIn(cwd);
  const found = discover(targets.filter(statOf), projects, true);
  const isOwn = (file: string) => isWithin(root, file) && !isInOtherRepository(path.dirname(file), root);
  const fixtures = new Set(found.fixtures.filter(isOwn));

  const candidates = files.filter((file) =>
    targets.some((target) => isWithin(target, file) && !isSkipped(target, file)),
  );
  const inScope = new Set(candidates);
  const mayMatter = (file: string) =>
    fixtures.has(file) ||
    file.endsWith('.json') ||
    !!formatFor({ path: file }).transcripts ||
    isCompanion(file) ||
    isScreenshotFile(file);
  revision.load((file) => isConfig(file) || (inScope.has(file) && mayMatter(file)));

  const past = new Projects(revision.readSource, [root], chooseDriver, revision);
  const wasFixture = fixtureTest(past);
  const wasNamed = (file: string) => targets.includes(file) && (fixtures.has(file) || !statOf(file));
  const leftOut = repository.filesLeftOut();
  const old = candidates.filter(
    (file) => !isConfig(file) && !leftOut.has(file) && (wasFixture(file) || wasNamed(file)),
  );

  // Such as a .env among a transcript's inputs, which no reviewer gets.
  let tracked: Set<string> | undefined;
  const isPrivate = (file: string) =>
    isIgnored(inheritedRules(file), file, false) &&
    !(tracked ??= new Set(trackedDespiteRules(root))).has(file);

  const configsOf = (of: Projects, own: readonly string[], met: readonly string[]) => [
    ...new Set([...met, ...own.flatMap((file) => of.configAbove(path.dirname(file)) ?? [])].filter(isOwn)),
  ];
  return {
    before: new Side(
      past,
      revision,
      (file) => !isWithin(root, revision.followLinks(file)),
      old,
      configsOf(
        past,
        old,
        candidates.filter((file) => isConfig(file) && !leftOut.has(file)),
      ),
    ),
    after: new Side(
      projects,
      diskFor(() => root),
      (file) => !isWithin(root, realPathOf(file)),
      [...fixtures],
      configsOf(projects, [...fixtures], found.configs),
      isPrivate,
    ),
    problems: [...found.problems, ...found.passedOver],
  };
}

function isConfig(file: string): boolean {
  return path.basename(file) === CONFIG_NAME;
}

function isInOtherRepository(folder: string, root: string): boolean {
  const top = workTreeOf(folder);
  return top !== undefined && top !== root && isWithin(root, top);
}
