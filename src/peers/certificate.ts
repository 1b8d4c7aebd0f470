import { errorCode } from '../os/disk';
import type { PeerContext } from './line';

const DAY_MS = 24 * 60 * 60 * 1000;

let made: Promise<NonNullable<PeerContext['certificate']>> | undefined;

/** For loopback, and its own authority. There is one for each worker, and its key never leaves memory. */
export function loopbackCertificate(): Promise<NonNullable<PeerContext['certificate']>> {
  return (made ??= generate());
}

async function generate(): Promise<NonNullable<PeerContext['certificate']>> {
  const selfsigned = await import('selfsigned');
  const { private: key, cert } = await selfsigned.generate([{ name: 'commonName', value: 'Retake peer' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notBeforeDate: new Date(Date.now() - DAY_MS),
    notAfterDate: new Date(Date.now() + 365 * DAY_MS),
    extensions: [
      { name: 'basicConstraints', cA: false },
      { name: 'extKeyUsage', serverAuth: true },
      {
        name: 'subjectAltName',
        altNames: [
          { type: 2, value: 'localhost' },
          { type: 7, ip: '127.0.0.1' },
        ],
      },
    ],
  });
  return { key, cert };
}

/** What to store of a failure to reach the upstream. A certificate that is not trusted ends the recording. */
export function connectionFault(peerContext: PeerContext, error: Error): string {
  const code = errorCode(error) ?? error.message;
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)) {
    peerContext.fail(
      `the upstream of peer "${peerContext.name}" has a certificate that is not trusted (${code}). Name it, or its authority's, in "upstreamCert".`,
    );
  }
  return code;
}
