import type { JSONPath } from 'jsonc-parser';
import { findNodeAtLocation } from 'jsonc-parser';
import type * as v from 'valibot';
import { isRecord } from '../base/checks';
import type { Parsed } from '../base/source';
import type { JsonDocument } from '../json/document';
import { valueOfNode } from '../json/parse-value';
import { dottedPath, validate, valueAt } from '../json/validate';
import type { Message } from '../model/message';
import type { Request } from '../model/replies';
import { readMessage, type TrafficEvent } from '../model/traffic';
import { CONTENT_KEYS } from '../model/traffic-schema';
import type { Placeholders } from '../project/placeholders';
import { protocolOf, type ProtocolName } from './protocols';

/** How one exchange takes scripted answers. */
export interface Answerer {
  /** Whether a message from the program is one that a reply is asked about. */
  isRequest(message: Message): boolean;
  /** What follows at once on a message that is no request. */
  react?(message: Message): Message[];
  /** The messages that an answer puts on the line. It throws what a user can correct. */
  read(answer: GivenAnswer): Message[];
  /** The events after which nothing more can be sent. */
  endings: readonly string[];
}

export interface GivenAnswer {
  /** Has the answer at `ANSWER`. */
  document: JsonDocument;
  request: Request;
  /** Counts the peer's scripted requests, from 1. */
  number: number;
  placeholders: Placeholders;
}

/** Messages name the parts of an answer by their paths, so it stands under a key. */
export const ANSWER = 'answer';

export interface Item {
  path: JSONPath;
  data: Record<string, unknown>;
}

/** An answer is one object, or a list of them. */
export function itemsOf(document: JsonDocument): Item[] {
  const answer = valueAt(document, [ANSWER]);
  return [answer].flat().map((data: unknown, index) => {
    const path = Array.isArray(answer) ? [ANSWER, index] : [ANSWER];
    if (isRecord(data)) return { path, data };
    throw new Error(
      `"${dottedPath(path)}" must be an object, such as {"status": 200, "text": "ok"} or {"type": "text", "text": "ok"}.`,
    );
  });
}

export function orThrow<T>(parsed: Parsed<T>): T {
  if (parsed.ok) return parsed.value;
  throw new Error(parsed.problems[0].message);
}

/** The recording decides these. */
const OF_THE_REQUEST = ['peer', 'id', 'checked', 'origin', 'path', 'args', 'cwd', 'env'];

/** An item as an event's data, with `defaults` for the keys that it lacks. Its event must be one of `events`. */
export function readEvent<Kind extends ProtocolName>(
  kind: Kind,
  document: JsonDocument,
  { path, data: given }: Item,
  defaults: object,
  events: readonly string[],
): Message<Kind> {
  const data: Record<string, unknown> = { ...defaults, ...given };
  if (!events.includes(String(data.event)))
    throw new Error(
      `"${dottedPath([...path, 'event'])}" must be ${events.map((event) => `"${event}"`).join(' or ')} here.`,
    );
  const stray = OF_THE_REQUEST.find((key) => key in given);
  if (stray) throw new Error(`"${dottedPath([...path, stray])}" is no part of an answer. Remove it.`);
  orThrow(validate(document, path, protocolOf(kind).schema as v.GenericSchema<typeof data>, data));
  const node = findNodeAtLocation(document.tree, path);
  const exact = node && valueOfNode(document.source.text, node);
  return readMessage({ kind, data, exact } as TrafficEvent) as Message<Kind>;
}

/** Messages in a fixture's form as they would come from a server, with `bytes` as their only content. */
export function asLive(messages: readonly Message[], placeholders: Placeholders): Message[] {
  return messages.map((message, index) => {
    const expand = (text: string) => placeholders.expand(text);
    const served = protocolOf(message.kind).serve(message, expand, index < messages.length - 1);
    return Object.fromEntries(
      Object.entries(served).filter(([key]) => !CONTENT_KEYS.includes(key)),
    ) as Message;
  });
}
