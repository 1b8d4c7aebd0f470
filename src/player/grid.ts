import type { Frame, Row, Size } from './model';

/** A character with its combining marks, and the columns that it takes. */
export interface Cell {
  text: string;
  width: number;
}

const ASCII = /^[ -~]*$/;
const CHARACTER = /[^][\p{Mn}\p{Me}\u200d]{0,30}/gu;
const WIDE =
  /^(?![\u{1f1e6}-\u{1f1ff}])[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]/u;

export function cellsOf(text: string): Cell[] {
  return (text.match(CHARACTER) ?? []).map((each) => ({ text: each, width: WIDE.test(each) ? 2 : 1 }));
}

export function widthOf(text: string): number {
  return ASCII.test(text) ? text.length : cellsOf(text).reduce((sum, { width }) => sum + width, 0);
}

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
export function inSight(rows: readonly Row[], size: Size): Row[] {
  return rows
    .slice(-size.rows)
    .flatMap((row) => wrap(row, size.cols))
    .slice(-size.rows);
}
