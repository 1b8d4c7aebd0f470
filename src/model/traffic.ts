import { excerpt } from '../base/display';
import { printValue, toValue } from '../base/values';
import type { Spacing, Value } from '../base/values';
import { contentOfFile } from './channels';
import { eventsIn } from './fixture';
import type { EventOf, Fixture, FixtureEvent } from './fixture';
import type { EventData } from './schema';
import { CONTENT_KEYS } from './traffic-schema';

export const PROTOCOLS = ['http', 'ws', 'grpc'] as const;

export type Protocol = (typeof PROTOCOLS)[number];
export type TrafficEvent = EventOf<Protocol>;

/** A body or frame as a fixture stores it. */
export interface Content extends Spacing {
  json?: Value;
  newline?: boolean;
  text?: string;
  lines?: string[];
  base64?: string;
}

/** One step of an exchange: an event's data with its JSON exact. On its way over the wire it has `bytes` as content. */
export type Message<Kind extends Protocol = Protocol> = {
  [Each in Kind]: Omit<EventData<Each>, 'json' | 'payload'> &
    Content & { kind: Each; payload?: Value; bytes?: Buffer };
}[Kind];

export type Headers = NonNullable<Message['headers']>;

export function isTraffic(event: FixtureEvent): event is TrafficEvent {
  return PROTOCOLS.some((protocol) => protocol === event.kind);
}

export function trafficOf(fixture: Fixture): TrafficEvent[] {
  return eventsIn(fixture).filter(isTraffic);
}

export function readMessage({ kind, exact, data }: TrafficEvent): Message {
  const key = kind === 'grpc' ? 'payload' : 'json';
  const value = exact instanceof Map ? exact.get(key) : undefined;
  // A gRPC event may hold any other key, unchecked, and none of those is its content.
  const isForeign = (name: string) =>
    kind === 'grpc' && name !== 'base64' && CONTENT_KEYS.some((each) => each === name);
  const own = Object.fromEntries(Object.entries(data).filter(([name]) => !isForeign(name)));
  return { ...own, kind, ...(value !== undefined && { [key]: toValue(value) }) } as Message;
}

/** The body or frame as it goes over the wire, apart from placeholders and compression. */
export function contentOf({ json, indent, spaced, newline, text, lines, base64 }: Content): string {
  if (json !== undefined)
    return printValue(json, { indent, spaced: Boolean(indent) || spaced }) + (newline ? '\n' : '');
  return text ?? contentOfFile({ lines, base64 });
}

export function headerOf(headers: Headers | undefined, name: string): string | undefined {
  const values = Object.entries(headers ?? {}).flatMap(([key, value]) =>
    key.toLowerCase() === name ? value : [],
  );
  return values.length > 0 ? values.join(', ') : undefined;
}

/** Whether the program sends it. */
export function isOutbound(event: TrafficEvent): boolean {
  return (
    ['request', 'open', 'send'].includes(event.data.event) ||
    (event.kind === 'ws' && event.data.event === 'close' && event.data.by === 'client')
  );
}

/** What an exchange is called, given its first step: such as `GET /notes` or `ListSwaps`. */
export function callName(opening: Message): string {
  if (opening.kind === 'grpc') return excerpt(opening.method.slice(opening.method.lastIndexOf('/') + 1));
  const [path = ''] = (opening.path ?? '').split('?', 1);
  return excerpt(`${opening.kind === 'http' ? (opening.method ?? '') : 'WebSocket'} ${path}`);
}

/** One visible line that starts with an arrow: `→` from the program, `←` to it, `✗` for a failure. */
export function describeTraffic(event: TrafficEvent): string {
  const line = (...words: (string | number | undefined)[]) =>
    excerpt(words.filter((word) => word !== undefined).join(' '), 300);
  const arrow = isOutbound(event) ? '→' : '←';
  switch (event.kind) {
    case 'grpc':
      return line(event.data.event === 'error' ? '✗' : arrow, event.data.method);
    case 'http': {
      const { event: step, method, path, status, error } = event.data;
      if (step === 'reset' || step === 'cut') return line('✗', `connection ${step}`, error);
      return step === 'request' ? line(arrow, method, path) : line(arrow, status ?? step);
    }
    case 'ws': {
      const { event: step, path, status, code, reason, binary, error } = event.data;
      if (step === 'reset' || step === 'refuse') return line('✗', `connection ${step}`, status, error);
      if (step === 'send' || step === 'recv') return line(arrow, binary ? 'binary frame' : 'frame');
      return line(arrow, step, path, code, reason);
    }
  }
}

/** What a step carries, for a person to read. */
export function readableContent(message: Message): string {
  const value = message.payload ?? message.json;
  if (message.kind === 'grpc' && message.error !== undefined) return message.error;
  return value === undefined ? contentOf(message) : printValue(value, { indent: '  ' });
}
