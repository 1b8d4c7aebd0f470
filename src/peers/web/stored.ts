import { decodeBytes, encodeBytes } from '../../base/bytes';
import { mapStrings } from '../../base/values';
import { parseValue } from '../../json/parse-value';
import { storedContent } from '../../model/draft';
import { contentOf, headerOf, type Content, type Message } from '../../model/message';
import { isEventStream, readServerEvents } from '../http/event-stream';

/** In a stored multipart body, in place of the random one. */
export const BOUNDARY = 'retake-boundary';

export function store<Live extends Message>(live: Live, restore: (text: string) => string): Live {
  const { bytes, ...rest } = live;
  const message = mapStrings(rest as Live, restore);
  if (!bytes) return message;
  const text = restore(decodeBytes(bytes));
  // A chunk has no headers to tell by.
  const mayHoldEvents =
    message.event === 'chunk' || (message.event === 'response' && isEventStream(message.headers));
  const events = mayHoldEvents && !isBinary(text) ? readServerEvents(text) : undefined;
  if (message.event !== 'request') return { ...message, ...(events ?? readable(text, true)) };

  const type = headerOf(message.headers, 'content-type') ?? '';
  const boundary = /^multipart\/.*\bboundary="?([^";]+)/i.exec(type)?.[1];
  if (boundary === undefined) return { ...message, ...readable(text, false) };
  const headers = mapStrings(message.headers, (value) =>
    value === type ? value.replace(/(?<=\bboundary="?)[^";]+/i, BOUNDARY) : value,
  );
  return { ...message, headers, ...readable(text.replaceAll(`--${boundary}`, `--${BOUNDARY}`), false) };
}

export function serve<Stored extends Message>(stored: Stored, expand: (text: string) => string): Stored {
  return { ...mapStrings(stored, expand), bytes: encodeBytes(expand(contentOf(stored))) };
}

function isBinary(text: string): boolean {
  return !text.isWellFormed() || text.includes('\0');
}

/** With `exact`, JSON is stored as a value only if that prints as the same bytes again. */
function readable(text: string, exact: boolean): Content {
  if (text === '') return {};
  if (isBinary(text)) return { base64: encodeBytes(text).toString('base64') };
  const json = /^\s*[[{]/.test(text) ? parseValue(text) : undefined;
  if (json !== undefined) {
    if (!exact) return { json };
    const newline = text.endsWith('\n') || undefined;
    const spacings = [{}, { spaced: true }, { indent: /\n([ \t]+)/.exec(text)?.[1] }];
    const fitting = spacings
      .map((spacing) => ({ ...spacing, newline, json }))
      .find((content) => contentOf(content) === text);
    if (fitting) return fitting;
  }
  return text.includes('\n') ? storedContent(text) : { text };
}
