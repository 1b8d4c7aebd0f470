import { counted, excerpt, visible } from '../base/display';
import { pairLines } from '../base/pair';
import type { Range } from '../base/source';
import { findWordGaps } from '../base/words';
import type { LocatedHunk } from '../compare/locate';
import type { Mark } from './protocol';

const MAX_SHOWN = 200;

/** How a hunk looks when drawn over the fixture's own strings. */
export function marksOf({ removed, added, range, lineRanges }: LocatedHunk): Mark[] {
  const partners = pairLines(removed, added);
  const marks = lineRanges.flatMap((lineRange, line): Mark[] => {
    const replacement = added[partners[line] ?? -1];
    if (replacement === undefined) return [{ range: lineRange, printed: '' }];
    return (
      wordMarks(removed[line] ?? '', replacement, lineRange) ?? [
        { range: lineRange, printed: quoted(replacement) },
      ]
    );
  });
  const paired = new Set(partners);
  const [inserted, ...more] = added.filter((_, line) => !paired.has(line));
  if (inserted === undefined) return marks;
  const rest = more.length > 0 ? ` and ${counted(more.length, 'more line')}` : '';
  return [
    ...marks,
    { range: { start: range.end, end: range.end }, printed: ` + ${quoted(inserted)}${rest}` },
  ];
}

/** Each changed word in its place, if the string holds just this line in the usual spelling. */
function wordMarks(line: string, replacement: string, { start, end }: Range): Mark[] | undefined {
  if (end.character - start.character !== JSON.stringify(line).length) return undefined;
  const at = (offset: number) => ({
    line: start.line,
    character: start.character + JSON.stringify(line.slice(0, offset)).length - 1,
  });
  return findWordGaps(line, replacement).map(({ from, removed, to, added }) => ({
    range: { start: at(from), end: at(from + removed) },
    printed:
      visible(JSON.stringify(replacement.slice(to, to + Math.min(added, MAX_SHOWN))).slice(1, -1)) +
      (added > MAX_SHOWN ? '…' : ''),
  }));
}

/** As the fixture would spell it. */
function quoted(line: string): string {
  return excerpt(JSON.stringify(line.slice(0, MAX_SHOWN * 2)), MAX_SHOWN);
}
