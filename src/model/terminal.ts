import { MAX_TERMINAL_CELLS } from '../base/limits';
import {
  eventsIn,
  eventsOf,
  storedText,
  type EventOf,
  type Fixture,
  type FixtureEvent,
  type OneStep,
} from './fixture';
import type { EventData, Metadata } from './schema';
import { mayContinue, readContinuation, withoutLastLines } from './terminal-screens';

export interface Size {
  cols: number;
  rows: number;
}

/** What a running program has in sight. */
export interface View {
  /** With styles, and a line for each newline. */
  text: string;
  /** Its line in `text`, and its column. */
  cursor?: [row: number, column: number];
  size: Size;
}

export type InputEvent = EventOf<'stdin' | 'signal' | 'resize'>;

export const DEFAULT_SIZE: Size = { cols: 80, rows: 24 };

/** The size at which a terminal session starts. None: it runs on pipes. */
export function terminalSize({ terminal }: Metadata): Size | undefined {
  return terminal && { cols: terminal.cols ?? DEFAULT_SIZE.cols, rows: terminal.rows ?? DEFAULT_SIZE.rows };
}

/** Every width that the session's terminal had. */
export function terminalWidths(fixture: Fixture): number[] {
  return [terminalSize(fixture.metadata), ...eventsOf(fixture, 'resize').map(({ data }) => data)].flatMap(
    (size) => size?.cols ?? [],
  );
}

/** A window's size as a fixture can hold it. None for one that does not know its size. */
export function usableSize(cols: number | undefined, rows: number | undefined): Size | undefined {
  const fit = (extent: number) => Math.min(Math.max(extent, 2), MAX_TERMINAL_CELLS);
  return cols && rows ? { cols: fit(cols), rows: fit(rows) } : undefined;
}

export function isInput(event: FixtureEvent): event is InputEvent {
  return event.kind === 'stdin' || event.kind === 'signal' || event.kind === 'resize';
}

/** The screen at exit: one that no input and no wait follows. */
export function finalScreen(fixture: OneStep): EventOf<'screen'> | undefined {
  const last = eventsIn(fixture).findLast(
    (event) => isInput(event) || event.kind === 'wait' || event.kind === 'screen',
  );
  return last?.kind === 'screen' ? last : undefined;
}

/**
 * The screens that a replay compares. The last is always that at exit, and is undefined if the fixture has none.
 * It is then expected to be blank, as a stream with no events is, so a bless fills it in.
 */
export function screensOf(fixture: OneStep): (EventOf<'screen'> | undefined)[] {
  if (!fixture.metadata.terminal) return [];
  const screens = eventsIn(fixture).filter((event) => event.kind === 'screen');
  return finalScreen(fixture) ? screens : [...screens, undefined];
}

/** The text that a `wait` is for, or its pattern. */
export function awaitedText({ text, lines, pattern }: EventData<'wait'>): string {
  return text ?? lines?.join('') ?? pattern ?? '';
}

/** The screens as the terminal showed them, with their scrollback. `stored` are the fixture's, or a replay's of it. */
export function wholeScreens(
  fixture: OneStep,
  stored: readonly string[] = screensOf(fixture).map(storedText),
): string[] {
  const events = screensOf(fixture);
  let before = '';
  return stored.map((text, index) => {
    const continuation = mayContinue(fixture) ? readContinuation(text) : undefined;
    const whole = continuation ? withoutLastLines(before, continuation.dropped) + continuation.rest : text;
    if (!events[index]?.data.alternate) before = whole;
    return whole;
  });
}

/** Whether the recording shows nothing: its input never moved the screen, or it has none and the screen is blank. */
export function isEmptySession(fixture: OneStep): boolean {
  if (!fixture.metadata.terminal) return false;
  const screens = wholeScreens(fixture).values();
  let [shown, typed] = ['', false];
  for (const event of eventsIn(fixture)) {
    if (event.kind === 'stdin') typed = true;
    if (event.kind !== 'screen') continue;
    const screen = screens.next().value ?? '';
    if (typed && screen !== shown) return false;
    shown = screen;
  }
  return typed || shown === '';
}

export function describeEmptiness(fixture: OneStep): string {
  return eventsOf(fixture, 'stdin').length > 0
    ? 'its input never moved the screen'
    : 'it has no input, and the screen is blank';
}
