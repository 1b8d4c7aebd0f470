import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation } from 'jsonc-parser';
import { toValue } from '../../base/values';
import { editsTowards } from '../../json/edit-value';
import { haveSameComments, layoutOf } from '../../json/layout';
import { valueOfNode } from '../../json/parse-value';
import { applyEdits } from '../../json/splice';
import type { Amendment, Difference } from '../../model/amendment';
import { copyDifferences, valueAt, type Fields } from '../../model/copy-differences';
import type { Fixture } from '../../model/fixture';
import { keepingLayout } from './event-layout';
import { documentOf, eventNodes, treeOf } from './nodes';
import { parseFixture } from './read';

/** The fixture with the fields that differ, and no others, as the program now sends them; or why there is none. */
export function amendFixture(fixture: Fixture, amendments: readonly Amendment[]): Fixture | string {
  const { text } = fixture.source;
  const layout = layoutOf(text, treeOf(fixture));
  const wanted = valueOfNode(text, treeOf(fixture));
  const edits = amendments.flatMap(({ eventIndex, actual, differences }) => {
    const at = ['events', eventIndex, 'data'];
    const [node, data] = [findNodeAtLocation(treeOf(fixture), at), valueAt(wanted, at)];
    if (!node || !(data instanceof Map)) throw new Error(`event ${eventIndex} has no data`);
    copyDifferences(differences, toValue(actual) as Fields, data);
    noteChecked(differences, data);
    return keepingLayout(layout, fixture, eventNodes(fixture)[eventIndex], editsTowards(layout, node, data));
  });

  const amended = parseFixture({ ...fixture.source, text: applyEdits(text, edits) });
  if (!amended.ok) return `the edited fixture would be invalid (${amended.problems[0].message})`;
  const { source, tree } = documentOf(amended.value);
  if (!haveSameComments(text, source.text)) return 'the edit would lose a comment. Make it by hand.';
  return isDeepStrictEqual(valueOfNode(source.text, tree), wanted)
    ? amended.value
    : 'the edit would not hold the new requests. Make it by hand.';
}

/** A header that has come or gone is one that is compared. */
function noteChecked(differences: readonly Difference[], data: Fields): void {
  const checked = data.get('checked');
  if (!Array.isArray(checked)) return;
  const names = new Set(checked);
  for (const { path, after } of differences.filter((each) => each.path[0] === 'headers'))
    names[after === undefined ? 'delete' : 'add'](String(path[1]));
  data.set('checked', [...names]);
}
