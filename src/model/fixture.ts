import { commandLine, visible } from '../base/display';
import { remember } from '../base/remember';
import { lastAtOrBefore, placeOf, type Place, type Source, type Span } from '../base/source';
import type { Value, ValuePath } from '../base/values';
import type { EventData, KnownKind, Metadata } from './schema';
import type { Transcript } from './transcript';

/** What a fixture means, whatever its syntax. Each part that can be shown or edited says where it is in the source. */
export interface Fixture {
  source: Source;
  /** What holds for all steps. */
  metadata: Metadata;
  metadataSpans: Spans;
  steps: [Step, ...Step[]];
  transcript?: Transcript;
}

/** A fixture of one step, or one step of a longer fixture with all that it shares with the others. */
export type OneStep = Fixture & { steps: [Step] };

export interface StepCommand {
  /** Of a script, these only name it. */
  args: string[];
  /** What the shell of a transcript is given. */
  script?: string;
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
  /** It is not run. */
  skipped?: boolean;
  /** It must end with any status but 0, or by any signal. */
  anyFailure?: 'status' | 'signal';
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
  /** By the index of its line, why a pattern cannot be used. Such a line matches only its own text. */
  faults?: ReadonlyMap<number, string>;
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

export function hasOneStep(fixture: Fixture): fixture is OneStep {
  return fixture.steps.length === 1;
}

/** For code to which a fixture of several steps is never given. */
export function onlyStep(fixture: Fixture): OneStep {
  if (hasOneStep(fixture)) return fixture;
  throw new Error(`${fixture.source.path} has several steps`);
}

const stepsByFixture = new WeakMap<Fixture, OneStep[]>();

/** Each step by itself. The globs of `outputs` are the last one's. */
export function eachStep(fixture: Fixture): OneStep[] {
  if (hasOneStep(fixture)) return [fixture];
  return remember(stepsByFixture, fixture, () => {
    const { metadata, steps } = fixture;
    const earlier = metadata.outputs ? { ...metadata, outputs: undefined } : metadata;
    return steps.map((step): OneStep => ({
      ...fixture,
      metadata: step === steps.at(-1) ? metadata : earlier,
      steps: [step],
    }));
  });
}

/** `index` counts from 0. */
export function stepAt(fixture: Fixture, index = 0): OneStep {
  const step = eachStep(fixture).at(index);
  if (!step) throw new Error(`${fixture.source.path} has no step ${index + 1}`);
  return step;
}

/** Whether results name its steps. A transcript's do, however few they are. */
export function showsSteps(fixture: Fixture): boolean {
  return fixture.steps.length > 1 || fixture.transcript !== undefined;
}

const eventsBySteps = new WeakMap<Step[], FixtureEvent[]>();

/** Of all steps. */
export function eventsIn({ steps }: Fixture): FixtureEvent[] {
  return steps.length === 1
    ? steps[0].events
    : remember(eventsBySteps, steps, () => steps.flatMap((step) => step.events));
}

/** Where in `eventsIn` the event with this index is. A later step by itself does not start at 0. */
export function positionOf(fixture: Fixture, index: number): number {
  return index - (eventsIn(fixture)[0]?.index ?? 0);
}

export function eventAt(fixture: Fixture, index: number): FixtureEvent | undefined {
  return eventsIn(fixture)[positionOf(fixture, index)];
}

/** When the step began, in the time of the fixture's events. */
export function startMsOf({ events: [first] }: Step): number {
  return first?.kind === 'run' ? first.timeMs : 0;
}

/** A step's command on one visible line. */
export function shownStep({ script, args }: StepCommand): string {
  return script === undefined ? commandLine(args) : visible(script).replaceAll('\n', '⏎');
}

export function eventsOf<Kind extends KnownKind>(fixture: Fixture, kind: Kind): EventOf<Kind>[] {
  return eventsIn(fixture).filter((event) => event.kind === kind) as EventOf<Kind>[];
}

export function storedText(event: FixtureEvent | undefined): string {
  return event?.stored?.text ?? '';
}

/** All that the program is given but its input and traffic, to be searched for placeholders or secrets. */
export function givenIn({ metadata, steps }: Fixture): unknown {
  return [metadata, steps.map(({ args, env, script }) => (script === undefined ? [args, env] : []))];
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

const startsByFixture = new WeakMap<Fixture, number[]>();

/** The step that holds this event. */
export function stepOfEvent(fixture: Fixture, { index }: FixtureEvent): OneStep {
  const starts = remember(startsByFixture, fixture, () =>
    fixture.steps.map(({ events }, step) => (step === 0 ? 0 : (events[0]?.index ?? Infinity))),
  );
  return stepAt(fixture, lastAtOrBefore(starts, index));
}
