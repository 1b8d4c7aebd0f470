import { formatFor, readEdited } from '../../formats/formats';
import type { Fields } from '../../model/copy-differences';
import { exchangesOf } from '../../model/exchanges';
import { eventAt, stepAt, type Fixture } from '../../model/fixture';
import type { Miss } from '../../model/new-call';
import { trafficOf } from '../../model/traffic';

export interface Inserted {
  fixture: Fixture;
  /** The indexes of the new events. */
  first: number;
  last: number;
}

/** The fixture with one more exchange where the request came, or why there is none. */
export function insertCall(fixture: Fixture, lack: Miss, exchange: readonly Fields[]): Inserted | string {
  const { step } = lack;
  const { kind } = lack.request();
  const known = exchangesOf(stepAt(fixture, step));
  if (!known.ok) return `the fixture is invalid (${known.problems[0].message})`;

  // An event without an id belongs to the latest exchange, so none may come between the events of one that has none.
  let { after } = lack;
  let needsId = false;
  for (const { steps, ended } of known.value) {
    const first = steps[0].event;
    const last = steps.at(-1)?.event ?? first;
    if (first.kind !== kind || first.index > after) continue;
    if (steps.some(({ event }) => event.data.id === undefined)) after = Math.max(after, last.index);
    needsId ||= !ended || last.index > after;
  }
  const id = Math.max(0, ...trafficOf(fixture).map(({ data }) => data.id ?? 0)) + 1;
  const own = stepAt(fixture, step);
  const timeMs = (eventAt(own, after) ?? eventAt(own, after + 1))?.timeMs ?? 0;
  const events = exchange.map((data) => ({
    time_ms: timeMs,
    kind,
    data: needsId ? new Map<string, unknown>([['id', id], ...data]) : data,
  }));

  const edited = readEdited(formatFor(fixture.source).withCall(fixture, { step, after, events }));
  if (typeof edited === 'string') return `the fixture ${edited}`;
  const now = exchangesOf(stepAt(edited, step));
  if (!now.ok) return `the fixture would be invalid (${now.problems[0].message})`;
  const added = now.value.find(({ steps }) => steps[0].event.index === after + 1);
  return now.value.length === known.value.length + 1 && added?.steps.length === events.length
    ? { fixture: edited, first: after + 1, last: after + events.length }
    : 'the fixture would not hold those events as one call';
}
