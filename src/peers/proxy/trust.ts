import { appendFileSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { rootCertificates } from 'node:tls';
import { unlessThrown } from '../../base/unless-thrown';
import { readIfPresent } from '../../os/disk';

/** Each names a file of authorities: for OpenSSL, Python and Go; curl; requests; the AWS CLI; git; and Node. */
export const AUTHORITY_VARIABLES = [
  'SSL_CERT_FILE',
  'CURL_CA_BUNDLE',
  'REQUESTS_CA_BUNDLE',
  'AWS_CA_BUNDLE',
  'GIT_SSL_CAINFO',
  'NODE_EXTRA_CA_CERTS',
];

/** Debian's, Red Hat's, and that of Alpine, the BSDs and macOS. */
const SYSTEM_FILES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/cert.pem',
];

let usersOwn: string[] | undefined;

/** All that the user trusts: Node's authorities, the system's, and those that their variables name. */
export function usersAuthorities(): string[] {
  const { env } = process;
  const inFolder = (folder: string) =>
    unlessThrown(() => readdirSync(folder).map((name) => path.join(folder, name))) ?? [];
  return (usersOwn ??= [
    ...new Set([
      ...rootCertificates.map((each) => `${each}\n`),
      ...certificatesIn([
        ...SYSTEM_FILES,
        ...AUTHORITY_VARIABLES.flatMap((name) => env[name] ?? []),
        ...(env.SSL_CERT_DIR?.split(path.delimiter).flatMap(inFolder) ?? []),
      ]),
    ]),
  ]);
}

/** Only certificates are taken, since such a file may hold a key too. */
export function certificatesIn(files: readonly string[]): string[] {
  return [...new Set(files)].flatMap((file) => {
    const found = readIfPresent(file)?.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
    return found?.map((each) => `${each}\n`) ?? [];
  });
}

/** The file of the authorities that the commands of one run trust. */
export class Bundle {
  readonly certificates = new Set<string>();

  constructor(readonly file: string) {
    writeFileSync(file, '');
  }

  add(certificates: readonly string[]): void {
    const added = [...new Set(certificates)].filter((each) => !this.certificates.has(each));
    for (const each of added) this.certificates.add(each);
    if (added.length > 0) appendFileSync(this.file, added.join(''));
  }
}
