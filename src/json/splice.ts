import type { Edit, Node } from 'jsonc-parser';
import type { Span } from '../base/source';
import { indentBefore, isLineBreak, rescueComments, skipBlanks, tokensIn, type Layout } from './layout';

/** What becomes of one item of an array or object: it goes, or it stays with a new spelling and new neighbours. */
export type Fate = 'removed' | { spelling?: string; before?: string[]; after?: string[] };

interface Item {
  node: Node;
  end: number;
  comma: number | undefined;
  /** The line break that ends its line, past the comma and any comment, if no other item comes first. */
  lineEnd: number | undefined;
  indent: string | undefined;
}

/** The edits that give the items of `container` their fates, with commas, comments and line breaks in order. */
export function spliceItems(layout: Layout, container: Node, fates: ReadonlyMap<Node, Fate>): Edit[] {
  const nodes = container.children ?? [];
  const itemAt = (node: Node, index: number) =>
    readItem(layout.text, node, nodes[index + 1]?.offset ?? container.offset + container.length - 1);
  const last = nodes.at(-1);
  const trailingComma = last !== undefined && itemAt(last, nodes.length - 1).comma !== undefined;
  const lastKept = nodes.findLastIndex((node) => fates.get(node) !== 'removed');

  return nodes.flatMap((node, index) => {
    const fate = fates.get(node) ?? (index === lastKept ? {} : undefined);
    if (fate === undefined) return [];
    const item = itemAt(node, index);
    if (fate === 'removed') return remove(layout, item, index < lastKept);
    return keep(layout, item, fate, index < lastKept || trailingComma);
  });
}

function readItem(text: string, node: Node, next: number): Item {
  const end = node.offset + node.length;
  const item: Item = {
    node,
    end,
    comma: undefined,
    lineEnd: undefined,
    indent: indentBefore(text, node.offset),
  };
  for (const { offset, token } of tokensIn(text, { offset: end, length: next - end })) {
    if (token === ',') item.comma = offset;
    else if (isLineBreak(token[0])) item.lineEnd ??= offset;
  }
  if ((item.comma ?? 0) > (item.lineEnd ?? 0)) item.lineEnd = undefined;
  return item;
}

function keep(layout: Layout, item: Item, fate: Exclude<Fate, 'removed'>, wantsComma: boolean): Edit[] {
  const { node, comma, lineEnd, indent } = item;
  const { spelling, before = [], after = [] } = fate;
  const separator = indent === undefined ? layout.space : layout.eol + indent;
  const ownLines = after.length > 0 && indent !== undefined && lineEnd !== undefined;

  // The item itself is replaced only for a new spelling, since it may hold edits of its own.
  const edits = [
    replace(node.offset, node.offset, before.map((added) => `${added},${separator}`).join('')),
    ...(spelling === undefined ? [] : [replace(node.offset, item.end, spelling)]),
  ];
  if (ownLines) {
    if (comma === undefined) edits.push(replace(item.end, item.end, ','));
    edits.push(
      replace(lineEnd, lineEnd, after.map((added) => separator + added).join(',') + (wantsComma ? ',' : '')),
    );
    return edits;
  }
  edits.push(replace(item.end, item.end, after.map((added) => `,${separator}${added}`).join('')));
  if (comma !== undefined && !wantsComma) edits.push(replace(comma, comma + 1, ''));
  return edits;
}

function remove(layout: Layout, { node, end, comma, indent }: Item, othersFollow: boolean): Edit[] {
  const { text } = layout;
  const commaAttached = comma === skipBlanks(text, end, 1);
  const strayComma = comma !== undefined && !commaAttached ? [replace(comma, comma + 1, '')] : [];
  const stop = commaAttached ? comma + 1 : end;
  const rest = skipBlanks(text, stop, 1);
  const comments = rescueComments(layout, node);

  if (indent !== undefined && isLineBreak(text[rest])) {
    if (comments)
      return [replace(node.offset, rest, comments.slice(0, -(layout.eol + indent).length)), ...strayComma];
    return [
      replace(node.offset - indent.length, rest + (text.startsWith('\r\n', rest) ? 2 : 1), ''),
      ...strayComma,
    ];
  }
  if (othersFollow || comments)
    return [replace(node.offset, othersFollow ? rest : stop, comments), ...strayComma];
  if (indent !== undefined && text[rest] === '/') return [replace(node.offset, rest, ''), ...strayComma];
  return [replace(skipBlanks(text, node.offset, -1), stop, ''), ...strayComma];
}

export function replaceNode({ offset, length }: Span, content: string): Edit {
  return { offset, length, content };
}

export function replace(start: number, end: number, content: string): Edit {
  return { offset: start, length: end - start, content };
}

/** Linear in the size of the text, where jsonc-parser's own `applyEdits` copies it once for each edit. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  const parts: string[] = [];
  let done = 0;
  for (const edit of edits.toSorted((a, b) => a.offset - b.offset || a.length - b.length)) {
    if (edit.offset < done) throw new Error('two edits overlap');
    parts.push(text.slice(done, edit.offset), edit.content);
    done = edit.offset + edit.length;
  }
  return parts.join('') + text.slice(done);
}
