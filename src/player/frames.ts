import type { EventData } from '../session/schema';
import { wrap } from './grid';
import type { Frame, Row, Size, Span } from './model';
import { Paper } from './paper';
import type { Printed } from './printed';
import type { Step } from './steps';

/** A session on pipes as a terminal would have shown it: the command, then input and both streams as they came. */
export function pipeFrames(command: string, steps: readonly Step[], printed: Printed): Frame[] {
  const paper = new Paper();
  paper.write({ text: `$ ${command}\n`, source: 'command' });
  const frames: Frame[] = [{ at: 0, ...paper.take() }];
  for (const step of steps) {
    const spans = printed.get(step) ?? [];
    for (const span of spans) paper.write(span);
    if (spans.length > 0) frames.push({ at: step.at, ...paper.take() });
  }
  return frames;
}

export function terminalFrames(start: Size, steps: readonly Step[], printed: Printed): Frame[] {
  const frames: Frame[] = [{ at: 0, keep: 0, rows: [], size: start }];
  let size = start;
  let shown: string[] = [];
  for (const step of steps) {
    const { event, at } = step;
    // The new size shows with the next screen, which is the first that was drawn for it.
    if (event.kind === 'resize') size = { cols: event.data.cols, rows: event.data.rows };
    if (event.kind !== 'screen') continue;
    const { rows, cursor } = screenOf(printed.get(step) ?? [], event.data, size);
    const keys = rows.map((row) => JSON.stringify(row));
    const differing = keys.findIndex((key, index) => key !== shown[index]);
    const keep = differing === -1 ? keys.length : differing;
    frames.push({ at, keep, rows: rows.slice(keep), size, cursor });
    shown = keys;
  }
  return frames;
}

function screenOf(
  spans: readonly Span[],
  data: EventData<'screen'>,
  size: Size,
): Pick<Frame, 'rows' | 'cursor'> {
  const paper = new Paper();
  for (const span of spans) paper.write(span);
  const lines = paper.take().rows;
  if (lines.at(-1)?.length === 0) lines.pop();
  const rows: Row[] = lines.flatMap((line) => wrap(line, size.cols));
  const [row, column] = data.cursor ?? [];
  if (row === undefined || column === undefined || row >= rows.length + size.rows) return { rows };
  while (rows.length <= row) rows.push([]);
  return { rows, cursor: [row, Math.min(column, size.cols - 1)] };
}
