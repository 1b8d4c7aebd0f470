import { warningAt, type Place, type Problem } from '../base/source';
import { placeOfCommand, type Fixture } from '../model/fixture';
import { describeEnding, type Finished } from '../os/supervise';
import { errored, type RunContext, type Stopped } from './replay';

/** The replay of a fixture one of whose commands did not end as it had to. */
export function unfinished(finished: Finished, place: Place, subject: string, remedy?: string): Stopped {
  if (finished.ending.kind === 'cancelled') return { kind: 'cancelled' };
  return errored(place, `${subject} ${describeEnding(finished, remedy)}`);
}

/** For the program of a fixture, once it has exited. */
export function reportLeftovers(names: readonly string[] = [], fixture: Fixture, context: RunContext): void {
  if (names.length > 0) context.warn?.(leftoverWarning(placeOfCommand(fixture), 'the program', names));
}

/** `names` are those of `endLeftovers`, and `subject` is the command that left them. */
export function leftoverWarning(place: Place, subject: string, names: readonly string[]): Problem {
  const [children, them] = names.length > 1 ? ['children were', 'them'] : ['a child was', 'it'];
  return warningAt(
    place,
    `${children} still running when ${subject} exited, and ${names.length > 1 ? 'were' : 'was'} ended: ` +
      `${[...new Set(names)].sort().join(', ')}. Nothing that would have followed is checked. Have the command wait for ${them}.`,
  );
}
