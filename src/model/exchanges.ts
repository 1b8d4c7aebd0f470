import { errorAt, failure } from '../base/source';
import type { Parsed } from '../base/source';
import { placeOfEvent } from './fixture';
import type { Fixture } from './fixture';
import { grpcRole } from './grpc-roles';
import { isOutbound, trafficOf } from './traffic';
import type { TrafficEvent } from './traffic';

/** What an event does in its exchange. */
export interface Role {
  direction: 'out' | 'in';
  /** `if-none`: it opens an exchange unless one that it fits is going on. */
  opens?: 'always' | 'if-none';
  ends?: boolean;
  /** It tells what the program did, and is neither sent to it nor required of it. */
  passive?: boolean;
}

export interface ExchangeEvent extends Role {
  event: TrafficEvent;
  /** Its position among the fixture's traffic, which no bless changes. */
  ordinal: number;
}

/** One call or connection. */
export interface Exchange {
  steps: [ExchangeEvent, ...ExchangeEvent[]];
  /** False for one that was still going on when the run ended. */
  ended: boolean;
}

/** An event belongs to the exchange with its `id`, or without one to the latest that it fits. */
export function exchangesOf(fixture: Fixture): Parsed<Exchange[]> {
  const exchanges: Exchange[] = [];
  const byId = new Map<number | undefined, Exchange[]>();
  for (const [ordinal, event] of trafficOf(fixture).entries()) {
    const step = { ...roleOf(event, fixture), event, ordinal };
    const { id } = event.data;
    const namesakes = byId.get(id) ?? [];
    const candidates = id === undefined ? exchanges : namesakes;
    const latest = step.opens === 'always' ? undefined : candidates.findLast((each) => fits(event, each));
    if (step.opens && (!latest || latest.ended)) {
      const exchange: Exchange = { steps: [step], ended: step.ends ?? false };
      exchanges.push(exchange);
      namesakes.push(exchange);
      byId.set(id, namesakes);
      continue;
    }
    const fault = latest
      ? findMisfit(event, latest)
      : 'belongs to no request. Put one before it, or correct its "id".';
    if (!latest || fault !== undefined)
      return failure(errorAt(placeOfEvent(fixture, event), `this "${event.data.event}" ${fault ?? ''}`));
    latest.steps.push(step);
    // A frame of the program's may cross the server's close.
    latest.ended = (step.ends ?? false) || (latest.ended && event.kind === 'ws');
  }
  return { ok: true, value: exchanges };
}

function roleOf(event: TrafficEvent, fixture: Fixture): Role {
  if (event.kind === 'grpc') return grpcRole(event, fixture);
  const { event: step } = event.data;
  const direction = isOutbound(event) ? 'out' : 'in';
  if (step === 'request' || step === 'open') return { direction, opens: 'always' };
  const ends = event.kind === 'http' ? !event.data.open : ['close', 'refuse', 'reset'].includes(step);
  return { direction, ends };
}

function fits({ kind, data }: TrafficEvent, { steps: [{ event: first }] }: Exchange): boolean {
  return (
    kind === first.kind &&
    (data.peer === undefined || first.data.peer === undefined || data.peer === first.data.peer) &&
    (kind !== 'grpc' || first.kind !== 'grpc' || data.method === first.data.method)
  );
}

function findMisfit({ kind, data }: TrafficEvent, { steps }: Exchange): string | undefined {
  if (kind === 'ws') return findSocketMisfit(data.event, steps);
  if (kind !== 'http') return undefined;
  const previous = steps.at(-1)?.event.data.event;
  if (previous === 'reset' || previous === 'cut') return `follows a "${previous}". Put a request before it.`;
  if (data.event === 'response' && previous !== 'request')
    return 'is the second to one request. Put a request before it, or give both an "id".';
  return data.event === 'chunk' && previous === 'request' ? 'has no response before it. Add one.' : undefined;
}

function findSocketMisfit(name: string, steps: readonly ExchangeEvent[]): string | undefined {
  if ((name === 'accept' || name === 'refuse') && steps.length > 1)
    return 'answers a handshake. Put it right after an "open".';
  const last = steps.findLast(({ direction }) => direction === 'in');
  return name === 'recv' && last?.ends
    ? `follows a "${last.event.data.event}", and could never be sent. Put an "open" before it.`
    : undefined;
}
