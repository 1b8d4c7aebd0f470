import type { TrafficFault } from '../compare/actual';
import { describeDifferences, fieldNames } from '../compare/fields';
import type { Difference } from '../compare/fields';
import { excerpt } from '../session/display';
import { callName, readableContent } from '../session/traffic';
import type { Message } from '../session/traffic';
import type { Call, Cue } from './calls';

/* A reason names calls and fields but no value, so that fixtures with one cause are grouped. */

export interface Comparison {
  cue: Cue;
  differences: Difference[];
}

export function changed({ cue, differences }: Comparison): TrafficFault {
  return {
    reason: `${cue === cue.call.opening ? 'the request' : `a ${nounOf(cue.message)}`} to ${cue.call.name} changed: ${fieldNames(differences)}`,
    detail: describeDifferences(differences),
    ordinal: cue.ordinal,
    differences,
  };
}

export function unrecorded(actual: Message, nearest: Comparison | undefined): TrafficFault {
  const name = callName(actual);
  const again = nearest?.cue.call.name === name;
  const reason = again
    ? `now calls ${name} more often than recorded`
    : `now calls ${name}, which was not recorded`;
  if (!nearest) return { reason, detail: excerpt(readableContent(actual), 400) || undefined };
  const detail = `Against the nearest recorded request:\n${describeDifferences(nearest.differences)}`;
  return {
    reason,
    detail: nearest.differences.length > 0 ? detail : undefined,
    ordinal: nearest.cue.ordinal,
  };
}

export function foreign(actual: Message): TrafficFault {
  return { reason: `follows a link to a host with no peer: ${callName(actual)}` };
}

export function outOfOrder(made: Call, due: Call): TrafficFault {
  const other = made.name === due.name ? 'another call of it' : due.name;
  return {
    reason: `now calls ${made.name} before ${other}, which was recorded first`,
    detail: 'If their order does not matter, set "order": "any" for the peer.',
    ordinal: due.opening.ordinal,
  };
}

export function surplus(call: Call, actual: Message): TrafficFault {
  return {
    reason: `now sends a ${nounOf(actual)} to ${call.name} that was not recorded`,
    detail: excerpt(readableContent(actual), 400) || undefined,
    ordinal: call.cues.at(-1)?.ordinal,
  };
}

export function missing(cue: Cue): TrafficFault {
  const { call, ordinal, message } = cue;
  const reason =
    cue === call.opening
      ? `recorded call ${call.name} was never made`
      : `a recorded ${nounOf(message)} to ${call.name} was never sent`;
  return { reason, ordinal };
}

function nounOf({ kind, event }: Message): string {
  if (kind !== 'ws') return 'message';
  return event === 'close' ? 'close' : 'frame';
}
