import { once } from 'node:events';
import { connect } from 'node:net';
import { errorCode } from '../../project/disk';
import { excerpt } from '../../session/display';
import type { Examination } from './examination';
import { configPlace } from './findings';

/* Only a recording needs what is checked here, so each fault is a warning. */

const CONNECT_MS = 1500;

const SCHEMES = {
  http: ['http:', 'https:'],
  ws: ['ws:', 'wss:', 'http:', 'https:'],
  grpc: ['http:', 'https:', 'grpc:', 'grpcs:'],
} as const;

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
  if (peers.length === 0) return;
  findings.warning(
    configPlace(project, 'peers'),
    'this Retake serves no peers, so it neither records nor replays their traffic. Set "harness", or update Retake.',
  );
  const probed = peers.map(async ([name, { protocol, upstream }]) => {
    const address = upstream === undefined ? undefined : addressOf(upstream, protocol);
    return { name, protocol, upstream, address, fault: address && (await probe(address)) };
  });
  for (const { name, protocol, upstream, address, fault } of await Promise.all(probed)) {
    const place = configPlace(project, 'peers', name, 'upstream');
    const subject = `the upstream of peer "${excerpt(name)}"`;
    // The URL is never shown, since it may hold a password.
    if (upstream === undefined) {
      findings.fact(`peer ${name}`, 'has no upstream');
    } else if (!address) {
      findings.warning(
        place,
        `${subject} is not a URL for ${protocol}. Write it as "${SCHEMES[protocol][0]}//HOST:PORT".`,
      );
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

interface Address {
  host: string;
  port: number;
}

function addressOf(upstream: string, protocol: keyof typeof SCHEMES): Address | undefined {
  // gRPC targets are usually written without a scheme.
  const text = protocol === 'grpc' && /^[^/]+:\d+$/.test(upstream) ? `grpc://${upstream}` : upstream;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname || !SCHEMES[protocol].some((scheme) => scheme === url.protocol)) return undefined;
  const usual = /^(?:https|wss|grpcs):$/.test(url.protocol) ? 443 : 80;
  return { host: url.hostname, port: url.port === '' ? usual : Number(url.port) };
}

/** Connects, sends nothing, and hangs up. Returns what went wrong. */
async function probe({ host, port }: Address): Promise<string | undefined> {
  const socket = connect({ host: host.replace(/^\[|\]$/g, ''), port });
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
