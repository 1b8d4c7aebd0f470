import type { GenericSchema } from 'valibot';
import { dataInFormat1 } from './format-1';
import { parseJson, placeAt, placeOfKey } from './json';
import type { JsonDocument } from './json';
import { eventData, fixtureSchema, FORMAT, formatOf } from './schema';
import type { EventData, KnownKind, Metadata } from './schema';
import { errorAt, failure, isError, unless, warningAt } from './source';
import type { Parsed, Place, Problem, Source } from './source';
import { terminalData } from './terminal-schema';
import { unknownDataKeys } from './unknown-keys';
import { MAX_PROBLEMS, validate, valueAt } from './validate';

interface EventBase {
  /** Its position in `events`. */
  index: number;
  timeMs: number;
}

export type EventOf<Kind extends KnownKind> = {
  [Each in Kind]: EventBase & { kind: Each; data: EventData<Each> };
}[Kind];

/** An event of a kind that this build does not read. It is kept, and never replayed. */
type OtherEvent = EventBase & { kind: 'other'; name: string; data: unknown };

export type FixtureEvent = EventOf<KnownKind> | OtherEvent;

export interface Fixture extends JsonDocument {
  metadata: Metadata;
  events: FixtureEvent[];
}

export function parseFixture(source: Source): Parsed<Fixture> {
  const json = parseJson(source);
  if (!json.ok) return json;
  const document = json.value;

  const format = valueAt(document, ['metadata', 'format']);
  if (typeof format === 'number' && format > FORMAT) {
    const message = `the fixture is in format ${format}, and this Retake reads formats up to ${FORMAT}. Update Retake.`;
    return failure(errorAt(placeAt(document, ['metadata', 'format']), message));
  }

  const checked = validate(document, [], fixtureSchema, valueAt(document, []));
  if (!checked.ok) return checked;
  const problems: Problem[] = [];
  const events = (checked.value.events ?? []).map(({ kind, time_ms: timeMs = 0, data }, index) => {
    if (!Object.hasOwn(eventData, kind)) return { kind: 'other' as const, name: kind, index, timeMs, data };
    const schema: GenericSchema<Record<string, unknown>, unknown> = eventData[kind as KnownKind];
    const known =
      formatOf(checked.value.metadata) < 2 ? dataInFormat1(kind as KnownKind, data ?? {}) : (data ?? {});
    const result = validate(document, ['events', index, 'data'], schema, known);
    if (!result.ok && problems.length < MAX_PROBLEMS) problems.push(...result.problems);
    return { kind, index, timeMs, data: known } as EventOf<KnownKind>;
  });
  const fixture = { ...document, metadata: checked.value.metadata, events };
  if (problems.length > 0) return unless(problems, fixture);
  return unless([...unknownDataKeys(fixture).filter(isError), ...contradictions(fixture)], fixture);
}

export function eventsOf<Kind extends KnownKind>(fixture: Fixture, kind: Kind): EventOf<Kind>[] {
  return fixture.events.filter((event) => event.kind === kind) as EventOf<Kind>[];
}

export function placeOfEvent(fixture: Fixture, event: FixtureEvent): Place {
  return placeAt(fixture, ['events', event.index, 'kind']);
}

export function placeOfCommand(fixture: Fixture): Place {
  return placeOfKey(fixture, ['metadata', 'args']);
}

function contradictions(fixture: Fixture): Problem[] {
  const [exit, ...moreExits] = eventsOf(fixture, 'exit');
  const problems = moreExits.map((event) =>
    errorAt(placeOfEvent(fixture, event), 'a run has only one exit. Remove this "exit" event or the first.'),
  );
  if (exit?.data.code !== undefined) {
    const place = () => placeAt(fixture, ['events', exit.index, 'data', 'code']);
    if (exit.data.signal !== undefined) {
      problems.push(errorAt(place(), 'a run ends with a code or by a signal, not both. Remove one.'));
    } else if (
      exit.data.code === 0 &&
      typeof (fixture.metadata.run_error ?? exit.data.run_error) === 'string'
    ) {
      problems.push(
        errorAt(place(), '"code" 0 says that the run succeeded, and "run_error" that it failed. Remove one.'),
      );
    }
  }
  const paths = new Set<string>();
  for (const event of eventsOf(fixture, 'file')) {
    if (paths.has(event.data.path)) {
      problems.push(
        errorAt(
          placeOfEvent(fixture, event),
          `the file "${event.data.path}" is recorded twice. Keep one event.`,
        ),
      );
    }
    paths.add(event.data.path);
  }
  return [...problems, ...misplacedEvents(fixture)];
}

/** A terminal has screens in place of streams, and only a terminal has keys. */
function misplacedEvents(fixture: Fixture): Problem[] {
  const describe = (event: FixtureEvent) => {
    if (fixture.metadata.terminal) {
      return event.kind === 'stdout' || event.kind === 'stderr'
        ? `a terminal session has "screen" events, not "${event.kind}". Change the kind, or remove "metadata.terminal".`
        : undefined;
    }
    const remedy = 'a terminal. Add "terminal": {"cols": 80, "rows": 24} to "metadata".';
    if (event.kind === 'stdin' && event.data.keys) return `"keys" need ${remedy}`;
    return Object.hasOwn(terminalData, event.kind) ? `a "${event.kind}" event needs ${remedy}` : undefined;
  };
  for (const event of fixture.events) {
    const message = describe(event);
    if (message) return [errorAt(placeOfEvent(fixture, event), message)];
  }
  return [];
}

/** What is valid, but probably not meant. */
export function fixtureWarnings(fixture: Fixture): Problem[] {
  const warnings = unknownDataKeys(fixture);
  const [exit] = eventsOf(fixture, 'exit');
  const [first, second] = [fixture.metadata.run_error, exit?.data.run_error];
  if (exit && typeof first === 'string' && typeof second === 'string' && first !== second) {
    const place = placeAt(fixture, ['events', exit.index, 'data', 'run_error']);
    warnings.push(
      warningAt(place, 'this differs from "metadata.run_error", which is the one compared. Make them equal.'),
    );
  }
  return warnings;
}
