import { counted } from '../../base/display';
import { splitLines } from '../../base/lines';
import type { Card } from './markup';
import type { Run } from './runs';

const MOST_LINES = 40;
const LINES_BEFORE = 3;
const MOST_CHARACTERS = 4000;
/** An editor cuts a hover of over 100,000 characters, and a run may take 150 of markup. */
const MOST_RUNS = 400;

/** As much of a text as a hover can hold. A long one is shown from just above the part at index `focus`. */
export function textCard(title: string, parts: readonly Run[][], focus = 0): Card {
  const runs: Run[] = [];
  const last = parts.findLast((part) => part.length > 0)?.at(-1);
  if (!last) return { title: `${title}, empty` };
  const total = lineEnds(parts) + (last.text.endsWith('\n') ? 0 : 1);
  const first = total > MOST_LINES ? Math.max(0, focus - LINES_BEFORE) : 0;
  const skipped = lineEnds(parts.slice(0, first));

  let [lines, room, isCut] = [0, MOST_CHARACTERS, false];
  for (const { text, ...style } of runsFrom(parts, first)) {
    isCut = lines === MOST_LINES || room <= 0 || runs.length === MOST_RUNS;
    if (isCut) break;
    const fitting = Array.from(text.slice(0, room * 2)).slice(0, room);
    const shown = splitLines(fitting.join(''))
      .slice(0, MOST_LINES - lines)
      .join('');
    runs.push({ ...style, text: shown });
    lines += newlinesIn(shown);
    room -= shown.length;
    isCut = shown.length < text.length;
    if (isCut) break;
  }
  const lastShown = skipped + lines + (runs.at(-1)?.text.endsWith('\n') ? 0 : 1);
  const note = `Shortened to lines ${skipped + 1} to ${lastShown}. Open Run Text shows all output.`;
  return { title: `${title}, ${counted(total, 'line')}`, runs, note: isCut || first > 0 ? note : undefined };
}

function* runsFrom(parts: readonly Run[][], first: number): Generator<Run> {
  for (const part of parts.slice(first)) yield* part;
}

function lineEnds(parts: readonly Run[][]): number {
  let count = 0;
  for (const part of parts) for (const run of part) count += newlinesIn(run.text);
  return count;
}

function newlinesIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) count++;
  return count;
}
