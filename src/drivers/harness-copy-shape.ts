import { isDeepStrictEqual } from 'node:util';
import type { Divergence } from '../compare/shape';
import { inputOf } from '../model/channels';
import { placeOfExit } from '../model/exit';
import {
  eventsIn,
  placeOfCommand,
  placeOfEvent,
  type Fixture,
  type FixtureEvent,
  type OneStep,
} from '../model/fixture';

const NOT_INPUT: readonly FixtureEvent['kind'][] = ['stdout', 'stderr', 'file', 'exit'];

/** The keys that give a call its meaning. A harness that rewrites a fixture may drop any other. */
const CALL_KEYS = ['method', 'event', 'message_type', 'payload', 'error', 'status'];

/** An update mode may rewrite only text. If the copy's command, input or traffic changed, so did the run. */
export function findCopyDivergence(fixture: OneStep, copy: Fixture): Divergence | undefined {
  const commandOf = ({ steps }: Fixture) => steps.map(({ args, env }) => [args, { ...env }]);
  if (!isDeepStrictEqual(commandOf(fixture), commandOf(copy))) {
    return { reason: 'the harness rewrote the command or its environment', place: placeOfCommand(fixture) };
  }
  const [recorded, rewritten] = [inputsOf(fixture), inputsOf(copy)];
  const changed = recorded.find((event, index) => !isSame(event, rewritten[index]));
  const inserted = changed && rewritten.length > recorded.length && rewritten[recorded.indexOf(changed)];
  if (inserted)
    return { reason: `the run has a new ${nameOf(inserted)}`, place: placeOfEvent(fixture, changed) };
  if (changed) {
    const fate = rewritten.length < recorded.length ? 'no longer happens' : 'changed';
    return { reason: `the recorded ${nameOf(changed)} ${fate}`, place: placeOfEvent(fixture, changed) };
  }
  const added = rewritten[recorded.length];
  return added && { reason: `the run has a new ${nameOf(added)}`, place: placeOfExit(fixture) };
}

/** Input that follows input is one event, since a harness may merge them. */
function inputsOf(fixture: Fixture): FixtureEvent[] {
  const inputs: FixtureEvent[] = [];
  for (const event of eventsIn(fixture).filter(({ kind }) => !NOT_INPUT.includes(kind))) {
    const last = inputs.at(-1);
    const [before, text] = [textOfInput(last), textOfInput(event)];
    if (last?.kind !== 'stdin' || before === undefined || text === undefined) inputs.push(event);
    else inputs[inputs.length - 1] = { ...last, data: { text: before + text } };
  }
  return inputs;
}

function textOfInput(event: FixtureEvent | undefined): string | undefined {
  return event?.kind === 'stdin' ? inputOf(event) : undefined;
}

function isSame(recorded: FixtureEvent, rewritten: FixtureEvent | undefined): boolean {
  if (!rewritten || nameOf(recorded) !== nameOf(rewritten)) return false;
  if (recorded.kind === 'stdin' && rewritten.kind === 'stdin')
    return inputOf(recorded) === inputOf(rewritten);
  if (recorded.kind !== 'grpc' || rewritten.kind !== 'grpc')
    return isDeepStrictEqual(recorded.data, rewritten.data);
  const [before, after]: [Record<string, unknown>, Record<string, unknown>] = [recorded.data, rewritten.data];
  // Go leaves an empty field out, or writes a missing one as empty.
  return [...CALL_KEYS, ...Object.keys(after)].every((key) =>
    isDeepStrictEqual(before[key] ?? '', after[key] ?? ''),
  );
}

function nameOf(event: FixtureEvent): string {
  if (event.kind === 'grpc') return `${event.data.event} of ${event.data.method}`;
  return `${event.kind === 'other' ? event.name : event.kind} event`;
}
