import { cellsOf, widthOf } from '../base/cells';
import type { Frame, Row, Size } from './model';

export function textOf(row: readonly { text: string }[]): string {
  return row.map(({ text }) => text).join('');
}

/** Breaks a row where a terminal of `cols` columns would. */
export function wrap(row: Row, cols: number): Row[] {
  if (widthOf(textOf(row)) <= cols) return [row];
  const rows: Row[] = [];
  let current: Row = [];
  let used = 0;
  for (const span of row) {
    let text = '';
    for (const cell of cellsOf(span.text)) {
      if (used + cell.width > cols) {
        rows.push(text ? [...current, { ...span, text }] : current);
        [current, text, used] = [[], '', 0];
      }
      text += cell.text;
      used += cell.width;
    }
    current.push({ ...span, text });
  }
  return [...rows, current];
}

/** Turns the rows of the frame before into those of `frame`, in place. */
export function advance(rows: Row[], frame: Frame): void {
  rows.length = frame.keep;
  for (const row of frame.rows) rows.push(row);
}

export function rowsAt(frames: readonly Frame[], index: number): Row[] {
  const rows: Row[] = [];
  for (const frame of frames.slice(0, index + 1)) advance(rows, frame);
  return rows;
}

/** What a terminal of `size` has in sight. */
export function visibleRows(rows: readonly Row[], size: Size): Row[] {
  return rows
    .slice(-size.rows)
    .flatMap((row) => wrap(row, size.cols))
    .slice(-size.rows);
}

/** The columns and rows that any of the frames uses, with its cursor. The rows count the scrollback too. */
export function extentOf(frames: readonly Frame[]): Size {
  const extent = { cols: 0, rows: 0 };
  for (const { keep, rows, cursor } of frames) {
    extent.rows = Math.max(extent.rows, keep + rows.length);
    extent.cols = rows.reduce(
      (most, row) => Math.max(most, widthOf(textOf(row))),
      Math.max(extent.cols, (cursor?.[1] ?? 0) + 1),
    );
  }
  return extent;
}
