import { createHash } from 'node:crypto';
import { mapHeaders, type Headers, type Message } from '../../model/message';

/** Each is reflected, and starts and ends with all bits flipped. */
const POLYNOMIALS: Record<string, bigint> = {
  crc32: 0xedb88320n,
  crc32c: 0x82f63b78n,
  crc64nvme: 0x9a6c9329ac4bc9b5n,
};
const ALGORITHM = 'md5|sha-?(?:1|256|512)|sha|crc32c?|crc64nvme';
/** The algorithm ends the name, as in `Content-MD5` and `x-amz-checksum-sha256`. */
const NAMED = new RegExp(`^(?:content|x-(?:[a-z]+-)*(?:content|checksum)|x-amz)-(${ALGORITHM})$`);
/** The value lists algorithms with their sums. */
const LISTING = /^(?:(?:content-|repr-)?digest|x-goog-hash)$/;
const LISTED = new RegExp(`(?<=(?:^|[, ])(${ALGORITHM})=:?)[\\w+/]+=*`, 'gi');

export function isChecksum(name: string): boolean {
  return NAMED.test(name.toLowerCase()) || LISTING.test(name.toLowerCase());
}

/** The names, in lower case, that a response's `checksums` has if it is absent. An ETag may be anything. */
export function usualChecksums({ status, headers, trailers }: Message<'http'>): string[] {
  const names = Object.keys({ ...headers, ...trailers }).map((name) => name.toLowerCase());
  return status === 206 ? [] : names.filter(isChecksum);
}

/** The names, in lower case, of the headers that hold a right checksum of `bytes`. */
export function validChecksums(headers: Headers | undefined, bytes: Buffer = Buffer.alloc(0)): string[] {
  const isValid = (name: string, value: string) =>
    (isChecksum(name) || (name === 'etag' && /^"?[\da-f]{32}"?$/.test(value))) &&
    checksumFor(name, value, bytes) === value;
  return Object.entries(headers ?? {})
    .map(([name, values]) => [name.toLowerCase(), [values].flat()] as const)
    .flatMap(([name, values]) => (values.every((value) => isValid(name, value)) ? name : []));
}

/** With the sums of `bytes` in the headers `names`. `replaced` gets the old sum for each new one. */
export function withChecksums(
  headers: Headers | undefined,
  names: readonly string[],
  bytes: Buffer,
  replaced?: Map<string, string>,
): Headers | undefined {
  return mapHeaders(headers, (name, value) =>
    names.some((each) => each.toLowerCase() === name) ? checksumFor(name, value, bytes, replaced) : value,
  );
}

/** A header's value with the sums of `bytes`, spelt as it spells its own. */
function checksumFor(name: string, value: string, bytes: Buffer, replaced?: Map<string, string>): string {
  const renew = (stale: string, algorithm: string) => {
    const sum = sumOf(algorithm.toLowerCase().replace('-', ''), bytes);
    const isHex = stale.length === sum.length * 2 && /^[\da-f]+$/i.test(stale);
    const fresh =
      name === 'x-amz-crc32' ? String(sum.readUInt32BE()) : sum.toString(isHex ? 'hex' : 'base64');
    if (fresh !== stale) replaced?.set(fresh, stale);
    return fresh;
  };
  if (LISTING.test(name)) return value.replace(LISTED, renew);
  const algorithm = name === 'etag' ? 'md5' : NAMED.exec(name)?.[1];
  return algorithm ? value.replace(/(?<=^"?)[\w+/]+=*(?="?$)/, (stale) => renew(stale, algorithm)) : value;
}

function sumOf(algorithm: string, bytes: Buffer): Buffer {
  const polynomial = POLYNOMIALS[algorithm];
  if (polynomial !== undefined) return crcOf(polynomial, bytes);
  return createHash(algorithm === 'sha' ? 'sha1' : algorithm)
    .update(bytes)
    .digest();
}

/** In two halves, since a BigInt for each byte would take seconds on a large body. */
function crcOf(polynomial: bigint, bytes: Buffer): Buffer {
  const isWide = polynomial >> 32n > 0n;
  const table = Buffer.alloc(256 * 8);
  for (let byte = 0; byte < 256; byte++) {
    let entry = BigInt(byte);
    for (let bit = 0; bit < 8; bit++) entry = (entry >> 1n) ^ (entry & 1n ? polynomial : 0n);
    table.writeBigUInt64BE(entry, byte * 8);
  }
  let [high, low] = [isWide ? -1 : 0, -1];
  for (const byte of bytes) {
    const at = ((low ^ byte) & 0xff) * 8;
    low = ((low >>> 8) | (high << 24)) ^ table.readInt32BE(at + 4);
    high = (high >>> 8) ^ table.readInt32BE(at);
  }
  const sum = Buffer.alloc(8);
  sum.writeInt32BE(~high);
  sum.writeInt32BE(~low, 4);
  return sum.subarray(isWide ? 0 : 4);
}

/** `recorded` has the recorded checksum for each that was computed anew. */
export function withRecordedChecksums(text: string, recorded: ReadonlyMap<string, string>): string {
  return [...recorded].reduce((sofar, [served, was]) => sofar.replaceAll(served, () => was), text);
}
