import { commandLine, counted, visible } from '../base/display';
import { groupBy } from '../base/group-by';
import { isError, type Problem } from '../base/source';
import { groupCauses, groupHunks, type Group } from '../compare/groups';
import type { LocatedHunk } from '../compare/locate';
import type { Result } from '../compare/result';
import type { Blessings } from '../engine/bless/blessings';
import type { Colours } from '../engine/report/diff-text';
import { artifactLines } from './artifact-lines';
import { extentOf } from './blessings';
import { Blocks, explanationOf, LABEL_COLOURS, LOCKED_HINT, type Label } from './blocks';
import { coloursFor } from './output';
import { asArgument, shownPath, shownPlace } from './targets';

const MAX_WARNINGS = 10;
const MAX_PLACES = 3;

export interface Report {
  /** What to give `retake bless` so that it replays these fixtures and no others. */
  paths: readonly string[];
  results: readonly Result[];
  problems: readonly Problem[];
  /** Present for `retake bless` and `retake review`. */
  blessings?: Blessings;
  /** The groups have been shown already. */
  reviewed?: boolean;
  seconds: number;
  verbose: boolean;
}

export function printText(report: Report, stream: NodeJS.WriteStream = process.stdout): void {
  const { results, blessings, verbose } = report;
  const colours = coloursFor(stream);
  const blocks = new Blocks(colours, verbose);
  const refusalOf = ({ path }: Result) => {
    const outcome = blessings?.outcomes.get(path);
    return outcome && 'reason' in outcome ? outcome.reason : undefined;
  };
  const standsAlone = (result: Result) =>
    result.verdict === 'changed'
      ? refusalOf(result) !== undefined
      : result.verdict !== 'passed' && result.verdict !== 'diverged';
  const said = new Set(results.map(explanationOf));
  const groups = groupHunks(results.filter((result) => result.verdict === 'changed'));
  const diverged = new Map(
    results.filter((each) => each.verdict === 'diverged').map((each) => [each.path, each]),
  );

  const paragraphs = [
    ...problemParagraphs(
      report.problems.filter((problem) => !said.has(`${shownPlace(problem)}: ${problem.message}`)),
      colours,
      verbose,
    ),
    ...(report.reviewed ? [] : groups)
      .flatMap((group) => byOutcome(group, blessings))
      .map(([group, label]) => blocks.group(group, label)),
    ...groupCauses(diverged.values()).map((cause) => {
      const own = cause.fixtures.flatMap((path) => diverged.get(path) ?? []);
      return blocks.cause(cause, own, own[0] && refusalOf(own[0]));
    }),
    ...groupedByExplanation(results.filter((result) => verbose || standsAlone(result))).map((same) =>
      blocks.results(same, labelOf(same[0], blessings), refusalOf(same[0])),
    ),
    ...keptParagraph(results),
    [
      ...blocks.names(programLines(results, colours)),
      tally(report, colours),
      ...(blessings && !blessings.dryRun ? [] : artifactLines(results)),
      ...hints(report, groups),
    ],
  ];
  stream.write(paragraphs.map((lines) => `${lines.join('\n')}\n`).join('\n'));
}

/** For a run of fewer fixtures than its paths hold. */
export function changedPaths(results: readonly Result[]): string[] {
  return results.filter((result) => result.verdict === 'changed').map((result) => shownPath(result.path));
}

export function printProblems(
  problems: readonly Problem[],
  stream: NodeJS.WriteStream = process.stdout,
): void {
  stream.write(problems.map((problem) => `${paintedProblem(problem, coloursFor(stream))}\n`).join(''));
}

export function problemLine(problem: Problem): string {
  return paintedProblem(problem, coloursFor(process.stdout));
}

/** Every error, and each distinct warning once, so that a large suite's warnings do not bury its verdicts. */
function problemParagraphs(problems: readonly Problem[], colours: Colours, verbose: boolean): string[][] {
  const alike = groupBy(problems, (problem) => (verbose || isError(problem) ? problem : problem.message));
  const warnings = [...alike.values()].filter((same) => !same.some(isError));
  const hidden = new Set(verbose ? [] : warnings.slice(MAX_WARNINGS));
  const more = (count: number, what: string) =>
    count > 0 ? [colours.dim(`… and ${counted(count, what)}, which --verbose shows`)] : [];
  return [
    ...[...alike.values()]
      .filter((same) => !hidden.has(same))
      .map((same) => [
        ...same.slice(0, MAX_PLACES).map((problem) => paintedProblem(problem, colours)),
        ...more(same.length - MAX_PLACES, 'more place'),
      ]),
    more([...hidden].flat().length, 'other warning'),
  ].filter((lines) => lines.length > 0);
}

