import { isDeepStrictEqual } from 'node:util';
import { splitLines } from '../base/lines';
import { storedText, type OneStep } from '../model/fixture';
import { formatOf } from '../model/schema';
import { finalScreen, screensOf } from '../model/terminal';
import {
  mayContinue,
  printContinuation,
  readContinuation,
  storeScreen,
  withoutLastLines,
} from '../model/terminal-screens';
import { lineKey } from './masks';
import type { Rules } from './rules';

/** Whole screens, each divided as the fixture's screen of that number is, so that the two can be compared as text. */
export function screensLike(fixture: OneStep, screens: readonly string[], rules: Rules): string[] {
  const events = screensOf(fixture);
  let before = '';
  return screens.map((screen, index) => {
    const stored = mayContinue(fixture)
      ? screenLike(storedText(events[index]), before, screen, rules)
      : screen;
    if (!events[index]?.data.alternate) before = screen;
    return stored;
  });
}

/** The lines that `recorded` takes from the screen before are left out only if `screen` still has them all. */
export function screenLike(recorded: string, before: string, screen: string, rules: Rules): string {
  const dropped = readContinuation(recorded)?.dropped;
  if (dropped === undefined && !readContinuation(screen)) return screen;
  if (dropped !== undefined) {
    const rest = linesAfter(withoutLastLines(before, dropped), screen, rules);
    if (rest !== undefined) return printContinuation({ dropped, rest });
  }
  return storeScreen(before, screen).text;
}

/** Undefined unless `screen` starts with `kept`. A clock among those lines may have stood still when it was recorded. */
function linesAfter(kept: string, screen: string, { masks }: Rules): string | undefined {
  if (screen.startsWith(kept)) return screen.slice(kept.length);
  // A numbered value that stood still has to do so again.
  const key = lineKey(
    masks.filter(({ numbered }) => !numbered),
    false,
  );
  const [old, now] = [splitLines(kept), splitLines(screen)];
  const holds =
    old.length <= now.length &&
    old.every((line, index) => line === now[index] || key(line) === key(now[index] ?? ''));
  return holds ? now.slice(old.length).join('') : undefined;
}

/** Whether a new run left its terminal as `old` says, and erased the same. Before format 2, only erased text is news. */
export function endsAlike(old: OneStep, newRun: OneStep, { masks }: Rules): boolean {
  const key = lineKey(masks, false);
  const endOf = (fixture: OneStep) => {
    const { leaves = [], erased = [] } = finalScreen(fixture)?.data ?? {};
    return [formatOf(old.metadata) >= 2 ? leaves.toSorted() : [], erased.map(key).sort()];
  };
  return isDeepStrictEqual(endOf(old), endOf(newRun));
}
