import { createHash, createPublicKey } from 'node:crypto';
import { errorCode } from '../os/disk';
import type { PeerContext } from './line';
import { authorityCertificate, newParty, serverCertificate, type Party } from './x509';

/** Both in PEM. No key is ever written to a file. */
export interface Certificate {
  key: string;
  cert: string;
}

export interface Authority {
  cert: string;
  issue(host: string): Certificate;
}

let server: (Party & { key: string }) | undefined;

/** All of a worker's servers share one key. No authority has it. */
function serverParty(): NonNullable<typeof server> {
  if (server) return server;
  const party = newParty('Retake peer');
  return (server = { ...party, key: party.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString() });
}

/** By which a browser is told to trust those servers, and no others. */
export function serverKeyDigest(): string {
  const publicKey = createPublicKey(serverParty().key).export({ type: 'spki', format: 'der' });
  return createHash('sha256').update(publicKey).digest('base64');
}

let forLoopback: Certificate | undefined;

/** For loopback, and signed by itself. There is one for each worker. */
export function loopbackCertificate(): Certificate {
  const self = serverParty();
  return (forLoopback ??= {
    key: self.key,
    cert: serverCertificate(self, self, 2, ['localhost', '127.0.0.1']),
  });
}

export function createAuthority(name = 'Retake proxy'): Authority {
  const authority = newParty(name);
  let serial = 1;
  return {
    cert: authorityCertificate(authority),
    issue(host) {
      const subject = { ...serverParty(), name: `${name} server` };
      return { key: subject.key, cert: serverCertificate(subject, authority, ++serial, [host]) };
    },
  };
}

/** What to store of a failure to reach the upstream. A certificate that is not trusted ends the recording. */
export function connectionFault(peerContext: PeerContext, error: Error): string {
  const code = errorCode(error) ?? error.message;
  if (isDistrust(code)) {
    peerContext.fail(
      `the upstream of peer "${peerContext.name}" has a certificate that is not trusted (${code}). Name it, or its authority's, in "upstreamCert".`,
    );
  }
  return code;
}

/** Whether an error with this code says that a server's certificate did not verify. */
export function isDistrust(code: string): boolean {
  return /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code);
}
