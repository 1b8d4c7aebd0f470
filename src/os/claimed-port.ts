import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect } from 'node:net';

/*
 * A port for a server that is yet to start. Runs in several processes must not choose the same, so each holds the
 * UDP port of that number meanwhile. The system lets go of that however the run ends.
 */

/** Below those that systems hand out by themselves. */
const [LOWEST, HIGHEST] = [20_000, 30_000];

export interface ClaimedPort {
  port: number;
  release(): void;
}

/** Undefined while another run has it. */
export async function claimPort(port: number): Promise<ClaimedPort | undefined> {
  const socket = createSocket('udp4');
  // Only root may have a low port, and a number that has nothing to do with it serves as well.
  socket.bind({ port: port < 1024 ? HIGHEST + port : port, address: '127.0.0.1', exclusive: true });
  const release = () => void socket.close();
  try {
    await once(socket, 'listening');
    return { port, release };
  } catch {
    release();
    return undefined;
  }
}

export async function claimFreePort(): Promise<ClaimedPort> {
  for (let tries = 0; tries < 100; tries++) {
    const claim = await claimPort(randomInt(LOWEST, HIGHEST));
    if (claim && !(await isListening('localhost', claim.port))) return claim;
    claim?.release();
  }
  throw new Error(`found no free port from ${LOWEST} to ${HIGHEST}`);
}

export async function isListening(host: string, port: number): Promise<boolean> {
  const socket = connect({ host, port, autoSelectFamily: true });
  try {
    return await once(socket, 'connect').then(
      () => true,
      () => false,
    );
  } finally {
    socket.destroy();
  }
}
