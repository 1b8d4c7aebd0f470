import { isUtf8 } from 'node:buffer';

/*
 * Output is held in strings, whatever its bytes. A byte that is not part of valid UTF-8 becomes the lone
 * surrogate U+DC00 + byte, which no valid text contains, so decoding loses nothing and equal strings
 * mean equal bytes.
 */
const ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

export function decodeBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString('utf8');
  const parts: string[] = [];
  let start = 0;
  for (let bad = firstInvalidByte(bytes, 0); bad !== -1; bad = firstInvalidByte(bytes, start)) {
    if (bad > start) parts.push(bytes.toString('utf8', start, bad));
    parts.push(String.fromCharCode(ESCAPE_BASE + bytes.readUInt8(bad)));
    start = bad + 1;
  }
  parts.push(bytes.toString('utf8', start));
  return parts.join('');
}

export function encodeBytes(text: string): Buffer {
  if (text.isWellFormed()) return Buffer.from(text, 'utf8');
  const bytes = Buffer.alloc(Buffer.byteLength(text));
  let length = 0;
  text.split(ESCAPED_BYTE).forEach((part, index) => {
    if (index % 2 === 1) bytes[length++] = part.charCodeAt(0) - ESCAPE_BASE;
    else length += bytes.write(part, length);
  });
  return bytes.subarray(0, length);
}

/** The offset of the first byte from `start` on that is not valid UTF-8, or -1. */
export function firstInvalidByte(bytes: Buffer, start: number): number {
  for (let at = start; at < bytes.length;) {
    const lead = bytes.readUInt8(at);
    const length = sequenceLength(lead);
    if (lead >= 0x80 && (length === 1 || !isUtf8(bytes.subarray(at, at + length)))) return at;
    at += length;
  }
  return -1;
}

/** How many bytes at the end begin a character without finishing it. */
export function unfinishedTailLength(bytes: Buffer): number {
  for (let length = 1; length <= Math.min(3, bytes.length); length++) {
    const byte = bytes.readUInt8(bytes.length - length);
    if ((byte & 0xc0) !== 0x80) return sequenceLength(byte) > length ? length : 0;
  }
  return 0;
}

function sequenceLength(lead: number): number {
  if (lead < 0xc2 || lead > 0xf4) return 1;
  if (lead < 0xe0) return 2;
  return lead < 0xf0 ? 3 : 4;
}
