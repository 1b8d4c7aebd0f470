import { findNodeAtLocation } from 'jsonc-parser';
import type { Source } from '../../base/source';
import { layoutOf } from '../../json/layout';
import { applyEdits, spliceItems } from '../../json/splice';
import type { NewEvent } from '../../model/draft';
import type { Fixture } from '../../model/fixture';
import { printEventLike } from './event-layout';
import { eventNodes, treeOf } from './nodes';
import { createEventList } from './text-edits';

/** The fixture with `events` after the one at the index `after`, or with -1 before all. */
export function insertEvents(fixture: Fixture, after: number, events: readonly NewEvent[]): Source {
  const { source } = fixture;
  const layout = layoutOf(source.text, treeOf(fixture));
  const list = findNodeAtLocation(treeOf(fixture), ['events']);
  const neighbour = eventNodes(fixture)[Math.max(after, 0)];
  if (!list || !neighbour) {
    const edits = createEventList(layout, treeOf(fixture), list, [...events]);
    return { ...source, text: applyEdits(source.text, edits) };
  }
  const printed = events.map((event) => printEventLike(layout, fixture, neighbour, event));
  const fate = after < 0 ? { before: printed } : { after: printed };
  return {
    ...source,
    text: applyEdits(source.text, spliceItems(layout, list, new Map([[neighbour, fate]]))),
  };
}
