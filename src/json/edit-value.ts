import type { Edit, Node } from 'jsonc-parser';
import { pairInOrder } from '../base/in-order';
import { printValue, type Value } from '../base/values';
import { keysIn, rawText } from './document';
import { indentBefore, print, printProperty, type Layout } from './layout';
import { valueOfNode } from './parse-value';
import { replaceNode, spliceItems, type Fate } from './splice';

/** The smallest edits that make the JSON at `node` read as `wanted`. */
export function editsTowards(layout: Layout, node: Node, wanted: Value): Edit[] {
  if (printValue(valueOfNode(layout.text, node)) === printValue(wanted)) return [];
  const fits =
    node.type === 'object' ? wanted instanceof Map : node.type === 'array' && Array.isArray(wanted);
  const members = new Map(fits ? (wanted as Map<string | number, Value>).entries() : []);
  const items = itemsFor(layout, node, members);
  const [first] = items.values();
  if (!first) return [replaceNode(node, print(layout, wanted, marginOf(layout, node)))];

  const fates = new Map<Node, Fate>();
  const staying = new Set(items.values());
  for (const item of node.children ?? []) if (!staying.has(item)) fates.set(item, 'removed');
  const edits: Edit[] = [];
  const before: string[] = [];
  let added = before;
  const neighbours = new Map<Node, string[]>();
  for (const [key, value] of members) {
    const item = items.get(key);
    if (item) {
      neighbours.set(item, (added = []));
      edits.push(
        ...editsTowards(layout, item.type === 'property' ? (item.children?.[1] ?? item) : item, value),
      );
    } else {
      const indent = indentBefore(layout.text, first.offset);
      added.push(
        typeof key === 'string' ? printProperty(layout, key, value, indent) : print(layout, value, indent),
      );
    }
  }
  for (const [item, after] of neighbours) {
    if (after.length > 0 || (item === first && before.length > 0))
      fates.set(item, { after, before: item === first ? before : [] });
  }
  return fates.size > 0 ? [...edits, ...spliceItems(layout, node, fates)] : edits;
}

/** The items of `node` that stay, each under the key or index of the member that it becomes. */
function itemsFor(
  layout: Layout,
  node: Node,
  members: ReadonlyMap<string | number, Value>,
): Map<string | number, Node> {
  const children = node.children ?? [];
  const keys = [...members.keys()];
  const [olds, news] =
    node.type === 'object'
      ? [keysIn(node), keys.map(String)]
      : [
          children.map((item) => printValue(valueOfNode(layout.text, item))),
          [...members.values()].map((each) => printValue(each)),
        ];
  const anyItem = node.type === 'object' ? [] : [() => ''];
  const pairs = pairInOrder([...olds.entries()], [...news.entries()], ([, text]) => text, ...anyItem);
  return new Map(pairs.map(([[from], [to]]) => [keys[to] ?? to, children[from] ?? node]));
}

/** Undefined within a value that is written on one line. */
function marginOf(layout: Layout, node: Node): string | undefined {
  const item = node.parent?.type === 'property' ? node.parent : node;
  const spread = item.parent && /[\r\n]/.test(rawText(layout.text, item.parent));
  return spread ? indentBefore(layout.text, item.offset) : undefined;
}
