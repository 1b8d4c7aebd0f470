import type { Headers } from '../../model/message';

/** They are about one connection, and each side of a proxy has its own. */
const OF_THE_HOP = ['connection', 'keep-alive', 'proxy-connection', 'upgrade', 'te', 'host'];

/** Names keep their case and order, so that a program that prints them prints the same. */
export function headersFrom(raw: readonly string[], ...without: string[]): Headers | undefined {
  const headers = new Map<string, string | string[]>();
  for (let at = 0; at < raw.length; at += 2) {
    const [name = '', value = ''] = [raw[at], raw[at + 1]];
    const known = headers.get(name);
    if ([...OF_THE_HOP, ...without].includes(name.toLowerCase())) continue;
    headers.set(name, known === undefined ? value : [known, value].flat());
  }
  return headers.size > 0 ? Object.fromEntries(headers) : undefined;
}

/** As pairs of name and value, with `changes` made in place. An undefined value takes a header out. */
export function headerPairs(
  headers: Headers | undefined,
  changes: Record<string, string | undefined> = {},
): [string, string][] {
  const pending = new Map(Object.entries(changes));
  const pairs = Object.entries(headers ?? {}).flatMap(([name, values]): [string, string | undefined][] => {
    const key = name.toLowerCase();
    if (!Object.hasOwn(changes, key)) return [values].flat().map((value) => [name, value]);
    return pending.delete(key) ? [[name, changes[key]]] : [];
  });
  return [...pairs, ...pending].filter((pair): pair is [string, string] => pair[1] !== undefined);
}

/** Node garbles or rejects a file name that is not ASCII if it has seen the length before it. */
export function safelyOrdered(pairs: [string, string][]): [string, string][] {
  const isLength = ([name]: [string, string]) => Number(name.toLowerCase() === 'content-length');
  return pairs.some(([name, value]) => name.toLowerCase() === 'content-disposition' && /[^ -~]/.test(value))
    ? pairs.toSorted((a, b) => isLength(a) - isLength(b))
    : pairs;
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
