import { once } from 'node:events';
import { connect } from 'node:net';
import { excerpt } from '../../base/display';
import { errorCode } from '../../os/disk';
import { findUpstreamFault, upstreamOf, type Upstream } from '../../project/peer-config';
import type { Examination } from './examination';
import { configPlace } from './findings';

/* Only a recording needs what is checked here, so each fault is a warning. */

const CONNECT_MS = 1500;

const CONNECT_ERRORS: Record<string, string> = {
  ECONNREFUSED: 'refuses connections',
  ENOTFOUND: 'is not a known host',
  EAI_AGAIN: 'is not a known host',
  ABORT_ERR: 'does not answer',
};

export function checkSecrets({ project, findings }: Examination): void {
  for (const [index, name] of (project.config.secrets ?? []).entries()) {
    if (process.env[name]) findings.fact(`secret ${name}`, 'is set');
    else
      findings.warning(
        configPlace(project, 'secrets', index),
        `the secret ${excerpt(name)} is not set. Export it before you record; a replay does not need it.`,
      );
  }
}

export async function checkPeers({ project, findings }: Examination): Promise<void> {
  const peers = Object.entries(project.config.peers ?? {});
  const probed = peers.map(async ([name, peer]) => {
    const [address, flaw] = [upstreamOf(peer), findUpstreamFault(peer)];
    return { name, address, flaw, fault: address && !flaw && (await probe(address)) };
  });
  for (const { name, address, flaw, fault } of await Promise.all(probed)) {
    const place = configPlace(project, 'peers', name, 'upstream');
    const subject = `the upstream of peer "${excerpt(name)}"`;
    // The URL is never shown, since it may hold a password.
    if (flaw) {
      findings.warning(place, `${subject} ${flaw}`);
    } else if (!address) {
      findings.fact(`peer ${name}`, 'has no upstream');
    } else if (fault) {
      findings.warning(
        place,
        `${subject}, ${address.host}:${address.port}, ${fault}. Start it before you record, or correct "upstream".`,
      );
    } else {
      findings.fact(`peer ${name}`, `${address.host}:${address.port} accepts connections`);
    }
  }
}

/** Connects, sends nothing, and hangs up. Returns what went wrong. */
async function probe({ host, port }: Upstream): Promise<string | undefined> {
  const socket = connect({ host, port });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_MS) });
    return undefined;
  } catch (error) {
    const code = errorCode(error) ?? 'no reason given';
    return CONNECT_ERRORS[code] ?? `cannot be reached (${code})`;
  } finally {
    socket.destroy();
  }
}
