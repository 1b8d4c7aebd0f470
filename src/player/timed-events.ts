import { placeOfExit } from '../model/exit';
import {
  eachStep,
  eventsIn,
  eventsOf,
  firstStep,
  placeOfEvent,
  type Fixture,
  type FixtureEvent,
  type OneStep,
} from '../model/fixture';
import { shortDuration } from './durations';
import type { Period } from './model';

/** An event with its place in the playing time. */
export interface TimedEvent {
  event: FixtureEvent;
  step: OneStep;
  at: number;
  timeMs: number;
  line: number;
}

const LONGEST_PAUSE_MS = 1000;
/* Most commands are over in milliseconds, so events are spread out to be seen; less so where there are many. */
const SHORTEST_PAUSE_MS = 400;
const SPREAD_MS = 20_000;

/** Every event, with a start for each later step and an exit for each that has none. Their playing times rise strictly, from above zero. */
export function timedEventsOf(fixture: Fixture): TimedEvent[] {
  const events = eachStep(fixture).flatMap((step, position) => {
    const { args, span } = firstStep(step);
    const base = { index: -1, timeMs: 0, span };
    const all: FixtureEvent[] = [
      ...(position > 0 && eventsOf(step, 'run').length === 0
        ? [{ ...base, kind: 'run' as const, data: { args } }]
        : []),
      ...eventsIn(step),
      ...(eventsOf(step, 'exit').length === 0 ? [{ ...base, kind: 'exit' as const, data: {} }] : []),
    ];
    return all.map((event) => ({ event, step }));
  });
  const shortest = Math.ceil(Math.min(SHORTEST_PAUSE_MS, SPREAD_MS / events.length));
  let at = 0;
  let timeMs = 0;
  return events.map(({ event, step }) => {
    const pause = Number.isFinite(event.timeMs) ? Math.max(0, event.timeMs - timeMs) : 0;
    timeMs += pause;
    at += Math.round(Math.min(LONGEST_PAUSE_MS, Math.max(shortest, pause)));
    const place = event.kind === 'exit' ? placeOfExit(step) : placeOfEvent(fixture, event);
    return { event, step, at, timeMs, line: place.range.start.line + 1 };
  });
}

/** Where time is compressed. */
export function idlePeriods(steps: readonly TimedEvent[]): Period[] {
  return steps.flatMap(({ at, timeMs }, index) => {
    const pause = timeMs - (steps[index - 1]?.timeMs ?? 0);
    return pause > LONGEST_PAUSE_MS
      ? { at: at - LONGEST_PAUSE_MS, until: at, label: `${shortDuration(pause)} idle` }
      : [];
  });
}

export function byEventIndex(timed: readonly TimedEvent[]): Map<number | undefined, TimedEvent> {
  return new Map(timed.map((each) => [each.event.index, each]));
}
