import { widthOf } from '../../base/cells';
import { advance, textOf, wrap } from '../grid';
import type { Frame, Row, Size, Timeline } from '../model';

const [FEWEST_COLS, MOST_COLS] = [80, 120];
const [FEWEST_ROWS, MOST_ROWS] = [10, 36];

/** The largest terminal that a session had. One on pipes had none, and gets one that suits its text. */
export function sizeOf({ frames }: Timeline): Size {
  const sizes = frames.flatMap(({ size }) => size ?? []);
  const largest = (extent: keyof Size) => sizes.reduce((most, size) => Math.max(most, size[extent]), 0);
  if (sizes.length > 0) return { cols: largest('cols'), rows: largest('rows') };
  const rows: Row[] = [];
  for (const frame of frames) advance(rows, frame);
  const widest = rows.reduce((most, row) => Math.max(most, widthOf(textOf(row))), FEWEST_COLS);
  const cols = Math.min(MOST_COLS, widest);
  const count = rows.slice(0, MOST_ROWS).flatMap((row) => wrap(row, cols)).length;
  return { cols, rows: Math.min(MOST_ROWS, Math.max(FEWEST_ROWS, count)) };
}

/** The frames as a terminal of a fixed size has them: those of a session on pipes get wrapped, and a cursor. */
export function onTerminal(timeline: Timeline): (Frame & { size: Size })[] {
  const fitting = sizeOf(timeline);
  let unfinished = 0;
  return timeline.frames.map((frame) => {
    if (frame.size) return { ...frame, size: frame.size };
    const wrapped = frame.rows.map((row) => wrap(row, fitting.cols));
    const rows = wrapped.flat();
    // Each frame starts by replacing the unfinished line of the one before.
    const keep = unfinished;
    unfinished += rows.length - (wrapped.at(-1)?.length ?? 0);
    const column = Math.min(widthOf(textOf(rows.at(-1) ?? [])), fitting.cols - 1);
    return { at: frame.at, keep, rows, size: fitting, cursor: [keep + rows.length - 1, column] };
  });
}
