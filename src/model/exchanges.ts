import { remember } from '../base/remember';
import { errorAt, failure, type Parsed } from '../base/source';
import { protocolOf } from '../peers/protocols';
import { placeOfEvent, type Fixture } from './fixture';
import { trafficOf, type TrafficEvent } from './traffic';

/** What an event does in its exchange. */
export interface Role {
  direction: 'out' | 'in';
  /** `if-none`: it opens an exchange unless one that it fits is going on. */
  opens?: 'always' | 'if-none';
  ends?: boolean;
  /** It may have been on its way when the other side ended the exchange, which stays ended. */
  mayCrossEnd?: boolean;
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
    const protocol = protocolOf(event.kind);
    const step = { ...protocol.roleOf(event, fixture), event, ordinal };
    const { id } = event.data;
    const namesakes = remember(byId, id, () => []);
    const candidates = id === undefined ? exchanges : namesakes;
    const latest = step.opens === 'always' ? undefined : candidates.findLast((each) => fits(event, each));
    if (step.opens && (!latest || latest.ended)) {
      const exchange: Exchange = { steps: [step], ended: step.ends ?? false };
      exchanges.push(exchange);
      namesakes.push(exchange);
      continue;
    }
    const fault = latest
      ? protocol.findMisfit?.(event.data, latest.steps)
      : 'belongs to no request. Put one before it, or correct its "id".';
    if (!latest || fault !== undefined)
      return failure(errorAt(placeOfEvent(fixture, event), `this "${event.data.event}" ${fault ?? ''}`));
    latest.steps.push(step);
    latest.ended = !!step.ends || (latest.ended && !!step.mayCrossEnd);
  }
  return { ok: true, value: exchanges };
}

function fits({ kind, data }: TrafficEvent, { steps: [{ event: first }] }: Exchange): boolean {
  const protocol = protocolOf(kind);
  return (
    kind === first.kind &&
    (data.peer === undefined || first.data.peer === undefined || data.peer === first.data.peer) &&
    protocol.operationOf?.(data) === protocol.operationOf?.(first.data)
  );
}
