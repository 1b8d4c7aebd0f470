import { excerpt } from '../base/display';
import { placeOfExit } from '../model/exit';
import { eventsOf, placeOfCommand, placeOfEvent, type EventOf, type OneStep } from '../model/fixture';
import type { Divergence } from './shape';

/**
 * A Go harness hands its replay errors to the command, which prints them like any other error.
 * In update mode they would be written out as new text, so they have to be recognised.
 */
export const REPLAY_ERROR =
  /\bgrpc (?:(?<method>\S+) )?(?<event>event|request|response|send|recv)\[(?<index>\d+)\] (?<fault>missing|mismatch|type mismatch|unmarshal|unexpected event|unexpected method (?<first>[^\s,]+)(?:, want (?<second>[^\s,:]+))?|for \S+ was not consumed)/g;

export interface ReplayError {
  method: string;
  event: string | undefined;
  fault: string;
  /** The event that it is about. */
  recorded: EventOf<'grpc'> | undefined;
  /** The last one that the harness had used up. */
  previous: EventOf<'grpc'> | undefined;
  /** The harness did not accept the fields of `recorded`, and says only that its answer is left over. */
  refused: boolean;
  /** The method that the program called, if that is not the recorded one. */
  called: string | undefined;
}

/** The first in a harness's message. */
export function findReplayError(fixture: OneStep, message: string): ReplayError | undefined {
  const found = [...message.matchAll(REPLAY_ERROR)][0]?.groups;
  if (!found) return undefined;
  const { method = '', event, index, fault = '' } = found;
  const traffic = eventsOf(fixture, 'grpc');
  // An answer follows its request at once, so it is left over only when the harness refused that request.
  const [previous, named] = [traffic[Number(index) - 1], traffic[Number(index)]];
  const refused =
    fault.endsWith('not consumed') &&
    previous?.data.event === 'request' &&
    previous.data.method === named?.data.method &&
    ['response', 'error'].includes(named.data.event);
  const recorded = refused ? previous : named;
  // Harnesses differ in which of the two they call the unexpected one.
  const other = [found.first, found.second].find(
    (each) => each !== undefined && each !== recorded?.data.method,
  );
  return { method, event, fault, recorded, previous, refused, called: fault === 'missing' ? method : other };
}

/** Says, in Retake's words and at the event concerned, which traffic a harness's replay error is about. */
export function explainReplayError(fixture: OneStep, message: string): Divergence | undefined {
  const error = findReplayError(fixture, message);
  if (!error) return undefined;
  const { method, event, fault, recorded, refused, called } = error;
  const place = recorded ? placeOfEvent(fixture, recorded, 'method') : placeOfExit(fixture);
  const name = callName(recorded?.data.method ?? method);
  const because = (reason: string) => ({ reason, place, detail: message });
  const newCall = (reason: string): Divergence => ({ ...because(reason), isNewCall: true });

  if (fault === 'missing') return newCall(`now calls ${callName(method)}, which was not recorded`);
  if (called) return newCall(`now calls ${callName(called)} where ${name} was recorded`);
  if (fault === 'mismatch' || refused) return because(`the request to ${name} changed`);
  if (fault.endsWith('not consumed')) {
    const opens = recorded?.data.event === 'request' || recorded?.data.event === 'send';
    return because(
      opens ? `recorded call ${name} was never made` : `a recorded answer from ${name} was never read`,
    );
  }
  return because(`the recorded ${event ?? 'event'} of ${name} no longer fits the call`);
}

/** Whether a reason from `explainReplayError` is about the fields of a request. */
export function isChangedRequest(reason: string): boolean {
  return /^the request to .* changed$/.test(reason);
}

/** A harness's message may quote the fixture, so a replay error that the fixture's own text holds is not new. */
export function hasNewReplayError(fixture: OneStep, message: string): boolean {
  return Array.from(message.matchAll(REPLAY_ERROR)).some(([error]) => !fixture.source.text.includes(error));
}

/** What a harness's own failure message means for the fixture. */
export function explainHarnessFailure(fixture: OneStep, message: string): Divergence {
  const traffic = explainReplayError(fixture, message);
  if (traffic) return traffic;
  const place = placeOfExit(fixture);
  const newError = /\bcommand failed for .*?\.json: (.*)/.exec(message)?.[1];
  if (newError !== undefined)
    return { reason: `succeeded when recorded, now fails: ${excerpt(newError)}`, place, detail: message };
  if (message.includes('expected run error for '))
    return { reason: 'failed when recorded, now succeeds', place, detail: message };
  const summary = excerpt(message.trim().split('\n', 1)[0] ?? '');
  return { reason: `the harness failed: ${summary}`, place: placeOfCommand(fixture), detail: message };
}

function callName(method: string): string {
  return excerpt(method.slice(method.lastIndexOf('/') + 1));
}
