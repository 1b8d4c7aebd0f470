import { splitLines } from '../../base/lines';
import type { Fields } from '../../model/copy-differences';
import { contentOf, type Message } from '../../model/message';
import { CONTENT_KEYS } from '../../model/traffic-schema';

/** Format 1 does without these. */
const NOTES = ['checked', 'checksums'];
const BEYOND_FORMAT_1 = ['coding', 'origin'];

export function inFormat1(data: Fields, message: Message): Fields | undefined {
  if (BEYOND_FORMAT_1.some((key) => data.has(key))) return undefined;
  const dropped = [...NOTES, ...(message.sse ? CONTENT_KEYS : [])];
  const kept = new Map([...data].filter(([key]) => !dropped.includes(key)));
  return message.sse ? kept.set('lines', splitLines(contentOf(message))) : kept;
}
