import type { Edit } from 'jsonc-parser';
import { rawText } from '../../json/document';
import { layoutOf } from '../../json/layout';
import { spliceItems } from '../../json/splice';
import type { NewEvent } from '../../model/draft';
import type { Fixture } from '../../model/fixture';
import { printEventLike } from './event-layout';
import { eventNodes, treeOf } from './nodes';

export function repeatEvent(fixture: Fixture, index: number, between: readonly NewEvent[]): Edit[] {
  const node = eventNodes(fixture)[index];
  if (!node?.parent) return [];
  const layout = layoutOf(fixture.source.text, treeOf(fixture));
  const before = [
    rawText(layout.text, node),
    ...between.map((event) => printEventLike(layout, fixture, node, event)),
  ];
  return spliceItems(layout, node.parent, new Map([[node, { before }]]));
}
