import { Option, type Command } from 'commander';
import { commandLine, counted, visible } from '../base/display';
import type { Problem } from '../base/source';
import { distinctProblems } from '../engine/check';
import {
  findCoverage,
  OUTCOMES,
  type CommandCoverage,
  type ListedFixture,
  type Outcome,
} from '../engine/coverage/coverage';
import { EXIT } from './exit-status';
import { problemJson } from './json-report';
import { JSON_FLAG, PATHS } from './options';
import { coloursFor, printDocument, printError, printLines } from './output';
import { findTargets, shownPath } from './targets';
import { problemLine } from './text-report';

interface ListOptions {
  markdown?: boolean;
  json?: boolean;
}

/** One long name may not push every count out of sight. */
const MAX_NAME_WIDTH = 48;

export function addCommand(program: Command): void {
  program
    .command('list')
    .summary('show which commands and flags have fixtures')
    .description(
      'Show which commands and flags have fixtures, and how the recorded runs ended. It builds and replays nothing.',
    )
    .argument(...PATHS)
    .addOption(new Option('--markdown', 'print a Markdown table').conflicts('json'))
    .option(...JSON_FLAG)
    .action((paths: string[], options: ListOptions) => {
      process.exitCode = list(paths, options);
    });
}

function list(paths: readonly string[], options: ListOptions): number {
  const targets = findTargets(paths);
  const { commands, problems: unread } = findCoverage(targets.fixtures, targets.projects);
  const problems = distinctProblems([...targets.problems, ...unread]);
  if (options.json) {
    printDocument(jsonDocument(commands, problems));
  } else {
    const table = options.markdown ? markdownTable : textTable;
    if (commands.length > 0) printLines([...table(commands), '', summary(commands)]);
    printLines(problems.map(problemLine), process.stderr);
  }
  if (targets.complaint) printError(targets.complaint);
  return problems.length > 0 || targets.complaint ? EXIT.errored : EXIT.ok;
}

function textTable(commands: readonly CommandCoverage[]): string[] {
  const { bold } = coloursFor(process.stdout);
  const outcomes = columnsOf(commands);
  const rows = commands.flatMap(({ command, fixtures, flags }) => [
    { name: commandLine(command), fixtures, paint: bold },
    ...flags.map((use) => ({ name: `  ${commandLine([use.flag])}`, fixtures: use.fixtures, paint: String })),
  ]);
  const width = Math.min(
    rows.reduce((widest, { name }) => Math.max(widest, name.length), 'command'.length),
    MAX_NAME_WIDTH,
  );
  return [
    ['command'.padEnd(width), ...outcomes].join('  '),
    ...rows.map(({ name, fixtures, paint }) => {
      const cells = outcomes.map((outcome) => cell(fixtures, outcome).padStart(outcome.length));
      return paint([name.padEnd(width), ...cells].join('  '));
    }),
  ];
}

function markdownTable(commands: readonly CommandCoverage[]): string[] {
  const outcomes = columnsOf(commands);
  const flagCell = ({ flag, fixtures }: CommandCoverage['flags'][number]) => {
    const seen = OUTCOMES.filter((outcome) => count(fixtures, outcome) > 0);
    return codeSpan(commandLine([flag])) + (seen.includes('succeeds') ? '' : ` (only ${seen.join(', ')})`);
  };
  return [
    ['Command', ...outcomes.map((outcome) => outcome.replace(/^./, (first) => first.toUpperCase())), 'Flags'],
    ['---', ...outcomes.map(() => '--:'), '---'],
    ...commands.map(({ command, fixtures, flags }) => [
      codeSpan(commandLine(command)),
      ...outcomes.map((outcome) => cell(fixtures, outcome)),
      flags.map(flagCell).join(', '),
    ]),
  ].map((cells) => `| ${cells.join(' | ')} |`);
}

/** Nothing is markup in a code span, except that a table still ends its cell at a bare pipe. */
function codeSpan(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const fence = '`'.repeat(longestRun + 1);
  const padding = longestRun > 0 ? ' ' : '';
  // Renderers disagree on whether a backslash can undo the escape of a pipe, so none is left to do it.
  const content = text.replace(/(\\*)\|/g, (_, backslashes: string) => `${backslashes.repeat(2)}\\|`);
  return fence + padding + content + padding + fence;
}

function jsonDocument(commands: readonly CommandCoverage[], problems: readonly Problem[]) {
  const counts = (fixtures: readonly ListedFixture[]) =>
    Object.fromEntries(OUTCOMES.map((outcome) => [outcome, count(fixtures, outcome)]));
  return {
    commands: commands.map(({ command, fixtures, flags }) => ({
      command: commandLine(command),
      ...counts(fixtures),
      flags: flags.map((use) => ({ flag: visible(use.flag), ...counts(use.fixtures) })),
      fixtures: fixtures.map(({ path, outcome }) => ({ fixture: shownPath(path), outcome })),
    })),
    problems: problems.map(problemJson),
  };
}

function columnsOf(commands: readonly CommandCoverage[]): Outcome[] {
  return OUTCOMES.filter(
    (outcome) => outcome !== 'skipped' || commands.some(({ fixtures }) => count(fixtures, outcome) > 0),
  );
}

function cell(fixtures: readonly ListedFixture[], outcome: Outcome): string {
  return String(count(fixtures, outcome) || '-');
}

function count(fixtures: readonly ListedFixture[], outcome: Outcome): number {
  return fixtures.filter((fixture) => fixture.outcome === outcome).length;
}

function summary(commands: readonly CommandCoverage[]): string {
  const total = new Set(commands.flatMap(({ fixtures }) => fixtures.map(({ path }) => path))).size;
  return `${counted(commands.length, 'command')} in ${counted(total, 'fixture')}`;
}
