import { splitLines } from '../../base/lines';
import { unlessThrown } from '../../base/unless-thrown';
import { toValue, type Value } from '../../base/values';
import { parseValue } from '../../json/parse-value';
import { contentOf, headerOf, type Message } from '../../model/message';
import type { RequestRules } from '../protocol';
import { BOUNDARY } from './stored';

export function targetOf(target: string, rules: RequestRules): object {
  const [path, query = ''] = target.split(/\?(.*)/s, 2);
  const pairs = pairsOf(query).map(([name, value]): Pair => [
    name,
    typeof value === 'string' ? rules.comparable(name, value) : value,
  ]);
  return { path, query: byName(pairs) };
}

/** One spelling for each server. */
export function serverOf({ origin }: Message<'http' | 'ws'>): object {
  return { origin: origin?.toLowerCase().replace(/^(http:.*|ws:.*):80$|^(https:.*|wss:.*):443$/, '$1$2') };
}

export function bodyOf(message: Message): object {
  const text = contentOf(message);
  const json = message.json === undefined ? parseValue(text) : message.json;
  if (json !== undefined) return { json };
  if (text === '') return {};
  const type = headerOf(message.headers, 'content-type') ?? '';
  if (type.includes('x-www-form-urlencoded') && /^[^\s=&]+=\S*$/.test(text))
    return { form: byName(pairsOf(text)) };
  const parts = text.split(`--${BOUNDARY}`);
  if (parts.length < 3 || parts[0] !== '' || parts.at(-1)?.trim() !== '--') return { text: splitLines(text) };
  return { form: byName(parts.slice(1, -1).map(partOf)) };
}

type Pair = [name: string, value: Value];

function partOf(part: string): Pair {
  const [head = '', content = ''] = part.split(/\r\n\r\n(.*)/s, 2);
  const name = /\bname="([^"]*)"/.exec(head)?.[1] ?? '';
  const value = content.replace(/\r\n$/, '');
  if (head.toLowerCase() === `\r\ncontent-disposition: form-data; name="${name.toLowerCase()}"`)
    return [name, value];
  return [name, toValue({ head: head.trim(), content: splitLines(value) })];
}

/** `URLSearchParams` would make all bytes that are not UTF-8 equal, and "a" equal to "a=". */
function pairsOf(query: string): Pair[] {
  const decode = (text: string) => unlessThrown(() => decodeURIComponent(text.replaceAll('+', ' '))) ?? text;
  return query
    .split('&')
    .filter(Boolean)
    .map((pair) => {
      const [name = '', value] = pair.split(/=(.*)/s, 2);
      return [decode(name), value === undefined ? null : decode(value)];
    });
}

/** The order of different names does not count, and that of one name's values does. */
function byName(pairs: readonly Pair[]): Map<string, Value> {
  const fields = new Map<string, Value>();
  for (const [name, value] of pairs) {
    const known = fields.get(name);
    if (Array.isArray(known)) known.push(value);
    else fields.set(name, known === undefined ? value : [known, value]);
  }
  return fields;
}
