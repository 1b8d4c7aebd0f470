import { decodeBytes } from '../base/bytes';
import { printValue, type Spacing, type Value } from '../base/values';
import type { ProtocolName } from '../peers/protocols';
import type { EventData } from './schema';
import { printServerEvents, type ServerEvents } from './server-events';

/** A body or frame as a fixture stores it. */
export interface Content extends Spacing, ServerEvents {
  json?: Value;
  newline?: boolean;
  text?: string;
  lines?: string[];
  base64?: string;
}

export type Headers = Record<string, string | string[]>;

/** These mean the same in every protocol that has them, so shared code may read them. */
interface SharedFields {
  method?: string;
  /** The part of a URL after the host. */
  path?: string;
  headers?: Headers;
  trailers?: Headers;
  /** The body goes on in the next message. */
  open?: boolean;
}

/** What an event's data and its message have in common. */
export type MessageFields<Kind extends ProtocolName = ProtocolName> = {
  [Each in Kind]: Omit<EventData<Each>, 'json' | 'payload' | 'sse'> & SharedFields;
}[Kind];

/** One step of an exchange: an event's data with its JSON exact. On its way over the wire it has `bytes` as content. */
export type Message<Kind extends ProtocolName = ProtocolName> = {
  [Each in Kind]: MessageFields<Each> & Content & { kind: Each; payload?: Value; bytes?: Buffer };
}[Kind];

/** The body or frame as it goes over the wire, apart from placeholders and compression. */
export function contentOf(content: Content): string {
  const { json, indent, spaced, newline, sse, text, lines, base64 } = content;
  if (sse) return printServerEvents(content);
  if (json !== undefined)
    return printValue(json, { indent, spaced: Boolean(indent) || spaced }) + (newline ? '\n' : '');
  return (
    text ?? (base64 === undefined ? (lines?.join('') ?? '') : decodeBytes(Buffer.from(base64, 'base64')))
  );
}

export function headerOf(headers: Headers | undefined, name: string): string | undefined {
  const values = Object.entries(headers ?? {}).flatMap(([key, value]) =>
    key.toLowerCase() === name ? value : [],
  );
  return values.length > 0 ? values.join(', ') : undefined;
}

/** `change` gets each name in lower case, and may return several values for one, or none. */
export function mapHeaders(
  headers: Headers | undefined,
  change: (name: string, value: string) => string | string[],
): Headers | undefined {
  if (!headers) return undefined;
  const entries = Object.entries(headers).map(([name, values]) => {
    const each = (value: string) => change(name.toLowerCase(), value);
    return [name, Array.isArray(values) ? values.flatMap(each) : each(values)] as const;
  });
  return Object.fromEntries(entries.filter(([, values]) => !Array.isArray(values) || values.length > 0));
}

/** From Node's flat list of names and values. */
export function groupHeaders(raw: readonly string[], isKept: (name: string, value: string) => boolean) {
  const headers = new Map<string, string | string[]>();
  for (let at = 0; at < raw.length; at += 2) {
    const [name = '', value = ''] = [raw[at], raw[at + 1]];
    const known = headers.get(name);
    if (isKept(name, value)) headers.set(name, known === undefined ? value : [known, value].flat());
  }
  return headers;
}
