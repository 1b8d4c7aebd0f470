import { decodeBytes, encodeBytes } from '../base/bytes';
import { mapStrings } from '../base/values';
import { BOUNDARY } from '../compare/requests';
import { parseValue } from '../json/parse-value';
import { storedContent } from '../model/draft';
import { contentOf, headerOf } from '../model/traffic';
import type { Content, Message } from '../model/traffic';
import type { Placeholders } from '../project/placeholders';
import { isSent } from '../secrets/credentials';
import { mapTexts } from './grpc/texts';

/** A message from the wire as a fixture stores it. Its credentials must have been redacted. */
export function storedMessage(live: Message, placeholders: Placeholders): Message {
  const restore = (text: string) => placeholders.restore(text, isSent(live) ? 'request' : 'elsewhere');
  if (live.kind === 'grpc') {
    const { bytes, ...rest } = live;
    const base64 = live.payload === undefined ? bytes?.toString('base64') : undefined;
    return mapTexts({ ...rest, base64 }, restore);
  }
  const { bytes, ...rest } = live;
  const message = mapStrings(rest as Message, restore);
  if (!bytes) return message;
  const text = restore(decodeBytes(bytes));
  if (message.event !== 'request') return { ...message, ...readable(text, true) };

  const type = headerOf(message.headers, 'content-type') ?? '';
  const boundary = /^multipart\/.*\bboundary="?([^";]+)/i.exec(type)?.[1];
  if (boundary === undefined) return { ...message, ...readable(text, false) };
  const headers = mapStrings(message.headers, (value) =>
    value === type ? value.replace(/(?<=\bboundary="?)[^";]+/i, BOUNDARY) : value,
  );
  return { ...message, headers, ...readable(text.replaceAll(`--${boundary}`, `--${BOUNDARY}`), false) };
}

/** A stored message as it goes over the wire in this run. */
export function servedMessage(stored: Message, placeholders: Placeholders): Message {
  const expand = (text: string) => placeholders.expand(text);
  if (stored.kind === 'grpc') {
    const served = mapTexts(stored, expand);
    return { ...served, bytes: Buffer.from(served.base64 ?? '', 'base64') };
  }
  return { ...mapStrings(stored, expand), bytes: encodeBytes(expand(contentOf(stored))) };
}

/** With `exact`, JSON is stored as a value only if that prints as the same bytes again. */
function readable(text: string, exact: boolean): Content {
  if (text === '') return {};
  if (!text.isWellFormed() || text.includes('\0')) return { base64: encodeBytes(text).toString('base64') };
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
