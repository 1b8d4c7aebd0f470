import { findNodeAtLocation, type Edit, type JSONPath, type Node } from 'jsonc-parser';
import type { JsonDocument } from './document';
import { indentBefore, layoutOf, print, printProperty, type Layout } from './layout';
import { replace, spliceItems } from './splice';

/** Insertions that add to the list under `key` in the object at `holder`, and make the list if need be. */
export function addToList(
  { source, tree }: JsonDocument,
  holder: JSONPath,
  key: string,
  items: readonly unknown[],
): Edit[] {
  const layout = layoutOf(source.text, tree);
  const list = findNodeAtLocation(tree, [...holder, key]);
  const edits = list
    ? append(
        layout,
        list,
        items.map((item) => print(layout, item, undefined)),
      )
    : append(layout, findNodeAtLocation(tree, holder) ?? tree, [
        printProperty(layout, key, items, undefined),
      ]);
  return edits.filter(({ content, length }) => content !== '' || length > 0);
}

function append(layout: Layout, container: Node, after: string[]): Edit[] {
  const last = container.children?.at(-1);
  if (last) return spliceItems(layout, container, new Map([[last, { after }]]));
  const close = container.offset + container.length - 1;
  const indent = indentBefore(layout.text, close);
  if (indent === undefined) return [replace(close, close, after.join(`,${layout.space}`))];
  const lines = after.map((item) => indent + layout.step + item).join(`,${layout.eol}`);
  return [replace(close - indent.length, close - indent.length, lines + layout.eol)];
}
