import { createHash } from 'node:crypto';
import { printValue, toValue, withSortedKeys, type Value } from '../base/values';
import { eachStep, eventsIn, type Fixture, type FixtureEvent } from './fixture';
import { TEXT_KEYS } from './schema';
import { finalScreen } from './terminal';

/** A digest of everything in a fixture but its text, comments and layout. */
export function inputsDigest(fixture: Fixture): string {
  const commands = fixture.steps.map(({ args, script, env, stdinClosed, runErrors, skipped, anyFailure }) => [
    script ?? args,
    env,
    stdinClosed,
    runErrors.length,
    skipped,
    anyFailure,
  ]);
  const hash = createHash('sha256').update(
    printValue([fixture.metadata, commands, fixture.transcript?.shell]),
  );
  for (const step of eachStep(fixture)) {
    const atExit = finalScreen(step);
    for (const event of eventsIn(step))
      if (event.kind !== 'stdout' && event.kind !== 'stderr' && event !== atExit)
        hash.update(essenceOf(event));
  }
  return hash.digest('hex');
}

/** Equal for events that differ only in text, comments and layout. */
export function essenceOf(event: FixtureEvent): string {
  const data = event.stored ? withoutText(event.data as object) : dataOf(event);
  if (event.kind === 'exit' && typeof data.get('run_error') === 'string') data.delete('run_error');
  return printValue([kindNameOf(event), event.timeMs, event.kind === 'other' ? event.exact : data]);
}

/** Equal for events that differ only in their time, their layout and how they spell strings. */
export function eventKey(event: FixtureEvent): string {
  return printValue([kindNameOf(event), withSortedKeys(event.exact ?? dataOf(event))]);
}

/** A copy of an event's data, to be edited. */
export function dataOf({ exact, data }: FixtureEvent): Map<string, Value> {
  const copy = toValue(exact ?? data);
  return copy instanceof Map ? copy : new Map<string, Value>();
}

export function kindNameOf(event: FixtureEvent): string {
  return event.kind === 'other' ? event.name : event.kind;
}

/** The data of an event or of an input file, but for its text. */
export function withoutText(data: object): Map<string, Value> {
  return new Map(
    Object.entries(data).flatMap(([key, value]) => (TEXT_KEYS.includes(key) ? [] : [[key, toValue(value)]])),
  );
}
