import type { Role } from '../../model/exchanges';
import { eventsIn, positionOf, type EventOf, type Fixture, type FixtureEvent } from '../../model/fixture';

/** The `error` of a stream that ended well, as a Go client sees it. */
export const END_OF_STREAM = 'EOF';

type Data = EventOf<'grpc'>['data'];

export function isCancellation({ status }: Pick<Data, 'status'>): boolean {
  return status?.code === 1;
}

export function isEndOfStream({ event, error, status }: Pick<Data, 'event' | 'error' | 'status'>): boolean {
  return event === 'error' && error === END_OF_STREAM && !status;
}

export function grpcRole({ data, index: own }: EventOf<'grpc'>, fixture: Fixture): Role {
  const [events, index] = [eventsIn(fixture), positionOf(fixture, own)];
  switch (data.event) {
    case 'open':
    case 'request':
      return { direction: 'out', opens: 'always' };
    case 'send':
      return { direction: 'out', opens: 'if-none' };
    case 'close':
      return { direction: 'out' };
    case 'accept':
    case 'recv':
      return { direction: 'in' };
    case 'response':
      return { direction: 'in', ends: true };
    case 'error': {
      const next = isEndOfStream(data) ? nextOfCall(data, events, index) : undefined;
      // Go's sender gets an EOF when the call has failed, and only its receiver learns how.
      if (next?.event === 'error' && next.by !== 'client') return { direction: 'in', passive: true };
      // A harness does not say who ended a call. After a signal, a cancellation is the client's own doing.
      const passive = data.by
        ? data.by === 'client'
        : isCancellation(data) && events.slice(0, index).some(({ kind }) => kind === 'signal');
      return { direction: passive ? 'out' : 'in', ends: true, passive };
    }
  }
}

function nextOfCall({ method, id }: Data, events: readonly FixtureEvent[], index: number): Data | undefined {
  for (let at = index + 1; at < events.length; at++) {
    const event = events[at];
    if (event?.kind === 'grpc' && event.data.method === method && event.data.id === id) return event.data;
  }
  return undefined;
}
