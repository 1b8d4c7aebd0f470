import path from 'node:path';
import { commandLine, counted, excerpt } from '../base/display';
import type { StepResult, Verdict } from '../compare/result';
import { shownCommand } from '../engine/record/shown-command';
import { formatFor, readFixture } from '../formats/formats';
import { firstStep, placeOfCommand, showsSteps, type Step } from '../model/fixture';
import { secretsOf } from '../project/placeholders';
import type { Project } from '../project/project';
import type { Projects } from '../project/projects';
import { hidden } from '../secrets/shown';
import type { StepOutcome, StepRow, Summary } from './protocol';

/** The editor draws a run button and keeps a result for each row, and slows down under many more. */
const MAX_ROWS = 2000;
const WORST_FIRST: Verdict[] = ['errored', 'diverged', 'unstable', 'changed', 'passed', 'skipped'];

export function summaryOf(file: string, projects: Projects): Summary {
  const format = formatFor({ path: file }).name.toLowerCase();
  const fixture = readFixture(projects.read(file));
  if (!fixture.ok) return { description: '', hasSteps: false, format };
  const hasSteps = showsSteps(fixture.value);
  const description = hasSteps
    ? counted(fixture.value.steps.length, 'step')
    : commandOf(firstStep(fixture.value), projectOf(file, projects));
  return { description, hasSteps, format };
}

export function stepRowsOf(file: string, projects: Projects): StepRow[] {
  const fixture = readFixture(projects.read(file));
  if (!fixture.ok || !showsSteps(fixture.value)) return [];
  const [{ steps }, project] = [fixture.value, projectOf(file, projects)];
  const seen = new Map<string, number>();
  return steps.slice(0, MAX_ROWS).map((step, index) => {
    const rest = index === MAX_ROWS - 1 ? steps.length - index : 1;
    const label = rest > 1 ? `${rest} more steps` : excerpt(commandOf(step, project));
    seen.set(label, (seen.get(label) ?? 0) + 1);
    // package.json tells a step's row by the start of its id.
    const id = `step ${seen.get(label) ?? 0} ${label}`;
    return { id, label, range: placeOfCommand(fixture.value, step).range };
  });
}

/** `results` must be those of the fixture as it stands. */
export function stepOutcomesOf(
  file: string,
  results: readonly StepResult[],
  projects: Projects,
): StepOutcome[] {
  return stepRowsOf(file, projects).map((row, index, { length }) => {
    const own = results.slice(index, index === length - 1 ? undefined : index + 1);
    return {
      ...row,
      verdict: WORST_FIRST.find((verdict) => own.some((step) => step.verdict === verdict)) ?? 'skipped',
      durationMs: own.reduce((sum, step) => sum + step.durationMs, 0),
    };
  });
}

function projectOf(file: string, projects: Projects): Project | undefined {
  const project = projects.projectOf(path.dirname(file));
  return project.ok ? project.value : undefined;
}

function commandOf({ script, args: [program = '', ...args] }: Step, project: Project | undefined): string {
  if (script !== undefined) return project ? hidden(script, secretsOf(project)) : script;
  const shortened = [path.win32.basename(program), ...args];
  return project ? shownCommand(shortened, project) : commandLine(shortened);
}
