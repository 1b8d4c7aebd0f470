import type { LineKey } from '../../base/lines';
import { pairLines } from '../../base/pair';
import { ANY_TEXT } from '../../model/transcript';

/** An expected line. */
export interface Pattern {
  /** What it says, with its newline. Of a pattern, that is the pattern as it is written. */
  text: string;
  /** If `text` has no newline, what it says once another line follows. */
  followed?: string;
  /** Whether it takes a printed line that is not its own text. */
  matches?(line: string): boolean;
  /** It takes any number of lines. */
  anyLines?: boolean;
}

export interface FittedText {
  text: string;
  fits: boolean;
  /** Unless it fits: the lines that were taken by a wildcard which takes any. */
  unchecked?: string;
}

/** Only a pattern that says nothing of its line takes this one. */
const ANY_LINE = 'q ?7\n';

/** Beyond so many pairs of lines, what differs is compared from the top down. */
const MAX_PAIRS = 1_000_000;

/** A folder of the run, as output names it: a placeholder, and any steps up from there. */
export const FOLDER = /(\$\{retake\.\w+\})((?:\/\.\.(?![^/\s]))*)/g;

/** Whole lines that hold these regular expressions in turn, with any characters between them. It never backtracks far. */
export function wildcardPattern([first = '', ...rest]: readonly string[]): RegExp {
  const last = rest.pop();
  const middle = rest.map((part, index) => `(?=(.*?${part}))(?:\\${index + 1})`).join('');
  return new RegExp(last === undefined ? `^${first}$` : `^${first}${middle}.*${last}$`, 's');
}

/** For a folder that is another in each run, or on each machine. A name such as `root_json` is no plain absolute path. */
export function anyFolder(placeholder: string): string {
  return placeholder.includes('_') ? ANY_TEXT : `/${ANY_TEXT}`;
}

/**
 * The printed lines, with the text of each pattern in place of what it matches. `rewrite` gets the others. A line
 * that is equal under `key` stays as it was printed.
 */
export function fitLines(
  expected: readonly Pattern[],
  printed: readonly string[],
  key: LineKey,
  rewrite: (line: string) => string,
): FittedText {
  const [expectedKeys, printedKeys] = [expected.map(({ text }) => key(text)), printed.map(key)];
  const isEqual = (row: number, column: number) => expectedKeys[row] === printedKeys[column];
  const takes: Takes = (row, column) =>
    isEqual(row, column) || (expected[row]?.matches?.(printed[column] ?? '') ?? false);
  const whole = matchWhole(expected, printed.length, takes);
  const pairs = whole ?? matchMost(expected, printed.length, takes);

  const [parts, unchecked]: [string[], string[]] = [[], []];
  let [row, column] = [0, 0];
  for (const [nextRow, nextColumn] of [...pairs, [expected.length, printed.length] as Pair]) {
    const [between, lines] = [expected.slice(row, nextRow), printed.slice(column, nextColumn)];
    parts.push(unmatchedText(between, lines, rewrite));
    const { text, followed = text } = expected[nextRow] ?? {};
    if (!whole && between.some(({ anyLines }) => anyLines)) unchecked.push(lines.join(''));
    if (!whole && expected[nextRow]?.matches?.(ANY_LINE)) unchecked.push(printed[nextColumn] ?? '');
    const said = nextColumn < printed.length - 1 ? followed : text;
    parts.push((isEqual(nextRow, nextColumn) ? printed[nextColumn] : said) ?? '');
    [row, column] = [nextRow + 1, nextColumn + 1];
  }
  return { text: parts.join(''), fits: whole !== undefined, unchecked: unchecked.join('') || undefined };
}

/**
 * What takes the place of expected lines that matched nothing. Next to a wildcard for lines, each has become the line
 * in its place, or between two of them the line that is most like it. The wildcards take the rest.
 */
