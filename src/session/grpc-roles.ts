import type { Role } from './exchanges';
import type { EventOf, Fixture } from './fixture';

const CANCELLED = 1;

export function grpcRole({ data, index }: EventOf<'grpc'>, { events }: Fixture): Role {
  switch (data.event) {
    case 'request':
      return { direction: 'out', opens: 'always' };
    case 'send':
      return { direction: 'out', opens: 'if-none' };
    case 'recv':
      return { direction: 'in' };
    case 'response':
      return { direction: 'in', ends: true };
    case 'error': {
      // After a signal, "context canceled" is the client's own doing.
      const passive =
        data.status?.code === CANCELLED && events.slice(0, index).some(({ kind }) => kind === 'signal');
      return { direction: passive ? 'out' : 'in', ends: true, passive };
    }
  }
}
