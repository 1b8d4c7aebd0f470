import { counted, excerpt, visible } from '../base/display';
import { groupBy } from '../base/group-by';
import { splitLines } from '../base/lines';
import { revisedAs, type Revised } from '../compare/versions/differ';
import { filesOf, type RevisedGroup } from '../compare/versions/group';
import type { DiffedFixture, FixtureDiff } from '../engine/diff/diff';
import { diffLines, plain, type Colours } from '../engine/report/diff-text';
import { CONFIG_NAME } from '../project/config';
import { clipped, shortened } from './clip';
import { problemJson } from './json-report';
import { code, printMarkdown, type Entry } from './markdown';
import { problemEntries } from './markdown-report';
import { shownPath } from './targets';
import { problemLine } from './text-report';

export interface DiffReport extends FixtureDiff {
  /** As it was given. */
  revision: string;
  commit: string;
}

const REMEDY = 'retake diff --verbose';
const MAX_LINES = 40;
const MAX_SAME = 10;
const STATUSES = ['changed', 'added', 'deleted', 'renamed', 'invalid'] as const;
const SAME = 'only in layout, times, prose or masked text';

export function diffText(report: DiffReport, colours: Colours, verbose: boolean): string[] {
  const paintOf = (label: string) =>
    ({ text: colours.yellow, added: colours.green, renamed: colours.cyan, same: colours.dim })[label] ??
    colours.red;
  const paragraphs = entriesOf(report, colours, verbose).map(
    ({ label, title, size, diff = [], names = [] }) => [
      [colours.bold(paintOf(label)(label.padEnd(8))), oneLine(title), size && colours.dim(`(${size})`)]
        .filter(Boolean)
        .join(' '),
      ...[...diff, ...names.map(oneLine)].map((line) => `  ${line}`),
    ],
  );
  const last = [`Since ${oneLine(report.revision)}: ${tally(report)}.`];
  return [report.problems.map(problemLine), ...paragraphs, last]
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}

export function diffMarkdown(report: DiffReport, room: number): string {
  const entries = entriesOf(report, plain, false).map((entry) => ({
    ...entry,
    label: entry.label.replace(/^./, (letter) => letter.toUpperCase()),
  }));
  return printMarkdown(
    {
      heading: `Fixtures since ${code(report.revision)}`,
      lead: [`${tally(report).replace(/^n/, 'N')}.`],
      entries: [...problemEntries(report.problems), ...entries],
      remedy: REMEDY,
    },
    room,
  );
}

/** docs/reference/command-line.md describes it, and scripts depend on it. */
export function diffDocument({ revision, commit, fixtures, changes, problems }: DiffReport): object {
  return {
    revision,
    commit,
    fixtures: fixtures.map(({ path, status, from, transcript }) => ({
      fixture: shownPath(path),
      status,
      from: from && shownPath(from),
      transcript,
    })),
    changes: changes.map((group) => ({
      kind: group.kind,
      shape: group.kind !== 'text',
      title: group.title,
      fixtures: filesOf(group).map(shownPath),
      diffs: Array.from(hunksByFile(group).values(), (hunks) =>
        Array.from(linesOf(hunks, plain), (line) => `${line}\n`).join(''),
      ),
    })),
    problems: problems.map(problemJson),
  };
}

function entriesOf({ changes, fixtures }: DiffReport, colours: Colours, verbose: boolean): Entry[] {
  const having = (status: DiffedFixture['status']) => fixtures.filter((fixture) => fixture.status === status);
  const listing = (label: string, title: string, names: string[]): Entry[] =>
    names.length > 0 ? [{ label, title, size: counted(names.length, 'fixture'), names }] : [];
  const exampleOf = (hunks: Revised[]) =>
    verbose
      ? [...linesOf(hunks, colours)]
      : shortened(linesOf(clipped(hunks, REMEDY), colours), MAX_LINES, REMEDY);
  return [
    ...changes.map((group): Entry => {
      const names = filesOf(group).map(shownPath);
      const size = counted(
        names.length,
        names.every((name) => name.endsWith(CONFIG_NAME)) ? 'config' : 'fixture',
      );
      const example = group.members.slice(0, 1).map(({ hunk }) => hunk);
      const everyDiff = () =>
        [...hunksByFile(group)].flatMap(([file, hunks]) => [
          colours.bold(oneLine(shownPath(file))),
          ...linesOf(hunks, colours),
        ]);
      return {
        label: group.kind,
        title: group.title,
        size,
        ...(verbose ? { diff: everyDiff() } : { diff: exampleOf(example), names }),
      };
    }),
    ...having('added').map(({ path, transcript = '' }) => ({
      label: 'added',
      title: shownPath(path),
      diff: exampleOf([revisedAs({ kind: 'text', subject: '' }, splitLines(transcript))]),
    })),
    ...listing(
      'renamed',
      '',
      having('renamed').map(({ path, from = '' }) => `${shownPath(from)} → ${shownPath(path)}`),
    ),
    ...listing(
      'same',
      `changed ${SAME}`,
      having('same').map(({ path }) => shownPath(path)),
    ).map((entry) => (verbose ? entry : { ...entry, names: shortened(entry.names ?? [], MAX_SAME, REMEDY) })),
  ];
}

function hunksByFile({ members }: RevisedGroup): Map<string, Revised[]> {
  const byFile = groupBy(members, ({ path }) => path);
  return new Map(Array.from(byFile, ([file, own]) => [file, own.map(({ hunk }) => hunk)]));
}

/** Each hunk under the command and the heading that it has in the fixture's transcript. */
function* linesOf(hunks: readonly Revised[], colours: Colours): Generator<string> {
  for (const hunk of hunks) {
    if (hunk.command !== undefined) yield colours.cyan(` $ ${excerpt(hunk.command, 300)}`);
    if (hunk.section !== undefined) yield colours.cyan(` [${oneLine(hunk.section)}]`);
    const lines = diffLines([hunk], colours);
    // Its "@@" says less than those.
    lines.next();
    yield* lines;
  }
}

function tally({ fixtures, changes }: DiffReport): string {
  const count = (status: DiffedFixture['status']) =>
    fixtures.filter((fixture) => fixture.status === status).length;
  const counts = STATUSES.flatMap((status) => (count(status) > 0 ? `${count(status)} ${status}` : []));
  const shapes = changes.filter(({ kind }) => kind !== 'text').length;
  return [
    counts.length > 0
      ? counts.join(', ').replace(/^\d+/, (first) => counted(Number(first), 'fixture'))
      : 'no fixture changed in what it checks',
    changes.length > 0 && `${counted(shapes, 'change')} of shape and ${changes.length - shapes} of text`,
  ]
    .filter(Boolean)
    .join('; ');
}

function oneLine(text: string): string {
  return visible(text).replaceAll('\n', '⏎');
}
