import { closeSync, openSync, readSync } from 'node:fs';
import { unlessThrown } from '../../base/unless-thrown';

/* Offsets in a 64-bit little-endian ELF file. */
const MAGIC = '\x7fELF\x02\x01';
const HEADER = { size: 64, segmentsAt: 32, sectionsAt: 40, segments: 56, namesSection: 62 };
const SEGMENT = { size: 56, interpreterType: 3 };
const SECTION = { size: 64, contentAt: 24, length: 32 };
const LONGEST_NAMES = 1 << 16;

/** What kind of program a file is, if it is one that does not ask libc for the time. */
export function findOwnTimekeeper(file: string): string | undefined {
  const descriptor = unlessThrown(() => openSync(file, 'r'));
  if (descriptor === undefined) return undefined;
  const read = (position: number | bigint, length: number) => {
    const bytes = Buffer.alloc(length);
    readSync(descriptor, bytes, 0, length, position);
    return bytes;
  };
  try {
    return unlessThrown(() => classify(read));
  } finally {
    closeSync(descriptor);
  }
}

function classify(read: (position: number | bigint, length: number) => Buffer): string | undefined {
  const header = read(0, HEADER.size);
  if (header.toString('latin1', 0, MAGIC.length) !== MAGIC) return undefined;

  const namesAt = BigInt(header.readUInt16LE(HEADER.namesSection) * SECTION.size);
  const names = read(header.readBigUInt64LE(HEADER.sectionsAt) + namesAt, SECTION.size);
  const length = Math.min(names.readUInt32LE(SECTION.length), LONGEST_NAMES);
  if (read(names.readBigUInt64LE(SECTION.contentAt), length).includes('.go.buildinfo')) return 'a Go program';

  const count = header.readUInt16LE(HEADER.segments);
  const segments = read(header.readBigUInt64LE(HEADER.segmentsAt), count * SEGMENT.size);
  const types = Array.from({ length: count }, (_, index) => segments.readUInt32LE(index * SEGMENT.size));
  return types.includes(SEGMENT.interpreterType) ? undefined : 'statically linked';
}
