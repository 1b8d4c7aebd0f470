import { excerpt } from '../base/display';
import { MOST_KEY_FRAMES } from '../model/artifacts';
import { advance, textOf } from './grid';
import type { Frame, KeyFrame, Row } from './model';
import type { TimedEvent } from './timed-events';

/** The frames in which the screen changed most, and the last that shows anything, in order. */
export function keyFramesOf(frames: readonly Frame[], steps: readonly TimedEvent[]): KeyFrame[] {
  const times = new Map(steps.map(({ at, timeMs }) => [at, timeMs]));
  const rows: Row[] = [];
  const candidates = frames.flatMap((frame, index) => {
    const before = rows.slice(frame.keep);
    advance(rows, frame);
    const [added, removed] = [rowsOnlyIn(frame.rows, before), rowsOnlyIn(before, frame.rows)];
    const change = Math.max(added.join('').length, removed.join('').length);
    if (change === 0 || !rows.some((row) => textOf(row).trim())) return [];
    const label = excerpt(added[0] ?? `removes ${removed[0] ?? ''}`, 60);
    return { change, keyFrame: { at: frame.at, timeMs: times.get(frame.at) ?? 0, frame: index, label } };
  });
  const last = candidates.splice(-1);
  const largest = candidates.sort((a, b) => b.change - a.change).slice(0, MOST_KEY_FRAMES - 1);
  return [...largest, ...last].map(({ keyFrame }) => keyFrame).sort((a, b) => a.at - b.at);
}

/** A row that only moved is no change, and one that only took another colour is. */
function rowsOnlyIn(rows: readonly Row[], others: readonly Row[]): string[] {
  const known = new Set(others.map((row) => JSON.stringify(row)));
  return rows
    .filter((row) => known.size === 0 || !known.has(JSON.stringify(row)))
    .map((row) => textOf(row).trim())
    .filter(Boolean);
}
