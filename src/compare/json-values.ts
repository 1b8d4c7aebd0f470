import { createScanner, type Node } from 'jsonc-parser';
import { MAX_NESTING } from '../base/limits';
import { rawText } from '../json/document';
import { parseStrictly } from '../json/parse-value';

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

const TOKEN = /^(?:[-\d\s"[\]{}:,]|(?:true|false|null)$)/;
const LINE_END = /[ \t\r]*(?:\n|$)/y;

/** The outermost objects and arrays, wherever they stand. */
export function findJsonValues(text: string): JsonValue[] {
  const values: JsonValue[] = [];
  const opener = /[[{]/g;
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    const json = text.slice(match.index, closingOf(text, match.index));
    const tree = json && parseStrictly(json);
    if (!tree) continue;
    const value = valueOf(json, tree, match.index);
    opener.lastIndex = LINE_END.lastIndex = value.end;
    // "[ ] milk" and "[ 1] started" are prose, in which spacing counts.
    if (value.meaning.includes('"') || LINE_END.test(text)) values.push(value);
  }
  return values;
}

/** Just past the bracket that closes the one at `start`, or `start` itself if anything but JSON's tokens comes first. */
function closingOf(text: string, start: number): number {
  const scanner = createScanner(text, false);
  scanner.setPosition(start);
  for (let depth = 0, at = start; at < text.length && depth <= MAX_NESTING; at = scanner.getPosition()) {
    const first = text.charAt(at);
    // To scan an unclosed comment would take the rest of the text, once for each bracket.
    if (first === '/') break;
    scanner.scan();
    if (scanner.getTokenError() || !TOKEN.test(text.slice(at, scanner.getPosition()))) break;
    if ('[{'.includes(first)) depth++;
    else if (']}'.includes(first) && --depth === 0) return at + 1;
  }
  return start;
}

/** `json` stands at `origin` in the text. */
function valueOf(json: string, node: Node, origin: number): JsonValue {
  const [start, end] = [origin + node.offset, origin + node.offset + node.length];
  if (!node.children)
    return { kind: 'scalar', start, end, members: [], meaning: rawText(json, node), outline: '.' };
  const members = node.children.map((item) => {
    const [key, value = item] = item.type === 'property' ? (item.children ?? []) : [];
    return {
      start: origin + item.offset,
      key: key ? rawText(json, key) : '',
      value: valueOf(json, value, origin),
    };
  });
  const [kind, open, close] =
    node.type === 'object' ? (['object', '{', '}'] as const) : (['array', '[', ']'] as const);
  const ordered = kind === 'object' ? members.toSorted((a, b) => (a.key < b.key ? -1 : 1)) : members;
  const joined = (part: 'meaning' | 'outline') =>
    open + ordered.map(({ key, value }) => key + value[part]).join() + close;
  return { kind, start, end, members, meaning: joined('meaning'), outline: joined('outline') };
}
