import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { formatPatch } from 'diff';
import { encodeBytes } from '../../base/bytes';
import type { OtherChange } from '../write';

const BASE_85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
/** A line starts with the letter at the index of its length in bytes, from 1. */
const LENGTHS = BASE_85.slice(10, 62);
const NO_BLOB = '0'.repeat(40);

/** As `git diff --binary` prints a file that is changed or made. */
export function binaryPatch(name: string, { before, after = '' }: OtherChange): string {
  const names = { oldFileName: `a/${name}`, newFileName: `b/${name}` };
  const [header] = formatPatch({
    ...names,
    oldHeader: undefined,
    newHeader: undefined,
    isGit: true,
    hunks: [],
  }).split('\n');
  return [
    header,
    ...(before === undefined ? ['new file mode 100644'] : []),
    `index ${before === undefined ? NO_BLOB : blobId(before)}..${blobId(after)}`,
    'GIT binary patch',
    ...literal(after),
    // For applying it in reverse.
    ...literal(before ?? ''),
    '',
  ].join('\n');
}

function blobId(content: string): string {
  const bytes = encodeBytes(content);
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

function literal(content: string): string[] {
  const bytes = encodeBytes(content);
  const packed = deflateSync(bytes);
  const lines: string[] = [];
  for (let start = 0; start < packed.length; start += LENGTHS.length) {
    const chunk = packed.subarray(start, start + LENGTHS.length);
    const padded = Buffer.concat([chunk], Math.ceil(chunk.length / 4) * 4);
    let line = LENGTHS.charAt(chunk.length - 1);
    for (let at = 0; at < padded.length; at += 4)
      for (let digit = 4; digit >= 0; digit--)
        line += BASE_85.charAt(Math.floor(padded.readUInt32BE(at) / 85 ** digit) % 85);
    lines.push(line);
  }
  return [`literal ${bytes.length}`, ...lines, ''];
}
