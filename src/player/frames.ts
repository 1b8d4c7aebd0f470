import { groupBy } from '../base/group-by';
import { splitLines } from '../base/lines';
import type { OneStep } from '../model/fixture';
import { runWith, type Actual } from '../model/run';
import { readContinuation } from '../model/terminal-screens';
import type { SecretValues } from '../secrets/redactor';
import { textOf, wrap } from './grid';
import type { Frame, Row, Size, Span } from './model';
import type { PrintedSpans } from './printed';
import { PrintedScreen } from './printed-screen';
import { spansOf } from './spans';
import { byEventIndex, type TimedEvent } from './timed-events';

interface ScreenContent {
  spans: readonly Span[];
  /** A line of the text, and a column in it. */
  cursor?: number[];
}

/** A line of a screen, which is laid out once however many screens have it. */
interface Line {
  unwrapped: Row[];
  wrapped?: { cols: number; rows: Row[] };
}

/** A session on pipes as a terminal would have shown it: the command, then input and both streams as they came. */
export function pipeFrames(
  commandOf: (step: OneStep) => string,
  steps: readonly TimedEvent[],
  printed: PrintedSpans,
): Frame[] {
  const printedScreen = new PrintedScreen();
  const promptOf = (step: OneStep): Span => ({ text: `$ ${commandOf(step)}\n`, source: 'command' });
  if (steps[0]) printedScreen.write(promptOf(steps[0].step));
  let isInLine = false;
  const frames: Frame[] = [{ at: 0, ...printedScreen.take() }];
  for (const step of steps) {
    const spans: Span[] =
      step.event.kind === 'run'
        ? [...(isInLine ? [{ text: '\n' }] : []), promptOf(step.step)]
        : (printed.get(step) ?? []);
    for (const span of spans) {
      printedScreen.write(span);
      if (span.text !== '') isInLine = !span.text.endsWith('\n');
    }
    if (spans.length > 0) frames.push({ at: step.at, ...printedScreen.take() });
  }
  return frames;
}

/** The screens among what was printed. */
export function recordedScreens(printed: PrintedSpans): Map<TimedEvent, ScreenContent> {
  const screens = new Map<TimedEvent, ScreenContent>();
  for (const [step, spans] of printed) {
    if (step.event.kind === 'screen') screens.set(step, { spans, cursor: step.event.data.cursor });
    else if (step.event.kind === 'exit') screens.set(step, { spans });
  }
  return screens;
}

/** Only those that the replay came to, and then the one at which it stuck. A replay does not report its cursor. */
export function replayedScreens(
  printed: PrintedSpans,
  steps: readonly TimedEvent[],
  run: readonly Actual[],
  secrets: SecretValues,
  widths: readonly number[],
): Map<TimedEvent, ScreenContent> {
  const recorded = groupBy(recordedScreens(printed), ([{ step }]) => step);
  const [screens, timed] = [new Map<TimedEvent, ScreenContent>(), byEventIndex(steps)];
  for (const [index, step] of [...new Set(steps.map((each) => each.step))].slice(0, run.length).entries()) {
    const [all = [], { output, inputMismatch } = runWith({})] = [recorded.get(step), run[index]];
    const count = output.screens?.length ?? all.length;
    for (const [event, { spans }] of all.slice(0, count)) screens.set(event, { spans });
    const stuckAt = timed.get(inputMismatch?.event) ?? all[count]?.[0];
    if (inputMismatch && stuckAt)
      screens.set(stuckAt, {
        spans: spansOf({ parts: [inputMismatch.screen], marks: [] }, secrets, { widths }).flat(),
      });
  }
  return screens;
}

/** With `continued`, a screen may start with lines of the one before. */
export function terminalFrames(
  start: Size,
  steps: readonly TimedEvent[],
  screens: ReadonlyMap<TimedEvent, ScreenContent>,
  continued: boolean,
): Frame[] {
  const frames: Frame[] = [{ at: 0, keep: 0, rows: [], size: start }];
  let size = start;
  let before: Line[] = [];
  let shown: Row[] = [];
  for (const step of steps) {
    const { event, at } = step;
    // The new size shows with the next screen, which is the first that was drawn for it.
    if (event.kind === 'resize') size = { cols: event.data.cols, rows: event.data.rows };
    const drawn = screens.get(step);
    if (!drawn) continue;
    const own = linesOf(drawn.spans);
    const dropped = continued ? readContinuation(textOf(drawn.spans))?.dropped : undefined;
    const lines =
      dropped === undefined
        ? own
        : [...before.slice(0, Math.max(0, before.length - dropped)), ...own.slice(1)];
    if (event.kind !== 'screen' || !event.data.alternate) before = lines;
    const [line = Infinity, column = 0] = drawn.cursor ?? [];
    const { rows, cursor } = layOut(lines, Math.max(0, line + lines.length - own.length), column, size);
    const differing = rows.findIndex(
      (row, index) => row !== shown[index] && JSON.stringify(row) !== JSON.stringify(shown[index]),
    );
    const keep = differing === -1 ? rows.length : differing;
    frames.push({ at, keep, rows: rows.slice(keep), size, cursor });
    shown = rows;
  }
  return frames;
}

/** One screen by itself. */
export function layOutScreen(
  { spans, cursor = [] }: ScreenContent,
  size: Size,
): Pick<Frame, 'rows' | 'cursor'> {
  const [line = Infinity, column = 0] = cursor;
  return layOut(linesOf(spans), line, column, size);
}

function linesOf(spans: readonly Span[]): Line[] {
  const printedScreen = new PrintedScreen();
  const lines: Line[] = [];
  for (const span of spans) {
    for (const text of splitLines(span.text)) {
      printedScreen.write({ ...span, text });
      if (text.endsWith('\n')) lines.push({ unwrapped: printedScreen.take().rows.slice(0, -1) });
    }
  }
  const { rows } = printedScreen.take();
  return rows.some((row) => row.length > 0) ? [...lines, { unwrapped: rows }] : lines;
}

function layOut(
  lines: readonly Line[],
  line: number,
  column: number,
  size: Size,
): Pick<Frame, 'rows' | 'cursor'> {
  const { cols } = size;
  const wrapped = lines.map((each) => {
    if (each.wrapped?.cols !== cols)
      each.wrapped = { cols, rows: each.unwrapped.flatMap((row) => wrap(row, cols)) };
    return each.wrapped.rows;
  });
  if (line >= lines.length + size.rows) return { rows: wrapped.flat() };
  // A screen is stored without its last blank lines, and with a wrapped line whole.
  while (wrapped.length <= line) wrapped.push([[]]);
  const within = Math.min(Math.floor(column / cols), (wrapped[line]?.length ?? 1) - 1);
  const row = wrapped.slice(0, line).reduce((sum, rows) => sum + rows.length, within);
  return { rows: wrapped.flat(), cursor: [row, Math.min(column - within * cols, cols - 1)] };
}
