import { basename } from 'node:path';
import type { Command } from 'commander';
import { counted } from '../base/display';
import { isError } from '../base/source';
import { problemResult, type Result } from '../compare/result';
import { checkFile, distinctProblems } from '../engine/check';
import { checkSuite } from '../engine/suite/suite';
import { statOf } from '../os/disk';
import { CONFIG_NAME } from '../project/config';
import { discover } from '../project/discover';
import { EXIT } from './exit-status';
import { printJson } from './json-report';
import { JSON_FLAG, PATHS } from './options';
import { printError, printLines } from './output';
import { absoluteTargets, findTargets, type Targets } from './targets';
import { problemLine } from './text-report';

export function addCommand(program: Command): void {
  program
    .command('check')
    .summary('validate fixtures and config without running anything')
    .description('Validate fixtures and their config. It builds and replays nothing.')
    .argument(...PATHS)
    .option(...JSON_FLAG)
    .action((paths: string[], options: { json?: boolean }) => {
      process.exitCode = check(paths, options);
    });
}

function check(paths: readonly string[], options: { json?: boolean }): number {
  const targets = findTargets(paths);
  const checked = targets.fixtures.map((path) => ({ path, problems: checkFile(path, targets.projects) }));
  const problems = distinctProblems([
    ...targets.problems,
    ...checked.flatMap((fixture) => fixture.problems),
    ...checkSuite([...targets.fixtures, ...configsIn(paths, targets)], targets.projects),
  ]);
  const onlyConfigs =
    paths.length > 0 && paths.every((path) => basename(path) === CONFIG_NAME && statOf(path));
  const complaint = onlyConfigs ? undefined : targets.complaint;
  const errors = problems.filter(isError).length;

  if (options.json) {
    const results = checked.map(({ path, problems: own }): Result => {
      const error = own.find(isError);
      return error
        ? problemResult(path, error)
        : { path, verdict: 'passed', reason: '', hunks: [], durationMs: 0 };
    });
    printJson(results, problems);
  } else {
    const found = `${counted(errors, 'error')}, ${counted(problems.length - errors, 'warning')}`;
    const summary = !complaint ? [`Checked ${counted(checked.length, 'fixture')}: ${found}`] : [];
    printLines([...problems.map(problemLine), ...summary]);
  }
  if (complaint) printError(complaint);
  return errors > 0 || complaint ? EXIT.errored : EXIT.ok;
}

/** A project that has no fixture yet is the one that most needs to hear what it requires. */
function configsIn(paths: readonly string[], { projects }: Targets): string[] {
  const targets = absoluteTargets(paths);
  return targets.every(statOf) ? discover(targets, projects, true).configs : [];
}
