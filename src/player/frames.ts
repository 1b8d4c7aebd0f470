import type { EventData } from '../session/schema';
import { wrap } from './grid';
import type { Frame, Size, Span } from './model';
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
  const [line = Infinity, column = 0] = data.cursor ?? [];
  if (line >= lines.length + size.rows) return { rows: lines.flatMap((each) => wrap(each, size.cols)) };
  // A screen is stored without its last blank lines, and with a wrapped line whole.
  while (lines.length <= line) lines.push([]);
  const wrapped = lines.map((each) => wrap(each, size.cols));
  const within = Math.min(Math.floor(column / size.cols), (wrapped[line]?.length ?? 1) - 1);
  const row = wrapped.slice(0, line).flat().length + within;
  return { rows: wrapped.flat(), cursor: [row, Math.min(column - within * size.cols, size.cols - 1)] };
}
