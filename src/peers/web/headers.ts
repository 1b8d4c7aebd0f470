import { groupHeaders, type Headers } from '../../model/message';

/** They are about one connection, and each side of a proxy has its own. */
const OF_THE_HOP = ['connection', 'keep-alive', 'proxy-connection', 'upgrade', 'te', 'host'];

/** Names keep their case and order, so that a program that prints them prints the same. */
export function headersFrom(raw: readonly string[], ...without: string[]): Headers | undefined {
  const headers = groupHeaders(raw, (name) => ![...OF_THE_HOP, ...without].includes(name.toLowerCase()));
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
