import { visibleRows, rowsAt, textOf } from '../grid';
import type { Timeline } from '../model';
import { sizeOf } from './viewport';

/** docs/reference/player.md describes this document. */
export function printSummary(timeline: Timeline): string {
  const { name, command, duration, frames } = timeline;
  const fitting = sizeOf(timeline);
  const document = {
    fixture: name,
    command,
    playMs: duration,
    actions: timeline.actions.map(({ at, timeMs, kind, label, detail, line }) => ({
      playMs: at,
      timeMs,
      kind,
      label,
      detail,
      line,
    })),
    keyFrames: timeline.keyFrames.map(({ at, timeMs, frame, label }, index) => ({
      number: index + 1,
      playMs: at,
      timeMs,
      label,
      lines: visibleRows(rowsAt(frames, frame), frames[frame]?.size ?? fitting).map(textOf),
    })),
  };
  return `${JSON.stringify(document, undefined, 2)}\n`;
}
