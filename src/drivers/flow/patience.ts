import { eventAt, eventsIn, type FixtureEvent } from '../../model/fixture';
import type { StepRun } from '../replay';

/* How long a flow waits while nothing is under way. A replay goes on as soon as it can, so only a failure takes this long. */

/** For the target of an action, or a recorded call. */
export const TARGET_MS = 2000;
/** For a view to become the expected one. */
const VIEW_MS = 1000;
/** For a `wait`, or the program's end. */
const WAIT_MS = 5000;
/** Where nothing says what to expect, a view has settled when it has stood still for this long. */
export const SETTLE_MS = 400;
/** A caret is both shown and hidden within this time. */
export const BLINK_MS = 1200;

/** What took long when it was recorded gets twice that time on top. */
export function patienceFor({ fixture, timeoutMs }: StepRun, event: FixtureEvent): number {
  const plus = (leastMs: number, recordedMs: number) =>
    leastMs + Math.min(2 * Math.max(recordedMs, 0), timeoutMs);
  if (event.kind === 'action') {
    const next = eventAt(fixture, event.index + 1) ?? event;
    return event.data.do === 'wait' ? plus(WAIT_MS, next.timeMs - event.timeMs) : TARGET_MS;
  }
  const cause = eventsIn(fixture).findLast(({ kind, index }) => kind === 'action' && index < event.index);
  return plus(event.kind === 'exit' ? WAIT_MS : VIEW_MS, event.timeMs - (cause?.timeMs ?? 0));
}
