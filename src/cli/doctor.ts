import type { Command } from 'commander';
import { counted, visible } from '../base/display';
import { isError } from '../base/source';
import { diagnose, type Diagnosis } from '../engine/doctor/diagnose';
import type { Fact } from '../engine/doctor/findings';
import { EXIT } from './exit-status';
import { problemJson } from './json-report';
import { JSON_FLAG, PATHS } from './options';
import { printDocument, refuse } from './output';
import { stopSignal } from './stop-signal';
import { absoluteTargets, describeMissingPath, openProjects, shownPath } from './targets';
import { problemLine } from './text-report';

export function addCommand(program: Command): void {
  program
    .command('doctor')
    .summary('check programs, toolchains, secrets and peers')
    .description(
      'Check that this machine has what replays and recordings need, with a fix for each problem. It builds and replays nothing.',
    )
    .argument(...PATHS)
    .option(...JSON_FLAG)
    .action(async (paths: string[], options: { json?: boolean }) => {
      process.exitCode = await doctor(paths, options);
    });
}

async function doctor(paths: readonly string[], options: { json?: boolean }): Promise<number> {
  const giveUp = (why: string) => {
    if (options.json) printDocument({ machine: [], projects: [], problems: [] });
    return refuse(why);
  };
  const missing = describeMissingPath(paths);
  if (missing) return giveUp(missing);

  // A version check has its own process group, which Ctrl-C does not reach.
  const signal = stopSignal();
  const diagnosis = await diagnose(absoluteTargets(paths), openProjects(), signal);
  if (signal.aborted) return giveUp('the checks were cancelled.');
  if (options.json) printDocument(jsonReport(diagnosis));
  else process.stdout.write(textReport(diagnosis));
  return diagnosis.problems.some(isError) ? EXIT.errored : EXIT.ok;
}

function textReport({ machine, projects, problems }: Diagnosis): string {
  const section = (title: string, facts: readonly Fact[]) =>
    [title, ...facts.map(({ subject, detail }) => `  ${subject}: ${detail}`), ''].map(visible);
  const errors = problems.filter(isError).length;
  const lines = [
    ...section('This machine', machine),
    ...projects.flatMap(({ root, config, fixtures, facts }) =>
      section(
        `${config ? shownPath(config) : `${shownPath(root)} (no config)`}, ${counted(fixtures, 'fixture')}`,
        facts,
      ),
    ),
    ...problems.map(problemLine),
    `Checked ${counted(projects.length, 'project')}: ${counted(errors, 'error')}, ${counted(problems.length - errors, 'warning')}`,
  ];
  return lines.map((line) => `${line.replaceAll('\n', '⏎')}\n`).join('');
}

/** docs/reference/setup.md describes this document. */
function jsonReport({ machine, projects, problems }: Diagnosis) {
  return {
    machine,
    projects: projects.map((project) => ({
      ...project,
      root: shownPath(project.root),
      config: project.config && shownPath(project.config),
    })),
    problems: problems.map(problemJson),
  };
}
