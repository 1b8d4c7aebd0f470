import { excerpt } from '../base/display';
import { printValue, toValue } from '../base/values';
import type { Description } from '../peers/protocol';
import { protocolOf, PROTOCOLS, type ProtocolName } from '../peers/protocols';
import { eventsIn, type EventOf, type Fixture, type FixtureEvent } from './fixture';
import { contentOf, type Message } from './message';
import { CONTENT_KEYS } from './traffic-schema';

export type TrafficEvent = EventOf<ProtocolName>;

/** In place of a peer's name, for the calls that go through the proxy. No peer can have it. */
export const PROXY = '*';

/** For a message: what in the config has the rules for a peer's calls. */
export function describePeer(name: string): string {
  return name === PROXY ? '"proxy"' : `peer "${name}"`;
}

/** The server that a call through the proxy is for, given its first step. */
export function originOf(opening: object): string | undefined {
  return 'origin' in opening && typeof opening.origin === 'string' ? opening.origin : undefined;
}

export function isTraffic(event: FixtureEvent): event is TrafficEvent {
  return Object.hasOwn(PROTOCOLS, event.kind);
}

export function trafficOf(fixture: Fixture): TrafficEvent[] {
  return eventsIn(fixture).filter(isTraffic);
}

export function readMessage({ kind, exact, data }: TrafficEvent): Message {
  const isEncoded = protocolOf(kind).bodies === 'encoded';
  const key = isEncoded ? 'payload' : 'sse' in data ? 'sse' : 'json';
  const value = exact instanceof Map ? exact.get(key) : undefined;
  // An event may hold other keys, unchecked, and none of those is its content.
  const isForeign = (name: string) =>
    isEncoded && name !== 'base64' && CONTENT_KEYS.some((each) => each === name);
  const own = Object.fromEntries(Object.entries(data).filter(([name]) => !isForeign(name)));
  return { ...own, kind, ...(value !== undefined && { [key]: toValue(value) }) } as Message;
}

export function descriptionOf({ kind, data }: TrafficEvent): Description {
  return protocolOf(kind).describe(data);
}

/** Whether the program sends it. */
export function isOutbound(event: TrafficEvent): boolean {
  return descriptionOf(event).outbound;
}

/** What an exchange is called, given its first step: such as `GET /notes` or `ListSwaps`. */
export function callName(opening: Message): string {
  return protocolOf(opening.kind).callName(opening);
}

/** One visible line that starts with an arrow: `→` from the program, `←` to it, `✗` for a failure. */
export function describeTraffic(event: TrafficEvent, brief = false): string {
  const { outbound, failure, words, label } = descriptionOf(event);
  const arrow = failure === 'broken' ? '✗' : outbound ? '→' : '←';
  const shown = brief && label !== undefined ? [label] : words.filter((word) => word !== undefined);
  return excerpt([arrow, ...shown].join(' '), 300);
}

/** What a step carries, for a person to read. */
export function readableContent(message: Message): string {
  const value = message.payload ?? message.json;
  const { detail } = protocolOf(message.kind).describe(message);
  return detail ?? (value === undefined ? contentOf(message) : printValue(value, { indent: '  ' }));
}