function paintedProblem(problem: Problem, colours: Colours): string {
  const severity = (problem.severity === 'error' ? colours.red : colours.yellow)(problem.severity);
  return `${visible(shownPlace(problem))}:${problem.range.start.character + 1}: ${severity}: ${visible(problem.message)}`;
}

function labelOf(result: Result, blessings: Blessings | undefined): Label {
  switch (extentOf(result, blessings)) {
    case 'all':
      return blessings?.dryRun ? 'to bless' : 'blessed';
    case 'some':
      return blessings?.dryRun ? 'to bless in part' : 'partly blessed';
    case 'none':
      return result.verdict;
  }
}

/** A group that some fixtures refused is shown in two parts, so that neither label is untrue. */
function byOutcome(
  group: Group<LocatedHunk>,
  blessings: Blessings | undefined,
): [Group<LocatedHunk>, Label][] {
  const asked = blessings?.groups?.includes(group.id) ?? true;
  const parts = groupBy(group.members, ({ path }): Label => {
    const taken = asked && blessings?.outcomes.get(path)?.kind === 'blessed';
    return taken ? (blessings.dryRun ? 'to bless' : 'blessed') : 'changed';
  });
  return Array.from(parts, ([label, members]) => [{ ...group, members }, label]);
}

/** One failed build is one block, however many fixtures it stopped. */
function groupedByExplanation(results: readonly Result[]): [Result, ...Result[]][] {
  const isOwn = (result: Result) => result.hunks.length > 0 || result.verdict === 'diverged';
  return [...groupBy(results, (each) => (isOwn(each) ? each : each.verdict + explanationOf(each))).values()];
}

/** Every one is named, since nothing else will remove it. */
function keptParagraph(results: readonly Result[]): string[][] {
  const lines = results.flatMap(({ path, kept }) =>
    kept === undefined ? [] : [`  ${visible(shownPath(path))}: ${visible(kept)}`],
  );
  return lines.length > 0 ? [[`Kept ${counted(lines.length, 'scratch folder')}:`, ...lines]] : [];
}

function programLines(results: readonly Result[], colours: Colours): string[] {
  const programs = results.flatMap(({ executable, leadingArgs = [] }) =>
    executable === undefined ? [] : [commandLine([executable, ...leadingArgs])],
  );
  return [...new Set(programs)].sort().map((program) => colours.dim(`Ran ${program}`));
}

function tally({ results, blessings, seconds }: Report, colours: Colours): string {
  const labels = results.map((result) => labelOf(result, blessings));
  const counts = Object.entries(LABEL_COLOURS).flatMap(([label, colour]) => {
    const count = labels.filter((each) => each === label).length;
    return count > 0 ? [colours[colour](`${count} ${label}`)] : [];
  });
  return `${counted(results.length, 'fixture')}: ${counts.join(', ')} ${colours.dim(`(${seconds.toFixed(2)} s)`)}`;
}

function hints({ paths, results, blessings }: Report, groups: readonly Group[]): string[] {
  if (blessings) return blessings.dryRun ? ['Nothing was written.'] : [];
  // With the same paths, or it would also bless changes that this report did not show.
  const command = (...words: string[]) => commandLine(['retake', ...words, ...paths.map(asArgument)]);
  const clocks = results.flatMap(({ clockMask }) => clockMask ?? []);
  const changed = results.filter(({ verdict }) => verdict === 'changed');
  const canBless = changed.some(({ locked, clockMask, wantsClock }) => !locked && !clockMask && !wantsClock);
  const dated = changedPaths(changed.filter(({ locked, wantsClock }) => wantsClock && !locked));
  return [
    dated.length > 0 &&
      `In ${counted(dated.length, 'fixture')} only the date changed, to today's. Do not bless that, but set the clock: ${commandLine(['retake', 'record', '--again', '--clock', 'frozen', ...dated.map(asArgument)])}`,
    clocks.length > 0 &&
      `In ${counted(clocks.length, 'fixture')} only a time changed. If that is the clock, do not bless it, but add "masks": ${JSON.stringify([...new Set(clocks)])}`,
    canBless && groups.length > 1 && `To accept one change, run: ${command('bless', '--group', 'ID')}`,
    canBless && groups.length > 1 && `To decide one by one, run: ${command('review')}`,
    changed.some(({ locked }) => locked) && LOCKED_HINT,
    canBless && `To accept the new text, run: ${command('bless')}`,
  ].filter((hint) => hint !== false);
}