function unmatchedText(
  expected: readonly Pattern[],
  printed: readonly string[],
  rewrite: (line: string) => string,
): string {
  const [first, last] = [
    expected.findIndex(({ anyLines }) => anyLines),
    expected.findLastIndex(({ anyLines }) => anyLines),
  ];
  if (first === -1) return printed.map(rewrite).join('');
  const end = Math.max(first, printed.length - (expected.length - 1 - last));
  const [open, taken] = [expected.slice(first, last + 1), printed.slice(first, end)];
  const partners = pairLines(
    open.flatMap(({ anyLines, text }) => (anyLines ? [] : text)),
    taken,
  );
  const inner = open.map(({ anyLines, text }) => {
    const line = anyLines ? undefined : taken[partners.shift() ?? -1];
    return anyLines ? text : line === undefined ? '' : rewrite(line);
  });
  return [...printed.slice(0, first).map(rewrite), ...inner, ...printed.slice(end).map(rewrite)].join('');
}

type Pair = [row: number, column: number];
type Takes = (row: number, column: number) => boolean;

/** The printed line of each expected one, if all match. Between two wildcards the earliest place is the best. */
function matchWhole(expected: readonly Pattern[], count: number, takes: Takes): Pair[] | undefined {
  const runs: number[][] = [[]];
  for (const [row, { anyLines }] of expected.entries()) {
    if (anyLines) runs.push([]);
    else runs.at(-1)?.push(row);
  }
  const pairs: Pair[] = [];
  let column = 0;
  for (const [index, rows] of runs.entries()) {
    const latest = count - rows.length;
    if (index === runs.length - 1 && index > 0) column = Math.max(column, latest);
    const fitsAt = (start: number) => rows.every((row, at) => takes(row, start + at));
    while (index > 0 && column < latest && !fitsAt(column)) column++;
    if (column > latest || !fitsAt(column)) return undefined;
    for (const row of rows) pairs.push([row, column++]);
  }
  return column === count ? pairs : undefined;
}

/** As many pairs as can be, in order. */
function matchMost(expected: readonly Pattern[], count: number, takes: Takes): Pair[] {
  const fits: Takes = (row, column) => !expected[row]?.anyLines && takes(row, column);
  let [start, rows, columns] = [0, expected.length, count];
  const [head, tail]: [Pair[], Pair[]] = [[], []];
  while (start < rows && start < columns && fits(start, start)) head.push([start, start++]);
  while (start < rows && start < columns && fits(rows - 1, columns - 1)) tail.push([--rows, --columns]);
  const [height, width] = [rows - start, columns - start];
  const inner: Takes = (row, column) => fits(start + row, start + column);
  const middle =
    height * width > MAX_PAIRS ? pairNearby(height, width, inner) : pairBest(height, width, inner);
  return [...head, ...middle.map(([row, column]): Pair => [start + row, start + column]), ...tail.reverse()];
}

function pairBest(height: number, width: number, fits: Takes): Pair[] {
  const best = new Uint32Array((height + 1) * (width + 1));
  const at = (row: number, column: number) => best[row * (width + 1) + column] ?? 0;
  for (let row = height - 1; row >= 0; row--)
    for (let column = width - 1; column >= 0; column--)
      best[row * (width + 1) + column] = fits(row, column)
        ? at(row + 1, column + 1) + 1
        : Math.max(at(row + 1, column), at(row, column + 1));
  const pairs: Pair[] = [];
  for (let row = 0, column = 0; row < height && column < width;) {
    if (fits(row, column)) pairs.push([row++, column++]);
    else if (at(row + 1, column) >= at(row, column + 1)) row++;
    else column++;
  }
  return pairs;
}

const NEARBY = 50;

/** After each difference it goes on from the nearest pair. */
function pairNearby(height: number, width: number, fits: Takes): Pair[] {
  const pairs: Pair[] = [];
  const nearest = (row: number, column: number): Pair | undefined => {
    for (let distance = 0; distance <= NEARBY; distance++)
      for (let down = 0; down <= distance; down++) {
        const pair: Pair = [row + down, column + distance - down];
        if (pair[0] < height && pair[1] < width && fits(...pair)) return pair;
      }
    return undefined;
  };
  for (let row = 0, column = 0; row < height && column < width;) {
    const pair = nearest(row, column);
    if (pair) pairs.push(pair);
    [row, column] = pair ? [pair[0] + 1, pair[1] + 1] : [row + NEARBY / 2, column + NEARBY / 2];
  }
  return pairs;
}
