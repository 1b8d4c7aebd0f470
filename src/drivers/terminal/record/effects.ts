import { stripVTControlCharacters } from 'node:util';
import type { Screen } from '../render';

export interface View {
  screen: Screen;
  /** The cursor's line, up to the cursor. */
  line: string;
}

/** What a key did to the screen. */
export type Effect = 'none' | 'echo' | 'more';

/** A program may draw a few keys at once. */
const MOST_ECHOED = 4;
/** A form may clear an error or a hint at the first key. */
const MOST_FORM_LINES = 3;

export function effectOf(before: View, after: View): Effect {
  const [old, now] = [before.screen, after.screen];
  if (old.cursor[0] !== now.cursor[0] || old.alternate !== now.alternate) return 'more';
  if (before.line !== after.line) return isSmallEdit(before.line, after.line) ? 'echo' : 'more';
  const [change, ...others] = changedLines(old, now);
  if (!change) return old.text === now.text ? 'none' : 'more';
  // A program that draws its own cursor leaves the terminal's elsewhere, and may pad the line to the side of a box.
  const [from = '', to = ''] = change.map((line) => line.replaceAll(' ', ''));
  return others.length === 0 && isSmallEdit(from, to) ? 'echo' : 'more';
}

/** Whether a key moved about in a full-screen program, as none does in a password field. */
export function wasCommand(before: Screen, after: Screen): boolean {
  if (!before.alternate) return false;
  return (
    !after.alternate ||
    before.cursor[0] !== after.cursor[0] ||
    changedLines(before, after).length > MOST_FORM_LINES
  );
}

export function plainLines({ text }: Screen): string[] {
  return stripVTControlCharacters(text).split('\n');
}

function changedLines(before: Screen, after: Screen): [string, string][] {
  const [old, now] = [plainLines(before), plainLines(after)];
  return (old.length > now.length ? old : now)
    .map((_, row): [string, string] => [old[row] ?? '', now[row] ?? ''])
    .filter(([from, to]) => from !== to);
}

/** A few characters put in or taken out, at one place. */
function isSmallEdit(first: string, second: string): boolean {
  const [short, long] = first.length < second.length ? [first, second] : [second, first];
  let same = 0;
  while (same < short.length && short[same] === long[same]) same++;
  return long.length - short.length <= MOST_ECHOED && long.endsWith(short.slice(same));
}
