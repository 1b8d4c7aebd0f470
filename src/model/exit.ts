import { placeOf, type Place } from '../base/source';
import { eventsOf, firstStep, placeOfEvent, type OneStep } from './fixture';
import { signalName } from './signals';

/** How a run ended. Loop's fixtures and harnesses give only `runError`; a process gives `code` or `signal`. */
export interface Exit {
  code?: number;
  signal?: string;
  runError?: string;
  /** Of a step that allows any status but 0. */
  failed?: true;
}

export function recordedExit(fixture: OneStep): Exit {
  const { anyFailure } = firstStep(fixture);
  if (anyFailure) return anyFailure === 'status' ? { failed: true } : { signal: 'a signal' };
  const data = eventsOf(fixture, 'exit')[0]?.data;
  return {
    code: data?.code,
    signal: data?.signal === undefined ? undefined : signalName(data.signal),
    runError: firstStep(fixture).runErrors[0]?.text,
  };
}

export function hasFailed(exit: Exit): boolean {
  return (
    exit.failed === true || exit.runError !== undefined || exit.signal !== undefined || (exit.code ?? 0) !== 0
  );
}

export function placeOfExit(fixture: OneStep): Place {
  const [event] = eventsOf(fixture, 'exit');
  if (event) return placeOfEvent(fixture, event);
  const { runErrors, span } = firstStep(fixture);
  return placeOf(fixture.source, runErrors[0]?.span ?? span);
}
