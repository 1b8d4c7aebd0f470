import { visible } from '../../base/display';
import { findUnfitness, findUnwritability, isFolder } from '../../engine/record/record';
import { createFixture, rewriteTo, withOthers } from '../../engine/write';
import { formatFor } from '../../formats/formats';
import { stepAt, type Fixture } from '../../model/fixture';
import { savedAs } from '../../model/screenshots';
import { isWithin } from '../../os/disk';
import { fixtureTest } from '../../project/discover';
import type { Setting } from '../../project/project';
import type { Projects } from '../../project/projects';
import { isTaken, nameFixture } from '../../record/naming';
import { describeEarlyPassword } from '../../record/passwords';
import { findEmptiness } from '../../record/run-changes';
import type { SaveOptions } from './types';

/** Writes a run as a new fixture at `target`, or names one there if that is a folder. Returns its path. */
export async function saveRun(
  run: Fixture,
  target: string,
  { setting, projects, remarks }: { setting: Setting; projects: Projects; remarks: readonly string[] },
  { allowEmpty, onWarning = (warning) => process.emitWarning(warning, 'RetakeWarning') }: SaveOptions,
): Promise<string> {
  const step = stepAt(run, -1);
  const file = isFolder(target) ? nameFixture(target, step.steps[0].args) : target;
  const refuse = (why: string) => new Error(visible(`save: ${file} was not written: ${why}`));
  const fault = findPlaceFault(run, file, setting, projects) ?? findUnfitness(run, undefined, setting);
  if (fault !== undefined) throw refuse(fault);
  const emptiness = findEmptiness(step);
  if (emptiness !== undefined && !allowEmpty)
    throw refuse(
      `the recording is empty: ${emptiness}. Make a new one, in which the program shows something.`,
    );
  const { others } = rewriteTo({ path: file, text: '', bom: false }, savedAs(run.source, file));
  const outcome = await withOthers(others, undefined, () => createFixture(file, run.source.text));
  if (outcome.kind !== 'written') throw refuse(outcome.reason);
  const warnings = [
    ...remarks,
    ...(fixtureTest(projects)(file) ? [] : ['a search will not find it. End its name in .session.json.']),
    ...describeEarlyPassword(step, setting.project.config.plainPrompts),
    ...(emptiness === undefined ? [] : [`the recording is empty: ${emptiness}.`]),
  ];
  for (const warning of warnings) onWarning(visible(`${file}: ${warning}`));
  return file;
}

/** Why the run cannot go to `file`, or would not replay from there. */
function findPlaceFault(
  { source, metadata }: Fixture,
  file: string,
  { project }: Setting,
  projects: Projects,
): string | undefined {
  if (isTaken(file)) return 'it exists already. Choose another name, or delete that fixture first.';
  if (formatFor({ path: file }).transcripts)
    return 'a session cannot be a transcript. End the name in .session.json.';
  const there = projects.settingOf(file);
  if (!there.ok) return `${there.problems[0].path}: ${there.problems[0].message}`;
  if (!there.value.driver.can.runsProgram)
    return "the project's harness replays the fixtures of that folder. Choose another folder.";
  const needsProject =
    source.text.includes('${retake.root}') ||
    metadata.copied !== undefined ||
    Object.values(metadata.files ?? {}).some(({ from }) => from !== undefined) ||
    (project.configSource ?? there.value.project.configSource) !== undefined;
  if (needsProject && (there.value.project.root !== project.root || !isWithin(project.root, file)))
    return `it would not replay outside the project that it ran in. Save it under ${project.root}.`;
  return findUnwritability(file, { nameOf: (each) => each });
}
