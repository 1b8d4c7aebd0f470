import type { Value } from '../../base/values';
import { parseValue } from '../../json/parse-value';
import { headerOf, type Headers } from '../../model/message';
import { printServerEvents, type ServerEvents } from '../../model/server-events';

const FIELD = /^(event|id|retry|data): (.*)$/s;

export function isEventStream(headers: Headers | undefined): boolean {
  return /^text\/event-stream\b/i.test(headerOf(headers, 'content-type') ?? '');
}

/** Cut after each blank line. */
export function splitEvents(text: string): string[] {
  return text.split(/(?<=\n\r?\n)/);
}

/** It prints as `text` again, since an event that would not stays a text. Undefined if none has its data as a field. */
export function readServerEvents(text: string): ServerEvents | undefined {
  if (!/^data: /m.test(text)) return undefined;
  const blocks = splitEvents(text);
  const crlf = blocks.some((block) => block.endsWith('\r\n\r\n')) || undefined;
  const read = blocks.map((block) => ({ block, ...fieldsIn(block) }));
  const printsAs = (block: string, fields: Value | undefined, spaced?: boolean) =>
    fields !== undefined && printServerEvents({ sse: [fields], crlf, spaced }) === block;
  const countOfJson = (spaced: boolean) =>
    read.filter(({ block, withJson }) => printsAs(block, withJson, spaced)).length;
  const spaced = countOfJson(true) > countOfJson(false) || undefined;
  const sse = read.map(
    ({ block, withJson, plain }) => [withJson, plain].find((each) => printsAs(block, each, spaced)) ?? block,
  );
  return sse.some((item) => item instanceof Map && item.has('data')) ? { crlf, spaced, sse } : undefined;
}

/** It passes over what no field can hold, such as a comment. */
function fieldsIn(block: string): { plain?: Map<string, Value>; withJson?: Map<string, Value> } {
  const plain = new Map<string, string>();
  for (const line of block.split(/\r?\n/)) {
    const [, name, value = ''] = FIELD.exec(line) ?? [];
    const earlier = name === 'data' ? plain.get(name) : undefined;
    if (name !== undefined) plain.set(name, earlier === undefined ? value : `${earlier}\n${value}`);
  }
  const data = plain.get('data') ?? '';
  const json = /^[[{]/.test(data) ? parseValue(data) : undefined;
  if (json !== undefined) return { plain, withJson: new Map<string, Value>(plain).set('data', json) };
  return plain.size > 0 ? { plain } : {};
}
