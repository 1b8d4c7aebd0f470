import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import type { Extension } from '@peculiar/x509';
import { errorCode } from '../os/disk';
import type { PeerContext } from './line';

/** Both in PEM. No key is ever written to a file. */
export interface Certificate {
  key: string;
  cert: string;
}

export interface Authority {
  cert: string;
  issue(host: string): Promise<Certificate>;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** A program's clock may be set to any time, and a program may print these dates. */
const ALWAYS = { notBefore: new Date(0), notAfter: new Date('9999-12-31T23:59:59Z') };

let forLoopback: Promise<Certificate> | undefined;

/** For loopback, and its own authority. There is one for each worker. */
export function loopbackCertificate(): Promise<Certificate> {
  return (forLoopback ??= newKeys().then(async (keys) => {
    const self = { name: 'CN=Retake peer', keys };
    const cert = await sign(self, self, 1, await serverExtensions(['localhost', '127.0.0.1']));
    return { key: privatePem(keys), cert };
  }));
}

export async function createAuthority(name = 'Retake proxy'): Promise<Authority> {
  const { BasicConstraintsExtension, KeyUsagesExtension, KeyUsageFlags } = await import('@peculiar/x509');
  const self = { name: `CN=${name}`, keys: await newKeys() };
  let serial = 1;
  return {
    cert: await sign(self, self, serial, [
      new BasicConstraintsExtension(true, 0, true),
      new KeyUsagesExtension(KeyUsageFlags.keyCertSign, true),
    ]),
    async issue(host) {
      const server = { name: `CN=${name} server`, keys: await newKeys() };
      return {
        key: privatePem(server.keys),
        cert: await sign(server, self, ++serial, await serverExtensions([host])),
      };
    },
  };
}

interface Party {
  name: string;
  keys: webcrypto.CryptoKeyPair;
}

function newKeys(): Promise<webcrypto.CryptoKeyPair> {
  return webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
}

function privatePem({ privateKey }: webcrypto.CryptoKeyPair): string {
  return KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
}

async function serverExtensions(hosts: readonly string[]): Promise<Extension[]> {
  const x509 = await import('@peculiar/x509');
  return [
    new x509.BasicConstraintsExtension(false),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    new x509.SubjectAlternativeNameExtension(
      hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
    ),
  ];
}

/** Strict verification, which is Python's default since 3.13, asks for the identifiers of both keys. */
async function sign(subject: Party, issuer: Party, serial: number, extensions: Extension[]): Promise<string> {
  const x509 = await import('@peculiar/x509');
  const identifiers = await Promise.all([
    x509.SubjectKeyIdentifierExtension.create(subject.keys.publicKey),
    x509.AuthorityKeyIdentifierExtension.create(issuer.keys.publicKey),
  ]);
  const certificate = await x509.X509CertificateGenerator.create({
    ...ALWAYS,
    serialNumber: `1${serial.toString(16).padStart(7, '0')}`,
    subject: subject.name,
    issuer: issuer.name,
    publicKey: subject.keys.publicKey,
    signingKey: issuer.keys.privateKey,
    signingAlgorithm: ALGORITHM,
    extensions: [...extensions, ...identifiers],
  });
  return `${certificate.toString('pem')}\n`;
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
