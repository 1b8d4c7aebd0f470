import type { Fixture } from './fixture';
import { formatOf } from './schema';

/*
 * From format 2, a screen may continue the last one before it that is not an alternate screen. Its first line is then
 * "${screen.before}", with a "↑" for each line that is taken off the end of that screen. Counting from the end keeps
 * later screens true when a line is added to an earlier one. The count is text, so a bless can change it, and it has
 * no digits, so a mask for numbers cannot hide that it changed.
 */

const MARK = '${screen.before}';
const FIRST_LINE = /^\$\{screen\.before\}(↑*)\n/;
/** A screen that has fewer lines in common with the one before is easier to read whole. */
const FEWEST_SHARED = 10;

export interface Continuation {
  /** How many lines are taken off the end of the screen before. */
  dropped: number;
  /** The lines that follow what is left of it. */
  rest: string;
}

export function mayContinue({ metadata }: Pick<Fixture, 'metadata'>): boolean {
  return formatOf(metadata) >= 2;
}

/** None for a screen that is stored whole. */
export function readContinuation(stored: string): Continuation | undefined {
  const [first, arrows = ''] = FIRST_LINE.exec(stored) ?? [];
  return first === undefined ? undefined : { dropped: arrows.length, rest: stored.slice(first.length) };
}

export function printContinuation({ dropped, rest }: Continuation): string {
  return `${MARK}${'↑'.repeat(dropped)}\n${rest}`;
}

/** How `screen` is stored after `before`, and how many of its lines that leaves out: at most `mostShared`. */
export function storeScreen(
  before: string,
  screen: string,
  mostShared = Infinity,
): { text: string; shared: number } {
  const [old = [], now = []] = [before, screen].map((text) => text.split('\n'));
  const most = Math.min(old.length - 1, now.length - 1, mostShared);
  let shared = 0;
  while (shared < most && old[shared] === now[shared]) shared++;
  // A screen that itself starts with the mark would be misread.
  if (shared < FEWEST_SHARED && !readContinuation(screen)) return { text: screen, shared: 0 };
  return {
    text: printContinuation({ dropped: old.length - 1 - shared, rest: now.slice(shared).join('\n') }),
    shared,
  };
}

export function withoutLastLines(text: string, count: number): string {
  let end = text.length;
  for (let left = count; left > 0 && end > 0; left--) end = end < 2 ? 0 : text.lastIndexOf('\n', end - 2) + 1;
  return text.slice(0, end);
}

/** Stored screens without their marks, for a search that need see each line only once. */
export function ownLines(fixture: Fixture, stored: readonly string[]): string[] {
  return stored.map((text) => (mayContinue(fixture) ? (readContinuation(text)?.rest ?? text) : text));
}
