import { commandLine, counted, visible } from '../base/display';
import { remember } from '../base/remember';
import { describeChange, type Cause, type Group } from '../compare/groups';
import type { LocatedHunk } from '../compare/locate';
import type { Result, Verdict } from '../compare/result';
import { diffLines, type Colours } from '../engine/report/diff-text';
import { clipped, shortened } from './clip';
import { asArgument, shownPath, shownPlace } from './targets';

/** In the order of a summary. */
export const LABEL_COLOURS = {
  passed: 'green',
  blessed: 'green',
  'partly blessed': 'yellow',
  'to bless': 'green',
  'to bless in part': 'yellow',
  changed: 'yellow',
  unstable: 'magenta',
  diverged: 'red',
  errored: 'red',
  skipped: 'dim',
} as const satisfies Record<Verdict, keyof Colours> & Record<string, keyof Colours>;

export type Label = keyof typeof LABEL_COLOURS;

export const LOCKED_HINT = 'A locked fixture is a specification: fix the program, or edit the fixture.';

const MAX_DIFF_LINES = 60;
/** Text that moved is two groups, which together should show no more than one diff does. */
const MAX_EXAMPLE_LINES = MAX_DIFF_LINES / 2;
const MAX_NAMES = 10;

/** The paragraphs of a report, each as its lines. */
export class Blocks {
  constructor(
    private readonly colours: Colours,
    private readonly verbose: boolean,
    /** What shows the lines that are left out. */
    private readonly remedy = '--verbose',
  ) {}

  /** Every fixture is named, however many there are, since a bless of the group writes to each. */
  group(group: Group<LocatedHunk>, label: Label): string[] {
    const byFixture = hunksByFixture(group);
    const size = this.colours.dim(`(group ${group.id}, ${counted(byFixture.size, 'fixture')})`);
    const example = group.members.slice(0, 1).map((member) => member.hunk);
    const places = Array.from(byFixture, ([path, hunks]) => {
      const lines = new Set(hunks.map((hunk) => hunk.range.start.line + 1));
      return `${visible(shownPath(path))}:${[...lines].join(', ')}`;
    });
    return [
      `${this.label(label)} ${describeChange(group)} ${size}`,
      ...indented([...(this.verbose ? [] : this.diff(example, MAX_EXAMPLE_LINES)), ...places]),
    ];
  }

  everyDiff(group: Group<LocatedHunk>): string[] {
    return [...hunksByFixture(group)].flatMap(([path, hunks]) => [
      this.colours.bold(visible(shownPath(path))),
      ...indented([...diffLines(hunks, this.colours)]),
    ]);
  }

  cause({ reason, fixtures }: Cause, results: readonly Result[], refusal?: string): string[] {
    const [first] = results;
    const size = this.colours.dim(`(${counted(fixtures.length, 'fixture')})`);
    const example = first && !this.verbose ? [...detailOf(first), ...this.diff(first.hunks)] : [];
    const places = results.map(({ path, place }) =>
      visible(place?.path === path ? shownPlace(place) : shownPath(path)),
    );
    return [
      `${this.label('diverged')} ${visible(reason)} ${size}`,
      ...indented([...example, ...places, ...refusalLines(refusal), ...remediesFor(results)]),
    ];
  }

  /** Results that have all but their paths in common. */
  results(results: readonly [Result, ...Result[]], label: Label, refusal?: string): string[] {
    const [first] = results;
    const names = results.map((result) => `${this.label(label)} ${visible(shownPath(result.path))}`);
    const body = [...linesOf(explanationOf(first)), ...detailOf(first), ...refusalLines(refusal)];
    return [...this.names(names), ...indented([...body, ...this.diff(first.hunks)])];
  }

  names(lines: readonly string[]): string[] {
    return this.shortened(lines, MAX_NAMES);
  }

  private label(label: Label): string {
    return this.colours.bold(this.colours[LABEL_COLOURS[label]](label.padEnd(8)));
  }

  private diff(hunks: readonly LocatedHunk[], limit = MAX_DIFF_LINES): string[] {
    return this.shortened(
      diffLines(this.verbose ? hunks : clipped(hunks.slice(0, limit), this.remedy), this.colours),
      limit,
    );
  }

  private shortened(lines: Iterable<string>, limit: number): string[] {
    return this.verbose ? [...lines] : shortened(lines, limit, this.remedy, this.colours.dim);
  }
}

export function explanationOf({ place, reason }: Result): string {
  return place ? `${shownPlace(place)}: ${reason}` : reason;
}

/** Amend comes first where it works, since it needs no server. */
function remediesFor(results: readonly Result[]): string[] {
  const open = results.filter(({ locked }) => !locked);
  const amendable = open.filter(({ amendsTo }) => amendsTo);
  const command = (words: string[], own: readonly Result[]) =>
    commandLine(['retake', ...words, ...own.map(({ path }) => asArgument(shownPath(path)))]);
  const amend = amendable.some(({ amendsTo }) => amendsTo === 'changed')
    ? `${command(['amend', '--allow-changed'], amendable)} && ${command(['bless'], amendable)}`
    : command(['amend'], amendable);
  const again = command(['record', '--again'], open);
  const lacking = open.filter(({ lacksCall }) => lacksCall);
  return [
    ...(amendable.length > 0
      ? [
          `If that is intended, run: ${amend}`,
          `${amendable.length < open.length ? 'For the others, or to' : 'To'} get new answers too, run: ${again}`,
        ]
      : open.length > 0
        ? [`If that is intended, run: ${again}`]
        : []),
    ...(lacking.length > 0
      ? [`To add the call with no server, run: ${command(['amend', '--add-calls'], lacking)}`]
      : []),
    ...(open.length < results.length ? [LOCKED_HINT] : []),
  ];
}

function hunksByFixture({ members }: Group<LocatedHunk>): Map<string, LocatedHunk[]> {
  const byFixture = new Map<string, LocatedHunk[]>();
  for (const { path, hunk } of members) remember(byFixture, path, () => []).push(hunk);
  return byFixture;
}

function detailOf({ detail = '' }: Result): string[] {
  return indented(linesOf(detail));
}

function refusalLines(refusal: string | undefined): string[] {
  return refusal === undefined ? [] : linesOf(`Not blessed: ${refusal}`);
}

function linesOf(text: string): string[] {
  return text === '' ? [] : visible(text).split('\n');
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
