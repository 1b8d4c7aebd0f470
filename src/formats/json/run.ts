import { findNodeAtLocation, type Edit, type Node } from 'jsonc-parser';
import { remember } from '../../base/remember';
import type { Source } from '../../base/source';
import { Numeral, toValue, type Value } from '../../base/values';
import { editsTowards } from '../../json/edit-value';
import {
  commentsIn,
  haveSameComments,
  indentBefore,
  layoutOf,
  print,
  printProperty,
  rescueComments,
  type Layout,
} from '../../json/layout';
import { valueOfNode, verbatimOfNode } from '../../json/parse-value';
import { applyEdits, replaceNode, spliceItems, type Fate } from '../../json/splice';
import type { Fixture } from '../../model/fixture';
import type { Kept, RunEdit } from '../../model/run-edit';
import { FORMAT } from '../../model/schema';
import type { Settings } from '../format';
import { keepingLayout, printEventLike } from './event-layout';
import { withPicturesOf } from './flows';
import { treeOf } from './nodes';
import { parseFixture } from './read';
import { createEventList } from './text-edits';

/** The revised fixture, in which comments, layout and all that is not revised stay; or what would be wrong with it. */
export function withRun(old: Fixture, newRun: Fixture, revision: RunEdit): Fixture | string {
  const layout = layoutOf(old.source.text, treeOf(old));
  const text = applyEdits(layout.text, [
    ...setMetadata(
      layout,
      old,
      changedMetadata(old, newRun, ['run_error', 'stdin_closed', ...revision.metadata]),
    ),
    ...reviseEvents(layout, old, newRun, revision),
  ]);
  const renewed = parseFixture(withPicturesOf({ ...old.source, text }, old, newRun));
  if (!renewed.ok) return `would be invalid (${renewed.problems[0].message})`;
  return haveSameComments(layout.text, text) ? renewed.value : 'would lose a comment';
}

export function withSettings(fixture: Fixture, keys: Settings): Source {
  const { source } = fixture;
  const values = new Map(Object.entries({ format: FORMAT, ...keys }));
  const edits = setMetadata(layoutOf(source.text, treeOf(fixture)), fixture, values);
  return { ...source, text: applyEdits(source.text, edits) };
}

function changedMetadata(old: Fixture, newRun: Fixture, keys: readonly string[]): Map<string, unknown> {
  return new Map(
    keys.flatMap((key) => {
      const [before, node] = [old, newRun].map((each) => findNodeAtLocation(treeOf(each), ['metadata', key]));
      return before?.value === node?.value
        ? []
        : [[key, node && verbatimOfNode(newRun.source.text, node)] as const];
    }),
  );
}

/** Sets keys of the metadata, and removes those whose value is undefined. */
export function setMetadata(layout: Layout, fixture: Fixture, values: ReadonlyMap<string, unknown>): Edit[] {
  const metadata = findNodeAtLocation(treeOf(fixture), ['metadata']) ?? treeOf(fixture);
  const fates = new Map<Node, Fate>();
  const edits: Edit[] = [];
  const added: [string, unknown][] = [];
  for (const [key, value] of values) {
    const node = findNodeAtLocation(metadata, [key]);
    if (!node?.parent) {
      if (value !== undefined) added.push([key, value]);
    } else if (value === undefined) {
      fates.set(node.parent, 'removed');
    } else {
      edits.push(replaceNode(node, print(layout, value, indentBefore(layout.text, node.parent.offset))));
    }
  }
  // "args" is always there, and never removed.
  const last = metadata.children?.findLast((property) => !fates.has(property)) ?? metadata;
  const after = added.map(([key, value]) =>
    printProperty(layout, key, value, indentBefore(layout.text, last.offset)),
  );
  return [...edits, ...spliceItems(layout, metadata, fates.set(last, { after }))];
}

function reviseEvents(layout: Layout, old: Fixture, newRun: Fixture, { kept, added }: RunEdit): Edit[] {
  const list = findNodeAtLocation(treeOf(old), ['events']);
  const nodes = list?.children ?? [];
  const fresh = ({ index, timeMs }: RunEdit['added'][number]) => {
    const event = verbatimOfNode(
      newRun.source.text,
      findNodeAtLocation(treeOf(newRun), ['events', index]) ?? treeOf(newRun),
    );
    return event instanceof Map ? event.set('time_ms', new Numeral(String(timeMs))) : event;
  };
  const [model] = nodes;
  if (!list || !model)
    return added.length === 0 ? [] : createEventList(layout, treeOf(old), list, added.map(fresh));

  const following = new Map<number, string[]>();
  for (const event of added)
    remember(following, event.after, () => []).push(printEventLike(layout, old, model, fresh(event)));
  const staying = new Map(kept.map((each) => [each.index, each]));
  const fates = new Map<Node, Fate>();
  const edits: Edit[][] = [];
  let [last, waiting] = [undefined as Node | undefined, following.get(-1) ?? []];
  const attach = (node: Node) => {
    const holder = last ?? node;
    const fate = fates.get(holder);
    if (waiting.length > 0)
      fates.set(holder, { ...(fate !== 'removed' && fate), [last ? 'after' : 'before']: waiting });
  };
  for (const [index, node] of nodes.entries()) {
    const event = staying.get(index);
    if (event) {
      attach(node);
      const own = editKeepingComments(layout, node, revisedEvent(layout, node, event));
      edits.push(keepingLayout(layout, old, node, own));
      [last, waiting] = [node, following.get(index) ?? []];
      continue;
    }
    // One for one as far as it goes, so that a comment stays above the event that takes its place.
    const spelling = waiting.shift();
    fates.set(
      node,
      spelling === undefined ? 'removed' : { spelling: rescueComments(layout, node) + spelling },
    );
    if (spelling !== undefined) last = node;
  }
  attach(model);
  return [...edits.flat(), ...spliceItems(layout, list, fates)];
}

function revisedEvent(layout: Layout, node: Node, { data, timeMs }: Kept): Value {
  const event = valueOfNode(layout.text, node) as Map<string, Value>;
  if (timeMs !== undefined) event.set('time_ms', toValue(timeMs));
  return data && (data.size > 0 || event.get('data')) ? event.set('data', data) : event;
}

/** Where a part that holds a comment must be replaced, the comment goes before the whole. */
function editKeepingComments(layout: Layout, node: Node, wanted: Value): Edit[] {
  const edits = editsTowards(layout, node, wanted);
  const loses = (edit: Edit) =>
    commentsIn(layout.text, edit).some((comment) => !edit.content.includes(comment));
  if (!edits.some(loses)) return edits;
  const whole = print(layout, wanted, indentBefore(layout.text, node.offset));
  return [replaceNode(node, rescueComments(layout, node) + whole)];
}
