import { placeOf, type Place, type Source, type Span } from '../base/source';
import type { Value, ValuePath } from '../base/values';
import type { EventData, KnownKind, Metadata } from './schema';

/** What a fixture means, whatever its syntax. Each part that can be shown or edited says where it is in the source. */
export interface Fixture {
  source: Source;
  /** What holds for all steps. */
  metadata: Metadata;
  metadataSpans: Spans;
  steps: [Step, ...Step[]];
}

export interface StepCommand {
  args: string[];
  env?: Record<string, string>;
  /** Whether the recording closed stdin, if it says. */
  stdinClosed?: boolean;
}

/** A command, its input, and what is expected of it. */
export interface Step extends StepCommand {
  span: Span;
  /** Its input and what is expected, in the order in which they happen. */
  events: FixtureEvent[];
  /** The error that it ends with. The first is compared, and any others are copies. */
  runErrors: { text: string; span: Span }[];
}

/** Where a value stands, with its name and its parts. */
export interface Spans {
  value: Span;
  name?: Span;
  parts?: Map<string | number, Spans>;
}

/** A text that is stored in pieces, such as a string for each line. The lists have one number for each piece. */
export interface StoredText {
  text: string;
  span: Span;
  /** In `text`. */
  starts: number[];
  /** In the source. */
  offsets: number[];
  lengths: number[];
  /** The source does not show the text's characters. */
  encoded?: boolean;
  /** Its first character has its first bytes in the event before. */
  continues?: boolean;
}

interface EventBase {
  /** Its position among all the fixture's events. */
  index: number;
  timeMs: number;
  span: Span;
  /** Of an event whose text is compared. */
  stored?: StoredText;
  /** Of any other: its data with the numbers as they are spelt, and where each field stands. */
  exact?: Value;
  spans?: Spans;
}

export type EventOf<Kind extends KnownKind> = {
  [Each in Kind]: EventBase & { kind: Each; data: EventData<Each> };
}[Kind];

/** An event of a kind that this build does not read. It is kept, and never replayed. */
type OtherEvent = EventBase & { kind: 'other'; name: string; data: unknown };

export type FixtureEvent = EventOf<KnownKind> | OtherEvent;

export function firstStep({ steps }: Fixture): Step {
  return steps[0];
}

/** Of all steps. */
export function eventsIn({ steps }: Fixture): FixtureEvent[] {
  return steps.length === 1 ? steps[0].events : steps.flatMap((step) => step.events);
}

export function eventsOf<Kind extends KnownKind>(fixture: Fixture, kind: Kind): EventOf<Kind>[] {
  return eventsIn(fixture).filter((event) => event.kind === kind) as EventOf<Kind>[];
}

export function storedText(event: FixtureEvent | undefined): string {
  return event?.stored?.text ?? '';
}

/** All that the program is given but its input and traffic, to be searched for placeholders or secrets. */
export function givenIn({ metadata, steps }: Fixture): unknown {
  return [metadata, steps.map(({ args, env }) => [args, env])];
}

export function placeOfCommand(fixture: Fixture, step = firstStep(fixture)): Place {
  return placeOf(fixture.source, step.span);
}

/** With `field`, of that part of its data. */
export function placeOfEvent(fixture: Fixture, event: FixtureEvent, field = ''): Place {
  return placeOf(fixture.source, event.spans?.parts?.get(field)?.value ?? event.span);
}

/** Where a value of the metadata stands, or its name; or else the nearest that would hold it. */
export function placeInMetadata(fixture: Fixture, path: ValuePath, part: 'value' | 'name' = 'value'): Place {
  let spans = fixture.metadataSpans;
  for (const key of path) {
    const inner = spans.parts?.get(key);
    if (!inner) return placeOf(fixture.source, spans.name ?? { offset: spans.value.offset, length: 1 });
    spans = inner;
  }
  return placeOf(fixture.source, spans[part] ?? spans.value);
}
