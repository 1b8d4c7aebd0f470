import { MAX_NESTING } from '../base/limits';

/** A JSON value in a text. Scalars and keys are compared as they are spelt, so big integers stay exact. */
export interface JsonValue {
  kind: 'object' | 'array' | 'scalar';
  start: number;
  end: number;
  members: JsonMember[];
  /** Equal for values that differ only in spacing and key order. */
  meaning: string;
  /** Equal for values that differ only in that, and in their scalars. */
  outline: string;
}

export interface JsonMember {
  start: number;
  /** With its quotes. Empty in an array. */
  key: string;
  value: JsonValue;
}

const PLAIN = String.raw`[ !#-[\]-\uffff]*`;
const STRING = String.raw`"${PLAIN}(?:\\(?:["\\/bfnrt]|u[\da-fA-F]{4})${PLAIN})*"`;
const KEY = new RegExp(STRING, 'y');
const SCALAR = new RegExp(
  String.raw`${STRING}|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null`,
  'y',
);
const BLANKS = /[ \t\r\n]*/y;
const LINE_END = /[ \t\r]*(?:\n|$)/y;

/** The outermost objects and arrays, wherever they stand. */
export function findJsonValues(text: string): JsonValue[] {
  const values: JsonValue[] = [];
  const opener = /[[{]/g;
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    const value = readValue(text, match.index, 0);
    if (!value) continue;
    // "[ ] milk" and "[ 1] started" are prose, in which spacing counts.
    if (value.meaning.includes('"') || tokenAt(LINE_END, text, value.end) !== undefined) values.push(value);
    opener.lastIndex = value.end;
  }
  return values;
}

function tokenAt(pattern: RegExp, text: string, offset: number): string | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0];
}

function skipBlanks(text: string, offset: number): number {
  return offset + (tokenAt(BLANKS, text, offset)?.length ?? 0);
}

function readValue(text: string, start: number, depth: number): JsonValue | undefined {
  if (text[start] !== '{' && text[start] !== '[') {
    const meaning = tokenAt(SCALAR, text, start);
    if (meaning === undefined) return undefined;
    return { kind: 'scalar', start, end: start + meaning.length, members: [], meaning, outline: '.' };
  }
  if (depth >= MAX_NESTING) return undefined;
  const [kind, open, close] =
    text[start] === '{' ? (['object', '{', '}'] as const) : (['array', '[', ']'] as const);
  const members: JsonMember[] = [];
  let at = skipBlanks(text, start + 1);
  while (text[at] !== close) {
    if (members.length > 0) {
      if (text[at] !== ',') return undefined;
      at = skipBlanks(text, at + 1);
    }
    const member = readMember(text, at, kind === 'object', depth + 1);
    if (!member) return undefined;
    members.push(member);
    at = skipBlanks(text, member.value.end);
  }
  // Where a key repeats, order decides which value a reader gets.
  if (
    kind === 'object' &&
    new Set<unknown>(members.map(({ key }): unknown => JSON.parse(key))).size < members.length
  )
    return undefined;
  const ordered = kind === 'object' ? members.toSorted((a, b) => (a.key < b.key ? -1 : 1)) : members;
  const joined = (part: 'meaning' | 'outline') =>
    open + ordered.map(({ key, value }) => key + value[part]).join() + close;
  return { kind, start, end: at + 1, members, meaning: joined('meaning'), outline: joined('outline') };
}

function readMember(text: string, start: number, keyed: boolean, depth: number): JsonMember | undefined {
  const key = keyed ? tokenAt(KEY, text, start) : '';
  if (key === undefined) return undefined;
  const colon = skipBlanks(text, start + key.length);
  if (keyed && text[colon] !== ':') return undefined;
  const value = readValue(text, keyed ? skipBlanks(text, colon + 1) : start, depth);
  return value && { start, key, value };
}
