import {
  findNodeAtLocation,
  printParseErrorCode,
  visit,
  type JSONPath,
  type Node,
  type NodeType,
  type ParseOptions,
} from 'jsonc-parser';
import { MAX_NESTING } from '../base/limits';
import { errorAt, failure, placeOf, type Parsed, type Place, type Source, type Span } from '../base/source';

/** A parsed file that still knows where each value stands. */
export interface JsonDocument {
  source: Source;
  tree: Node;
}

interface GrowingNode {
  type: NodeType;
  offset: number;
  length: number;
  value?: unknown;
  parent?: GrowingNode;
  children?: GrowingNode[];
}

/** More than the recorder can fit in the largest file. A denser file could fill the heap, which ends the process. */
const MAX_VALUES = 6_000_000;

class Refusal extends Error {
  constructor(
    message: string,
    readonly span: Span,
  ) {
    super(message);
  }
}

const SYNTAX_ADVICE: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'this is not a JSON value. Put text in double quotes.',
  InvalidNumberFormat: 'this number is malformed. Correct it.',
  PropertyNameExpected: 'a key is missing here. Write one in double quotes.',
  ValueExpected: 'a value is missing here. Add one.',
  ColonExpected: 'a colon is missing before this. Add it.',
  CommaExpected: 'a comma is missing before this. Add it.',
  CloseBraceExpected: 'an object is never closed. Add the missing "}".',
  CloseBracketExpected: 'an array is never closed. Add the missing "]".',
  EndOfFileExpected: 'there is more text after the document. Remove it.',
  InvalidCommentToken: 'comments are not allowed here. Remove this one.',
  UnexpectedEndOfComment: 'this comment is never closed. End it with "*/".',
  UnexpectedEndOfString: 'this string is never closed. End it with a double quote on the same line.',
  UnexpectedEndOfNumber: 'this number is cut short. Complete it.',
  InvalidUnicode: 'this string has a malformed \\u escape. Give it four hex digits.',
  InvalidEscapeCharacter: 'this string has an unknown escape. Write a backslash as "\\\\".',
  InvalidCharacter: 'this string holds a raw control character. Escape it, as in "\\t" or "\\u001b".',
};

/**
 * Stops at the first fault, where `parseTree` would guess its way on, recurse without bound,
 * and let a repeated key hide another.
 */
export function parseJson(
  source: Source,
  options: ParseOptions = { allowTrailingComma: true },
): Parsed<JsonDocument> {
  try {
    return { ok: true, value: { source, tree: buildTree(source.text, options) } };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { message, span } = findCause(source.text, error.span) ?? error;
    return failure(errorAt(placeOf(source, span), message));
  }
}

/** What git or an editor did to the file, where that says more than the syntax error at `fault`. */
function findCause(text: string, fault: Span): { message: string; span: Span } | undefined {
  const conflict = /^(?:[<>|]{7}(?: .*)?|={7})$/m.exec(text);
  if (conflict) {
    const span = { offset: conflict.index, length: conflict[0].length };
    return { message: 'the file has an unresolved merge conflict. Resolve it.', span };
  }
  if (text.startsWith('version https://git-lfs.'))
    return { message: 'the file is only a Git LFS pointer. Fetch it with "git lfs pull".', span: fault };
  const first = rawText(text, fault).charAt(0);
  const span = { offset: fault.offset, length: 1 };
  if (/[“”„‘’]/.test(first))
    return { message: 'invalid JSON: this is a curly quote. Use straight double quotes.', span };
  if (!/[\p{Z}\p{Cc}\p{Cf}]/u.test(first)) return undefined;
  const code = first.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  return { message: `invalid JSON: an invisible character (U+${code}) stands here. Remove it.`, span };
}

function buildTree(text: string, options: ParseOptions): Node {
  const top: GrowingNode = { type: 'array', offset: 0, length: 0, children: [] };
  const keysByDepth: Set<string>[] = [];
  let current = top;
  let values = 0;

  const count = (offset: number, length: number) => {
    if (++values <= MAX_VALUES) return;
    const message = `the file holds more than the limit of ${MAX_VALUES / 1e6} million values. Make it shorter.`;
    throw new Refusal(message, { offset, length });
  };
  // A node is made with all its keys, since one that is added later costs each line of a long output 40 bytes more.
  const parent = () => (current === top ? undefined : current);
  const add = (node: GrowingNode) => {
    current.children?.push(node);
    return node;
  };
  const leave = (end: number) => {
    current.length = end - current.offset;
    current = current.parent ?? top;
  };
  const endValue = (end: number) => {
    if (current.type === 'property') leave(end);
  };
  const open = (type: NodeType) => (offset: number, length: number) => {
    if (keysByDepth.push(new Set()) > MAX_NESTING) {
      const message = `values nest deeper than the limit of ${MAX_NESTING} levels. Flatten them.`;
      throw new Refusal(message, { offset, length });
    }
    count(offset, length);
    current = add({ type, offset, length, children: [], parent: parent() });
  };
  const close = (offset: number, length: number) => {
    keysByDepth.pop();
    leave(offset + length);
    endValue(offset + length);
  };

  visit(
    text,
    {
      onObjectBegin: open('object'),
      onArrayBegin: open('array'),
      onObjectEnd: close,
      onArrayEnd: close,
      onObjectProperty(key, offset, length) {
        const keys = keysByDepth.at(-1);
        if (keys?.has(key)) {
          throw new Refusal(`the key ${JSON.stringify(key)} appears twice. Remove one.`, { offset, length });
        }
        keys?.add(key);
        current = add({ type: 'property', offset, length, children: [], parent: parent() });
        add({ type: 'string', offset, length, value: key, parent: parent() });
      },
      onLiteralValue(value: string | number | boolean | null, offset, length) {
        count(offset, length);
        add({
          type: value === null ? 'null' : (typeof value as NodeType),
          offset,
          length,
          value,
          parent: parent(),
        });
        endValue(offset + length);
      },
      onError(code, offset, length) {
        const advice = SYNTAX_ADVICE[printParseErrorCode(code)] ?? 'correct the syntax here.';
        throw new Refusal(`invalid JSON: ${advice}`, { offset, length });
      },
    },
    { ...options, allowEmptyContent: true },
  );
  const tree = top.children?.[0];
  if (!tree)
    throw new Refusal('the file is empty. Restore its content or delete it.', { offset: 0, length: 0 });
  return tree;
}

/** Where the value at `path` stands, or else the nearest value that would hold it. */
export function placeAt(document: JsonDocument, path: JSONPath): Place {
  const node = findNodeAtLocation(document.tree, path);
  if (node) return placeOf(document.source, node);
  for (let length = path.length - 1; length > 0; length--) {
    const holder = findNodeAtLocation(document.tree, path.slice(0, length));
    if (holder) return placeOf(document.source, keyOf(holder) ?? { offset: holder.offset, length: 1 });
  }
  return placeOf(document.source, { offset: document.tree.offset, length: 1 });
}

export function placeOfKey(document: JsonDocument, path: JSONPath): Place {
  const key = keyOf(findNodeAtLocation(document.tree, path));
  return key ? placeOf(document.source, key) : placeAt(document, path);
}

export function keyOf(value: Node | undefined): Node | undefined {
  return value?.parent?.type === 'property' ? value.parent.children?.[0] : undefined;
}

export function nameOfProperty(property: Node): string {
  return String(property.children?.[0]?.value);
}

export function keysIn(object: Node | undefined): string[] {
  return (object?.children ?? []).map(nameOfProperty);
}

export function rawText(text: string, { offset, length }: Span): string {
  return text.slice(offset, offset + length);
}
