import { printValue, type Value } from '../base/values';

/** A stream of server-sent events as a fixture stores it. */
export interface ServerEvents {
  /** Each is an event's fields in their order, or a text that is sent as it is. */
  sse?: Value[];
  /** Its lines end in CRLF. */
  crlf?: boolean;
  /** A space follows each comma and colon of its JSON. */
  spaced?: boolean;
}

export function printServerEvents({ sse = [], crlf, spaced }: ServerEvents): string {
  const eol = crlf ? '\r\n' : '\n';
  const linesOf = ([name, value]: [string, Value]) =>
    (typeof value === 'string' ? value : printValue(value, { spaced }))
      .split('\n')
      .map((line) => `${name}: ${line}${eol}`);
  const print = (item: Value) =>
    item instanceof Map ? [...item].flatMap(linesOf).join('') + eol : typeof item === 'string' ? item : '';
  return sse.map(print).join('');
}
