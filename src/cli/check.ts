import type { Command } from 'commander';
import { counted } from '../base/display';
import { isError } from '../base/source';
import { checkTargets } from '../engine/suite/check-targets';
import { EXIT } from './exit-status';
import { printJson } from './json-report';
import { JSON_FLAG, PATHS } from './options';
import { printError, printLines } from './output';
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
  const { results, problems, complaint } = checkTargets(process.cwd(), paths);
  const errors = problems.filter(isError).length;

  if (options.json) {
    printJson(results, problems);
  } else {
    const found = `${counted(errors, 'error')}, ${counted(problems.length - errors, 'warning')}`;
    const summary = !complaint ? [`Checked ${counted(results.length, 'fixture')}: ${found}`] : [];
    printLines([...problems.map(problemLine), ...summary]);
  }
  if (complaint) printError(complaint);
  return errors > 0 || complaint ? EXIT.errored : EXIT.ok;
}
