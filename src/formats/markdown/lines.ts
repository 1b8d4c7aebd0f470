import { splitLines, withoutNewline, type LineKey } from '../../base/lines';
import { escapeRegExp } from '../../base/patterns';
import type { Actual } from '../../model/run';
import { ANY_IN_LINE, ANY_LINES, ANY_TEXT } from '../../model/transcript';
import {
  anyFolder,
  fitLines,
  FOLDER,
  wildcardPattern,
  type FittedText,
  type Pattern,
} from '../transcript/patterns';

const ELLIPSIS = '...';
const ANY = '[..]';

/** `text` keeps its newline, if it has one. With `slashes`, a printed backslash is a slash, as it is to trycmd. */
export function readLine(text: string, slashes: boolean): Pattern {
  if (withoutNewline(text) === ELLIPSIS) return { text, anyLines: true };
  const parts = text.replaceAll('[EXE]', '').replaceAll('[ROOT]', '[CWD]').split(ANY);
  if (!slashes && parts.length === 1 && parts[0] === text) return { text };
  let pattern: RegExp | undefined;
  const matches = (line: string) => (pattern ??= wildcardPattern(parts.map(escapeRegExp))).test(line);
  return { text, matches: (line) => matches(line) || (slashes && matches(line.replaceAll('\\', '/'))) };
}

/** The text with each pattern in place of what it matches. To trycmd, every kind of line end is a newline. */
export function fitText(
  expected: readonly Pattern[],
  text: string,
  { folders }: Actual,
  key: LineKey,
  slashes: boolean,
): FittedText {
  const start = folders?.start ?? '${retake.work}';
  const real = new Map<string, string>();
  const printed = splitLines(text).flatMap((whole) => {
    const asPrinted = folders?.lines.get(withoutNewline(whole));
    const lines = splitLines(
      (asPrinted === undefined ? whole : whole.replaceAll(start, '[CWD]')).replace(/\r\n?/g, '\n'),
    );
    for (const line of asPrinted === undefined ? [] : lines)
      real.set(line, `${asPrinted ?? ''}${line.endsWith('\n') ? '\n' : ''}`);
    return lines;
  });
  const patterns = expected.map((pattern) => ({
    ...pattern,
    followed: `${withoutNewline(pattern.text)}\n`,
    matches: (line: string) =>
      [line, real.get(line) ?? line].some((each) => each === pattern.text || pattern.matches?.(each)),
  }));
  // trycmd's files are run on Windows too, where no path starts with a slash.
  const spellFolder = (_: string, name: string) => (slashes ? ANY_TEXT : anyFolder(name));
  return fitLines(patterns, printed, key, (line) => {
    const placed = real.has(line) ? withWildcards(line.replace(FOLDER, spellFolder)) : line;
    // Written as it is, it would match any lines.
    const safe = withoutNewline(placed) === ELLIPSIS ? ANY + placed : placed;
    return slashes ? safe.replaceAll('\\', '/') : safe;
  });
}

export function isPattern(line: string): boolean {
  return line.includes(ANY) || withoutNewline(line) === ELLIPSIS;
}

export function withWildcards(text: string): string {
  return text.replaceAll(ANY_LINES, `${ELLIPSIS}\n`).replace(ANY_IN_LINE, ANY);
}

/** The format has no escapes. A line that would be read as something else gets a wildcard that takes nothing. */
export function asOutput(line: string, isFirst: boolean, fence: string): string {
  const isSyntax =
    line.startsWith('$ ') || line.trimStart().startsWith(fence) || (isFirst && /^(?:[>?] |>$)/.test(line));
  return isSyntax ? ANY + line : line;
}
