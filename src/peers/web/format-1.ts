import type { Fields } from '../../model/copy-differences';

/** Format 1 does without these. */
const NOTES = ['checked', 'checksums'];
const BEYOND_FORMAT_1 = ['coding', 'origin'];

export function inFormat1(data: Fields): Fields | undefined {
  if (BEYOND_FORMAT_1.some((key) => data.has(key))) return undefined;
  return new Map([...data].filter(([key]) => !NOTES.includes(key)));
}
