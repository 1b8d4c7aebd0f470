import type { Role } from './exchanges';
import type { EventOf, Fixture } from './fixture';

/** The `error` of a stream that ended well, as a Go client sees it. */
export const END_OF_STREAM = 'EOF';

type Data = EventOf<'grpc'>['data'];

export function isCancellation({ status }: Pick<Data, 'status'>): boolean {
  return status?.code === 1;
}

export function isEndOfStream({ event, error, status }: Pick<Data, 'event' | 'error' | 'status'>): boolean {
  return event === 'error' && error === END_OF_STREAM && !status;
}

export function grpcRole({ data, index }: EventOf<'grpc'>, { events }: Fixture): Role {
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
      // A harness does not say who ended a call. After a signal, a cancellation is the client's own doing.
      const passive = data.by
        ? data.by === 'client'
        : isCancellation(data) && events.slice(0, index).some(({ kind }) => kind === 'signal');
      return { direction: passive ? 'out' : 'in', ends: true, passive };
    }
  }
}
