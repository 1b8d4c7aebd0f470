import { exactly, withoutNewline } from '../base/lines';
import { pairLines } from '../base/pair';
import { insidePair, unchangedEnds } from '../base/words';
import type { ShownHunk } from '../compare/locate';
import { hideCredentials } from '../secrets/well-known';

const LONGEST = 500;
const LEAD = 60;

/** Of each very long line, the part where it starts to differ. `remedy` is what shows the rest. */
export function clipped<H extends ShownHunk>(hunks: readonly H[], remedy: string): H[] {
  const isLong = (line: string) => line.length > LONGEST;
  const clip = (lines: readonly string[], partnerOf?: (index: number) => string | undefined) =>
    lines.map((line, index) => (isLong(line) ? clipLine(line, partnerOf?.(index) ?? '', remedy) : line));
  return hunks.map((hunk) => {
    const { before, removed, added, after } = hunk;
    const partners = removed.some(isLong) || added.some(isLong) ? pairLines(removed, added) : [];
    return {
      ...hunk,
      before: clip(before),
      removed: clip(removed, (index) => added[partners[index] ?? -1]),
      added: clip(added, (index) => removed[partners.indexOf(index)]),
      after: clip(after),
    };
  });
}

/** The first `limit` lines, and a word about the rest. */
export function shortened(lines: Iterable<string>, limit: number, remedy: string, paint = exactly): string[] {
  const shown: string[] = [];
  for (const line of lines) {
    if (shown.length === limit) return [...shown, paint(`… and more, which ${remedy} shows`)];
    shown.push(line);
  }
  return shown;
}

function clipLine(line: string, other: string, remedy: string): string {
  // Hidden first, since a part of a credential is no longer known for one.
  const [text, partner] = [hideCredentials(withoutNewline(line)), hideCredentials(other)];
  const whole = (offset: number) => offset - Number(insidePair(text, offset));
  const start = whole(Math.max(0, unchangedEnds(text, partner).start - LEAD));
  const end = whole(start + LONGEST);
  const rest = end < text.length ? `… (${remedy} shows the rest)` : '';
  return `${start > 0 ? '…' : ''}${text.slice(start, end)}${rest}${line.endsWith('\n') ? '\n' : ''}`;
}
