import { eventsOf, placeOfCommand, placeOfEvent } from './fixture';
import type { Fixture } from './fixture';
import { placeAt } from './json';
import { signalName } from './signals';
import type { Place } from './source';

/** How a run ended. Loop's fixtures and harnesses give only `runError`; a process gives `code` or `signal`. */
export interface Exit {
  code?: number;
  signal?: string;
  runError?: string;
}

export function recordedExit(fixture: Fixture): Exit {
  const data = eventsOf(fixture, 'exit')[0]?.data;
  return {
    code: data?.code,
    signal: data?.signal === undefined ? undefined : signalName(data.signal),
    runError: fixture.metadata.run_error ?? data?.run_error ?? undefined,
  };
}

export function hasFailed(exit: Exit): boolean {
  return exit.runError !== undefined || exit.signal !== undefined || (exit.code ?? 0) !== 0;
}

export function placeOfExit(fixture: Fixture): Place {
  const [event] = eventsOf(fixture, 'exit');
  if (event) return placeOfEvent(fixture, event);
  return hasFailed(recordedExit(fixture))
    ? placeAt(fixture, ['metadata', 'run_error'])
    : placeOfCommand(fixture);
}
