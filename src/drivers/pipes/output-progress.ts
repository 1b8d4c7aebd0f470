import { splitLines } from '../../base/lines';
import { compareTexts } from '../../compare/judge';
import type { Rules } from '../../compare/rules';
import { runWith } from '../../model/run';

/** `pending`: so far the output is as recorded, but not all there. `unknown`: it differs, or none was recorded. */
export type Progress = 'appeared' | 'pending' | 'unknown';

/** How far a running program has come with the text that was recorded on each of its streams. */
export function outputProgress(
  streams: readonly { awaited: string; seen: string }[],
  rules: Rules,
): Progress {
  const states = streams
    .filter(({ awaited }) => awaited !== '')
    .map(({ awaited, seen }) => streamProgress(awaited, seen, rules));
  if (states.length === 0 || states.includes('unknown')) return 'unknown';
  return states.includes('pending') ? 'pending' : 'appeared';
}

function streamProgress(awaited: string, seen: string, rules: Rules): Progress {
  const [wanted, got] = [splitLines(awaited), splitLines(seen)];
  const whole = (lines: string[]) => lines.filter((line) => line.endsWith('\n')).length;
  const count = Math.min(whole(wanted), whole(got));
  if (!isSameText(wanted.slice(0, count).join(''), got.slice(0, count).join(''), rules)) return 'unknown';
  const [missing, rest] = [wanted.slice(count).join(''), got.slice(count).join('')];
  if (rest.startsWith(missing) || isSameText(missing, rest, rules)) return 'appeared';
  return missing.startsWith(rest) ? 'pending' : 'unknown';
}

/** Under masks, or a line with a time in it would bring the signal early in every replay. */
function isSameText(first: string, second: string, rules: Rules): boolean {
  const printing = (stdout: string) => runWith({ stdout });
  return first === second || compareTexts([printing(first)], [printing(second)], rules).length === 0;
}
