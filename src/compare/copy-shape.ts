import { isDeepStrictEqual } from 'node:util';
import { placeOfExit } from '../session/exit';
import { placeOfCommand, placeOfEvent } from '../session/fixture';
import type { Fixture, FixtureEvent } from '../session/fixture';
import type { Divergence } from './shape';

const NOT_INPUT: readonly FixtureEvent['kind'][] = ['stdout', 'stderr', 'file', 'exit'];

/** An update mode may rewrite only text. If the copy's command, input or traffic changed, so did the run. */
export function findCopyDivergence(fixture: Fixture, copy: Fixture): Divergence | undefined {
  const commandOf = ({ metadata }: Fixture) => [metadata.args, { ...metadata.env }];
  if (!isDeepStrictEqual(commandOf(fixture), commandOf(copy))) {
    return { reason: 'the harness rewrote the command or its environment', place: placeOfCommand(fixture) };
  }
  const [recorded = [], rewritten = []] = [fixture, copy].map(({ events }) =>
    events.filter(({ kind }) => !NOT_INPUT.includes(kind)),
  );
  const essence = (event: FixtureEvent | undefined) => event && [nameOf(event), event.data];
  const changed = recorded.find(
    (event, index) => !isDeepStrictEqual(essence(event), essence(rewritten[index])),
  );
  if (changed) {
    const fate = rewritten.length < recorded.length ? 'no longer happens' : 'changed';
    return { reason: `the recorded ${nameOf(changed)} ${fate}`, place: placeOfEvent(fixture, changed) };
  }
  const added = rewritten[recorded.length];
  return added && { reason: `the run has a new ${nameOf(added)}`, place: placeOfExit(fixture) };
}

function nameOf(event: FixtureEvent): string {
  if (event.kind === 'grpc') return `${event.data.event} of ${event.data.method}`;
  return `${event.kind === 'other' ? event.name : event.kind} event`;
}
