import type { Result, Verdict } from '../compare/result';
import type { BlessOutcome } from '../engine/bless';
import { remember } from '../project/remember';
import { commandLine, counted, visible } from '../session/display';
import type { Problem } from '../session/source';
import { diffLines } from './diff-text';
import { shownPath, shownPlace } from './targets';
import { coloursFor } from './terminal';

export interface Report {
  /** As the user gave them. */
  paths: readonly string[];
  results: readonly Result[];
  problems: readonly Problem[];
  /** Present for `retake bless`. */
  blessings?: ReadonlyMap<string, BlessOutcome>;
  seconds: number;
  verbose: boolean;
}

type Label = Verdict | 'blessed';

const LABELS: readonly Label[] = [
  'passed',
  'blessed',
  'changed',
  'unstable',
  'diverged',
  'errored',
  'skipped',
];
const MAX_DIFF_LINES = 60;
const MAX_NAMES = 10;

const colours = coloursFor(process.stdout);
const PAINT: Record<Label, (text: string) => string> = {
  passed: colours.green,
  blessed: colours.green,
  changed: colours.yellow,
  unstable: colours.magenta,
  diverged: colours.red,
  errored: colours.red,
  skipped: colours.dim,
};

export function printText(report: Report): void {
  const labelOf = (result: Result): Label =>
    report.blessings?.get(result.path)?.kind === 'blessed' ? 'blessed' : result.verdict;
  const said = new Set(report.results.map(explanationOf));
  const blocks = [
    ...report.problems
      .filter((problem) => !said.has(`${shownPlace(problem)}: ${problem.message}`))
      .map((problem) => [problemLine(problem)]),
    ...sharingACause(report.results.filter((result) => report.verbose || result.verdict !== 'passed')).map(
      (results) => resultBlock(results, labelOf(results[0]), report),
    ),
    summary(report, report.results.map(labelOf)),
  ];
  process.stdout.write(blocks.map((lines) => `${lines.join('\n')}\n`).join('\n'));
}

export function problemLine(problem: Problem): string {
  const severity = (problem.severity === 'error' ? colours.red : colours.yellow)(problem.severity);
  return `${visible(shownPlace(problem))}:${problem.range.start.character + 1}: ${severity}: ${visible(problem.message)}`;
}

/** One failed build is one block, however many fixtures it stopped. */
function sharingACause(results: readonly Result[]): [Result, ...Result[]][] {
  const groups = new Map<unknown, Result[]>();
  for (const result of results) {
    const cause =
      result.hunks.length > 0 || result.verdict === 'diverged'
        ? result
        : result.verdict + explanationOf(result);
    remember(groups, cause, () => []).push(result);
  }
  return [...groups.values()] as [Result, ...Result[]][];
}

function explanationOf({ place, reason }: Result): string {
  return place ? `${shownPlace(place)}: ${reason}` : reason;
}

function resultBlock(results: [Result, ...Result[]], label: Label, { verbose, blessings }: Report): string[] {
  const [first] = results;
  const names = results.map(
    (result) => `${colours.bold(PAINT[label](label.padEnd(8)))} ${visible(shownPath(result.path))}`,
  );
  const blessing = blessings?.get(first.path);
  const text = [
    explanationOf(first),
    first.detail?.replace(/^/gm, '  ') ?? '',
    blessing && 'reason' in blessing ? `Not blessed: ${blessing.reason}` : '',
  ].filter(Boolean);
  const body = [
    ...text.flatMap((part) => visible(part).split('\n')),
    ...shortened(diffLines(first.hunks, colours), verbose ? Infinity : MAX_DIFF_LINES),
  ];
  return [...shortened(names, verbose ? Infinity : MAX_NAMES), ...body.map((line) => `  ${line}`)];
}

function shortened(lines: Iterable<string>, limit: number): string[] {
  const shown: string[] = [];
  for (const line of lines) {
    if (shown.length === limit) return [...shown, colours.dim('… and more, which --verbose shows')];
    shown.push(line);
  }
  return shown;
}

function summary({ paths, results, blessings, seconds }: Report, labels: readonly Label[]): string[] {
  const counts = LABELS.map((label) => ({ label, count: labels.filter((each) => each === label).length }));
  const tally = counts
    .filter(({ count }) => count > 0)
    .map(({ label, count }) => PAINT[label](`${count} ${label}`));
  const programs = results.flatMap(({ executable, leadingArgs = [] }) =>
    executable === undefined ? [] : [commandLine([executable, ...leadingArgs])],
  );
  const hints = [
    // With the same paths, or it would also bless changes that this report did not show.
    !blessings &&
      labels.includes('changed') &&
      `To accept the new text, run: ${commandLine(['retake', 'bless', ...paths])}`,
    labels.includes('diverged') &&
      'A diverged fixture cannot be blessed: fix the program, or renew it with "retake record --again FIXTURE".',
  ];
  return [
    ...shortened(
      [...new Set(programs)].sort().map((program) => colours.dim(`Ran ${program}`)),
      MAX_NAMES,
    ),
    `${counted(results.length, 'fixture')}: ${tally.join(', ')} ${colours.dim(`(${seconds.toFixed(2)} s)`)}`,
    ...hints.filter((hint) => hint !== false),
  ];
}
