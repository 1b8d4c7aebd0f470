import type { Actual } from '../compare/actual';
import { wrap } from './grid';
import type { Secrets } from './hiding';
import type { Frame, Size, Span } from './model';
import { Paper } from './paper';
import type { Printed } from './printed';
import { spansOf } from './spans';
import type { Step } from './steps';

interface Drawn {
  spans: readonly Span[];
  /** A line of the text, and a column in it. */
  cursor?: number[];
}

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

/** The screens among what was printed. */
export function recordedScreens(printed: Printed): Map<Step, Drawn> {
  const screens = new Map<Step, Drawn>();
  for (const [step, spans] of printed) {
    if (step.event.kind === 'screen') screens.set(step, { spans, cursor: step.event.data.cursor });
    else if (step.event.kind === 'exit') screens.set(step, { spans });
  }
  return screens;
}

/** Only those that the replay came to, and then the one at which it stuck. A replay does not report its cursor. */
export function replayedScreens(
  printed: Printed,
  steps: readonly Step[],
  { output, impasse }: Actual,
  secrets: Secrets,
  widths: readonly number[],
): Map<Step, Drawn> {
  const all = [...recordedScreens(printed)].map(([step, { spans }]): [Step, Drawn] => [step, { spans }]);
  const count = output.screens?.length ?? all.length;
  const screens = new Map(all.slice(0, count));
  const stuckAt = steps[impasse?.event ?? -1] ?? all[count]?.[0];
  if (impasse && stuckAt)
    screens.set(stuckAt, {
      spans: spansOf({ parts: [impasse.screen], marks: [] }, secrets, { widths }).flat(),
    });
  return screens;
}

export function terminalFrames(
  start: Size,
  steps: readonly Step[],
  screens: ReadonlyMap<Step, Drawn>,
): Frame[] {
  const frames: Frame[] = [{ at: 0, keep: 0, rows: [], size: start }];
  let size = start;
  let shown: string[] = [];
  for (const step of steps) {
    const { event, at } = step;
    // The new size shows with the next screen, which is the first that was drawn for it.
    if (event.kind === 'resize') size = { cols: event.data.cols, rows: event.data.rows };
    const drawn = screens.get(step);
    if (!drawn) continue;
    const { rows, cursor } = layOut(drawn, size);
    const keys = rows.map((row) => JSON.stringify(row));
    const differing = keys.findIndex((key, index) => key !== shown[index]);
    const keep = differing === -1 ? keys.length : differing;
    frames.push({ at, keep, rows: rows.slice(keep), size, cursor });
    shown = keys;
  }
  return frames;
}

function layOut({ spans, cursor }: Drawn, size: Size): Pick<Frame, 'rows' | 'cursor'> {
  const paper = new Paper();
  for (const span of spans) paper.write(span);
  const lines = paper.take().rows;
  if (lines.at(-1)?.length === 0) lines.pop();
  const [line = Infinity, column = 0] = cursor ?? [];
  if (line >= lines.length + size.rows) return { rows: lines.flatMap((each) => wrap(each, size.cols)) };
  // A screen is stored without its last blank lines, and with a wrapped line whole.
  while (lines.length <= line) lines.push([]);
  const wrapped = lines.map((each) => wrap(each, size.cols));
  const within = Math.min(Math.floor(column / size.cols), (wrapped[line]?.length ?? 1) - 1);
  const row = wrapped.slice(0, line).flat().length + within;
  return { rows: wrapped.flat(), cursor: [row, Math.min(column - within * size.cols, size.cols - 1)] };
}
