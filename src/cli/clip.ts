import type { LocatedHunk } from '../compare/locate';
import { withoutNewline } from '../session/channels';
import { hideCredentials } from '../session/credentials';

const LONGEST = 500;
const LEAD = 60;

/** Of each very long line, the part where it starts to differ. `remedy` is what shows the rest. */
export function clipped(hunks: readonly LocatedHunk[], remedy: string): LocatedHunk[] {
  const clip = (lines: readonly string[], others: readonly string[] = []) =>
    lines.map((line, index) => (line.length > LONGEST ? clipLine(line, others[index] ?? '', remedy) : line));
  return hunks.map((hunk) => ({
    ...hunk,
    before: clip(hunk.before),
    removed: clip(hunk.removed, hunk.added),
    added: clip(hunk.added, hunk.removed),
    after: clip(hunk.after),
  }));
}

function clipLine(line: string, other: string, remedy: string): string {
  // Hidden first, since a part of a credential is no longer known for one.
  const [text, partner] = [hideCredentials(withoutNewline(line)), hideCredentials(other)];
  let same = 0;
  while (same < text.length && text[same] === partner[same]) same++;
  const whole = (offset: number) => offset - Number((text.codePointAt(offset - 1) ?? 0) > 0xffff);
  const start = whole(Math.max(0, same - LEAD));
  const end = whole(start + LONGEST);
  const rest = end < text.length ? `… (${remedy} shows the rest)` : '';
  return `${start > 0 ? '…' : ''}${text.slice(start, end)}${rest}${line.endsWith('\n') ? '\n' : ''}`;
}
