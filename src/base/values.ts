import { isRecord } from './checks';

/** JSON that is printed exactly as it is spelt here. */
export class Verbatim {
  constructor(readonly spelling: string) {}
}

/** A JSON number as it is spelt, since big integers that differ can parse to one double. */
export class Numeral extends Verbatim {
  /** Equal for numerals of one value, such as 1000, 1e3 and 1000.0. */
  get meaning(): string {
    const [, sign, whole = '', fraction = '', exponent = '0'] =
      /^(-?)(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/.exec(this.spelling) ?? [];
    const digits = (whole + fraction).replace(/^0+/, '');
    let end = digits.length;
    while (digits[end - 1] === '0') end--;
    if (end === 0) return '0';
    return `${sign ?? ''}${digits.slice(0, end)}e${BigInt(exponent) + BigInt(digits.length - end - fraction.length)}`;
  }
}

/** JSON with nothing lost. An object is a Map, which keeps any key, and in its place. */
export type Value = null | boolean | string | Numeral | Value[] | Map<string, Value>;

export type ValuePath = (string | number)[];

export interface Spacing {
  /** One level of indentation. */
  indent?: string;
  /** The line break. Without it or an `indent`, all is on one line. */
  eol?: string;
  /** A space follows each colon, and each comma within a line. It does by default where there is an `indent`. */
  spaced?: boolean;
}

/** As `JSON.stringify`, for plain data that may hold values and verbatim parts. Later lines start with `margin`. */
export function printValue(value: unknown, spacing: Spacing = {}, margin = ''): string {
  if (value instanceof Verbatim) return value.spelling;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  const { indent = '', eol = indent && '\n', spaced = indent !== '' } = spacing;
  const [inner, space] = [margin + indent, spaced ? ' ' : ''];
  const items = Array.isArray(value)
    ? value.map((item) => printValue(item, spacing, inner))
    : entriesOf(value).map(
        ([key, item]) => `${JSON.stringify(key)}:${space}${printValue(item, spacing, inner)}`,
      );
  const [open, close] = Array.isArray(value) ? ['[', ']'] : ['{', '}'];
  if (eol === '' || items.length === 0) return open + items.join(`,${space}`) + close;
  return open + eol + inner + items.join(`,${eol}${inner}`) + eol + margin + close;
}

export function toValue(plain: unknown): Value {
  if (typeof plain === 'number') return new Numeral(JSON.stringify(plain));
  if (Array.isArray(plain)) return plain.map(toValue);
  if (plain instanceof Numeral || !isRecord(plain)) return (plain ?? null) as Value;
  return new Map(entriesOf(plain).map(([key, item]) => [key, toValue(item)]));
}

export function withSortedKeys(value: Value): Value {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!(value instanceof Map)) return value;
  return new Map([...value.keys()].sort().map((key) => [key, withSortedKeys(value.get(key) ?? null)]));
}

/** The same plain data or value, with each string in it, but no key, passed through `change`. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapStrings(item, change)) as T;
  if (value instanceof Numeral || value instanceof Uint8Array || !isRecord(value)) return value;
  const entries = entriesOf(value).map(([key, item]) => [key, mapStrings(item, change)] as const);
  return (value instanceof Map ? new Map(entries) : Object.fromEntries(entries)) as T;
}

/** Of an object or a Map, without those that are undefined. */
export function entriesOf(value: object): [string, unknown][] {
  const entries = value instanceof Map ? [...(value as Map<string, unknown>)] : Object.entries(value);
  return entries.filter(([, item]) => item !== undefined);
}
