import { once } from 'node:events';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';

export const LOOPBACK = '127.0.0.1';

/** For a connection that something other than the program holds open. */
const DRAIN_MS = 500;

export async function listenOnLoopback(): Promise<Server> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, 'listening');
  return server;
}

/** A listening port and its connections. */
export class Port {
  readonly number: number;
  private readonly sockets = new Map<Socket, number | undefined>();

  constructor(private readonly server: Server) {
    this.number = (server.address() as AddressInfo).port;
  }

  serve(accept: (socket: Socket) => void): void {
    this.server.on('connection', (socket) => {
      this.sockets.set(socket.setNoDelay(), socket.remotePort);
      socket.on('error', () => undefined).once('close', () => this.sockets.delete(socket));
      accept(socket);
    });
  }

  reset({ remotePort }: Socket): void {
    for (const [socket, port] of this.sockets) if (port === remotePort) socket.resetAndDestroy();
  }

  /** Waits until all that a program sent before it ended has been read, or its last request could pass unseen. */
  async drain(): Promise<void> {
    const signal = AbortSignal.timeout(DRAIN_MS);
    // Each turn of the event loop accepts one waiting connection, and the first may have begun already.
    for (let quietTurns = 0; quietTurns < 2 && !signal.aborted; quietTurns++) {
      await nextTurn();
      const [socket] = this.sockets.keys();
      if (!socket) continue;
      await once(socket, 'close', { signal }).catch(() => undefined);
      quietTurns = -1;
    }
  }

  close(): void {
    this.server.close();
    for (const socket of this.sockets.keys()) socket.destroy();
  }
}
