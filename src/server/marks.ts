import { counted, excerpt, NO_NEWLINE, visible } from '../base/display';
import { withoutNewline } from '../base/lines';
import { pairLines } from '../base/pair';
import type { Range } from '../base/source';
import { findWordGaps } from '../base/words';
import type { LocatedHunk } from '../compare/locate';
import { describePictureChange } from '../model/hunks';
import type { Mark } from './protocol';

const MAX_SHOWN = 200;

/** How a fixture holds a line of text. */
interface Spelling {
  /** A part of a line. */
  of(text: string): string;
  /** What stands on each side of a line. */
  quote: string;
  /** What to show for lines that were printed. */
  lines(lines: readonly string[]): string;
}

const QUOTED: Spelling = {
  of: (text) => JSON.stringify(text).slice(1, -1),
  quote: '"',
  lines: ([first = '', ...more]) =>
    excerpt(JSON.stringify(first.slice(0, MAX_SHOWN * 2)), MAX_SHOWN) +
    (more.length > 0 ? ` and ${counted(more.length, 'more line')}` : ''),
};

const PLAIN: Spelling = {
  of: withoutNewline,
  quote: '',
  lines(lines) {
    const text = lines.slice(0, MAX_SHOWN + 2).join('');
    if (withoutNewline(text).length > MAX_SHOWN) return excerpt(`${text}…`, MAX_SHOWN);
    const shown = visible(withoutNewline(text) || text).replaceAll('\n', '⏎');
    return text.endsWith('\n') ? shown : `${shown} ${NO_NEWLINE}`;
  },
};

/** How a hunk looks when drawn over the fixture's own text. */
export function marksOf({
  channel,
  removed,
  added,
  range,
  lineRanges,
  isPlain,
  pictures,
}: LocatedHunk): Mark[] {
  const atEnd = (printed: string) => ({ range: { start: range.end, end: range.end }, printed });
  if (pictures) return [atEnd(` ${describePictureChange(pictures)}`)];
  // A transcript's other texts are in files of their own, and their hunks stand at a command.
  if (isPlain && channel !== 'stdout') return [atEnd(` ${excerpt(channel)} changed`)];
  const spelling = isPlain ? PLAIN : QUOTED;
  const partners = pairLines(removed, added);
  const marks = lineRanges.flatMap((lineRange, line): Mark[] => {
    const replacement = added[partners[line] ?? -1];
    if (replacement === undefined) return [{ range: lineRange, printed: '' }];
    return (
      wordMarks(removed[line] ?? '', replacement, lineRange, spelling) ?? [
        { range: lineRange, printed: spelling.lines([replacement]) },
      ]
    );
  });
  const paired = new Set(partners);
  const inserted = added.filter((_, line) => !paired.has(line));
  return inserted.length > 0 ? [...marks, atEnd(` + ${spelling.lines(inserted)}`)] : marks;
}

/** Each changed word in its place, if the range holds just this line in the usual spelling. */
function wordMarks(
  line: string,
  replacement: string,
  { start, end }: Range,
  spelling: Spelling,
): Mark[] | undefined {
  const quote = spelling.quote.length;
  if (end.character - start.character !== spelling.of(line).length + 2 * quote) return undefined;
  // A newline that is not spelt has no place to be marked in.
  if (spelling.of('\n') === '' && line.endsWith('\n') !== replacement.endsWith('\n')) return undefined;
  const at = (offset: number) => ({
    line: start.line,
    character: start.character + quote + spelling.of(line.slice(0, offset)).length,
  });
  return findWordGaps(line, replacement).map(({ from, removed, to, added }) => ({
    range: { start: at(from), end: at(from + removed) },
    printed:
      visible(spelling.of(replacement.slice(to, to + Math.min(added, MAX_SHOWN)))) +
      (added > MAX_SHOWN ? '…' : ''),
  }));
}
