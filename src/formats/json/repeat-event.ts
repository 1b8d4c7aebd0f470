import type { Edit } from 'jsonc-parser';
import { rawText } from '../../json/document';
import { indentBefore, layoutOf, print } from '../../json/layout';
import { spliceItems } from '../../json/splice';
import type { NewEvent } from '../../model/draft';
import type { Fixture } from '../../model/fixture';
import { eventNodes, treeOf } from './nodes';

export function repeatEvent(fixture: Fixture, index: number, between: readonly NewEvent[]): Edit[] {
  const node = eventNodes(fixture)[index];
  if (!node?.parent) return [];
  const layout = layoutOf(fixture.source.text, treeOf(fixture));
  const copy = rawText(layout.text, node);
  const indent = /[\r\n]/.test(copy) ? indentBefore(layout.text, node.offset) : undefined;
  const before = [copy, ...between.map((event) => print(layout, event, indent))];
  return spliceItems(layout, node.parent, new Map([[node, { before }]]));
}
