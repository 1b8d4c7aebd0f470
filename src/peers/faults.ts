import { excerpt } from '../base/display';
import { describeDifferences, fieldNames } from '../compare/fields';
import type { Difference } from '../model/amendment';
import type { Message } from '../model/message';
import type { TrafficFault } from '../model/run';
import { callName, readableContent } from '../model/traffic';
import type { Call, ScriptedMessage } from './calls';
import { protocolOf } from './protocols';

/* A reason names calls and fields but no value, so that fixtures with one cause are grouped. */

export interface Comparison {
  scripted: ScriptedMessage;
  differences: Difference[];
}

export function changed({ scripted, differences }: Comparison): TrafficFault {
  return {
    reason: `${scripted === scripted.call.opening ? 'the request' : `a ${nounOf(scripted.message)}`} to ${scripted.call.name} changed: ${fieldNames(differences)}`,
    detail: describeDifferences(differences),
    ordinal: scripted.ordinal,
    differences,
  };
}

export function unrecorded(actual: Message, nearest: Comparison | undefined): TrafficFault {
  const name = callName(actual);
  const again = nearest?.scripted.call.name === name;
  const reason = again
    ? `now calls ${name} more often than recorded`
    : `now calls ${name}, which was not recorded`;
  if (!nearest)
    return { reason, isNewCall: true, detail: excerpt(readableContent(actual), 400) || undefined };
  const detail = `Against the nearest recorded request:\n${describeDifferences(nearest.differences)}`;
  return {
    reason,
    isNewCall: true,
    detail: nearest.differences.length > 0 ? detail : undefined,
    ordinal: nearest.scripted.ordinal,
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
    ordinal: call.scriptedMessages.at(-1)?.ordinal,
  };
}

export function missing(scripted: ScriptedMessage): TrafficFault {
  const { call, ordinal, message } = scripted;
  const reason =
    scripted === call.opening
      ? `recorded call ${call.name} was never made`
      : `a recorded ${nounOf(message)} to ${call.name} was never sent`;
  return { reason, ordinal };
}

function nounOf(message: Message): string {
  return protocolOf(message.kind).describe(message).noun ?? 'message';
}
