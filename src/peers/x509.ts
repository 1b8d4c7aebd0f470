import { createHash, generateKeyPairSync, sign, type KeyObject } from 'node:crypto';
import { isIP } from 'node:net';

/*
 * Writes the two kinds of certificate that Retake needs (RFC 5280, in DER). It reads none, and Node does the signing.
 * Each run behind the proxy needs two, for which a general ASN.1 library takes several times as long as the call.
 */

export interface Party {
  name: string;
  privateKey: KeyObject;
  /** The key as a point on the curve P-256. */
  point: Buffer;
}

const TAG = {
  boolean: 0x01,
  integer: 0x02,
  bits: 0x03,
  octets: 0x04,
  id: 0x06,
  text: 0x0c,
  shortTime: 0x17,
  longTime: 0x18,
  sequence: 0x30,
  set: 0x31,
  keyId: 0x80,
  dnsName: 0x82,
  ipAddress: 0x87,
  version: 0xa0,
  extensions: 0xa3,
};

/** Object identifiers, already encoded. */
const ID = {
  ecdsaWithSha256: '2a8648ce3d040302',
  ecPublicKey: '2a8648ce3d0201',
  p256: '2a8648ce3d030107',
  commonName: '550403',
  subjectKeyId: '551d0e',
  keyUsage: '551d0f',
  subjectAltName: '551d11',
  basicConstraints: '551d13',
  authorityKeyId: '551d23',
  extendedKeyUsage: '551d25',
  serverAuth: '2b06010505070301',
};

function element(tag: keyof typeof TAG, ...parts: (Buffer | string | number[])[]): Buffer {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part as Buffer)));
  const { length } = content;
  const size =
    length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([TAG[tag], ...size]), content]);
}

const sequence = (...parts: Buffer[]) => element('sequence', ...parts);
const id = (name: keyof typeof ID) => element('id', Buffer.from(ID[name], 'hex'));
const TRUE = element('boolean', [0xff]);

function extension(name: keyof typeof ID, value: Buffer, isCritical = false): Buffer {
  return sequence(id(name), ...(isCritical ? [TRUE] : []), element('octets', value));
}

export function newParty(name: string): Party {
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return { name, privateKey, point: publicKey.export({ type: 'spki', format: 'der' }).subarray(-65) };
}

export function authorityCertificate(authority: Party): string {
  const signsCertificates = element('bits', [2, 0x04]);
  return certificate(authority, authority, 1, [
    extension('basicConstraints', sequence(TRUE), true),
    extension('keyUsage', signsCertificates, true),
  ]);
}

/** `serial` must be new for the issuer, and above 1. */
export function serverCertificate(server: Party, issuer: Party, serial: number, hosts: string[]): string {
  const names = hosts.map((host) =>
    isIP(host) ? element('ipAddress', bytesOfAddress(host)) : element('dnsName', host),
  );
  return certificate(server, issuer, serial, [
    extension('basicConstraints', sequence()),
    extension('extendedKeyUsage', sequence(id('serverAuth'))),
    extension('subjectAltName', sequence(...names)),
  ]);
}

function certificate(subject: Party, issuer: Party, serial: number, extensions: Buffer[]): string {
  const algorithm = sequence(id('ecdsaWithSha256'));
  const nameOf = ({ name }: Party) =>
    sequence(element('set', sequence(id('commonName'), element('text', name))));
  const keyIdOf = ({ point }: Party) => createHash('sha256').update(point).digest().subarray(0, 20);
  const signed = sequence(
    element('version', element('integer', [2])),
    element('integer', [1, serial >> 16, (serial >> 8) & 0xff, serial & 0xff]),
    algorithm,
    nameOf(issuer),
    // From 1970 to 9999: a program's clock may be set to any time, and a program may print these dates.
    sequence(element('shortTime', '700101000000Z'), element('longTime', '99991231235959Z')),
    nameOf(subject),
    sequence(sequence(id('ecPublicKey'), id('p256')), element('bits', [0], subject.point)),
    element(
      'extensions',
      sequence(
        ...extensions,
        // Strict verification, which is Python's default since 3.13, asks for both.
        extension('subjectKeyId', element('octets', keyIdOf(subject))),
        extension('authorityKeyId', sequence(element('keyId', keyIdOf(issuer)))),
      ),
    ),
  );
  const whole = sequence(signed, algorithm, element('bits', [0], sign('sha256', signed, issuer.privateKey)));
  const lines = whole.toString('base64').replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
}

/** As a URL spells it, so an IPv6 address has only hexadecimal groups. */
function bytesOfAddress(address: string): number[] {
  if (isIP(address) === 4) return address.split('.').map(Number);
  const [head = [], tail = []] = address.split('::').map((part) => part.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return groups.map((group) => parseInt(group, 16)).flatMap((value) => [value >> 8, value & 0xff]);
}
