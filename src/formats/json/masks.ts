import { findNodeAtLocation } from 'jsonc-parser';
import type { Edit, JSONPath, Node } from 'jsonc-parser';
import type { JsonDocument } from '../../json/document';
import { indentBefore, layoutOf, print, printProperty } from '../../json/layout';
import type { Layout, Printable } from '../../json/layout';
import { replace, spliceItems } from '../../json/splice';
import { entryOf } from '../../model/mask-schema';
import type { Mask } from '../../model/schema';

/** Insertions that add to the "masks" of the object at `holder`: `['metadata']` in a fixture, `[]` in a config. */
export function addMasks(document: JsonDocument, holder: JSONPath, masks: readonly Mask[]): Edit[] {
  return addToList(document, holder, 'masks', masks.map(printable));
}

/** Insertions that add to the list under `key` in the object at `holder`, and make the list if need be. */
export function addToList(
  { source, tree }: JsonDocument,
  holder: JSONPath,
  key: string,
  items: Printable[],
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

function printable(mask: Mask): Printable {
  const entry = entryOf(mask);
  if (typeof entry === 'string') return JSON.stringify(entry);
  return new Map(Object.entries(entry).map(([key, value]) => [key, JSON.stringify(value)]));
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
