import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation, getNodeValue } from 'jsonc-parser';
import type { Edit, Node } from 'jsonc-parser';
import { findGaps } from '../compare/align';
import { eventKey, valueKey } from '../compare/renewal';
import { parseFixture } from '../session/fixture';
import type { Fixture } from '../session/fixture';
import { rawText } from '../session/json';
import { createEventList } from './edits';
import { commentsIn, indentBefore, layoutOf, print, printProperty, rescueComments } from './layout';
import type { Layout, Printable } from './layout';
import { applyEdits, replace, spliceItems } from './splice';
import type { Fate } from './splice';

/** The metadata that describes a run. The rest is the user's. */
const OF_THE_RUN = ['run_error', 'duration', 'clock_start_unix', 'version', 'stdin_closed'];

export type Renewal = { ok: true; fixture: Fixture } | { ok: false; why: string };

/** `old` with the run of `take` in place of its own. Comments, layout, the user's metadata and equal events stay. */
export function renewFixture(old: Fixture, take: Fixture): Renewal {
  const layout = layoutOf(old.source.text, old.tree);
  const values = OF_THE_RUN.flatMap((key) => {
    const [before, node] = [old, take].map(({ tree }) => findNodeAtLocation(tree, ['metadata', key]));
    return valueKey(old, before) === valueKey(take, node)
      ? []
      : [[key, node && printableOf(take, node)] as const];
  });
  const text = applyEdits(layout.text, [
    ...setMetadata(layout, old, new Map(values)),
    ...replaceEvents(layout, old, take),
  ]);

  const renewed = parseFixture({ ...old.source, text });
  const refuse = (fault: string) => ({
    ok: false as const,
    why: `the new recording ${fault}, so it was not written.`,
  });
  if (!renewed.ok) return refuse(`would be invalid (${renewed.problems[0].message})`);
  if (!isDeepStrictEqual(eventKeys(renewed.value), eventKeys(take)))
    return refuse('would not hold the events of the run');
  const comments = (whole: string) => commentsIn(whole, { offset: 0, length: whole.length }).sort();
  if (!isDeepStrictEqual(comments(text), comments(layout.text))) return refuse('would lose a comment');
  return { ok: true, fixture: renewed.value };
}

/** Sets keys of the metadata, and removes those whose value is undefined. */
export function setMetadata(
  layout: Layout,
  fixture: Fixture,
  values: ReadonlyMap<string, Printable | undefined>,
): Edit[] {
  const metadata = findNodeAtLocation(fixture.tree, ['metadata']) ?? fixture.tree;
  const fates = new Map<Node, Fate>();
  const edits: Edit[] = [];
  const added: [string, Printable][] = [];
  for (const [key, value] of values) {
    const node = findNodeAtLocation(metadata, [key]);
    if (!node?.parent) {
      if (value !== undefined) added.push([key, value]);
    } else if (value === undefined) {
      fates.set(node.parent, 'removed');
    } else {
      edits.push(
        replace(
          node.offset,
          node.offset + node.length,
          print(layout, value, indentBefore(layout.text, node.parent.offset)),
        ),
      );
    }
  }
  // "args" is always there, and never removed.
  const last = metadata.children?.findLast((property) => !fates.has(property)) ?? metadata;
  const after = added.map(([key, value]) =>
    printProperty(layout, key, value, indentBefore(layout.text, last.offset)),
  );
  return [...edits, ...spliceItems(layout, metadata, fates.set(last, { after }))];
}

function replaceEvents(layout: Layout, old: Fixture, take: Fixture): Edit[] {
  const list = findNodeAtLocation(old.tree, ['events']);
  const nodes = list?.children ?? [];
  const fresh = eventNodes(take).map((node) => printableOf(take, node));
  const [model] = nodes;
  if (!list || !model) return fresh.length === 0 ? [] : createEventList(layout, old.tree, list, fresh);

  const indent = /[\r\n]/.test(rawText(layout.text, model))
    ? indentBefore(layout.text, model.offset)
    : undefined;
  const fates = new Map<Node, Exclude<Fate, 'removed'>>();
  const removed: Node[] = [];
  const extend = (node: Node, fate: Exclude<Fate, 'removed'>) =>
    fates.set(node, { ...fates.get(node), ...fate });
  for (const gap of findGaps(eventKeys(old), eventKeys(take))) {
    const gone = nodes.slice(gap.from, gap.from + gap.removed);
    const printed = fresh.slice(gap.to, gap.to + gap.added).map((event) => print(layout, event, indent));
    // One for one as far as it goes, so that a comment stays above the event that takes its place.
    gone.forEach((node, index) => {
      const spelling = printed[index];
      if (spelling === undefined) removed.push(node);
      else extend(node, { spelling: rescueComments(layout, node) + spelling });
    });
    const [rest, previous] = [printed.slice(gone.length), nodes[gap.from + gap.removed - 1]];
    if (rest.length > 0) extend(previous ?? model, previous ? { after: rest } : { before: rest });
  }
  return spliceItems(
    layout,
    list,
    new Map<Node, Fate>([...fates, ...removed.map((node) => [node, 'removed'] as const)]),
  );
}

function eventNodes(fixture: Fixture): Node[] {
  return findNodeAtLocation(fixture.tree, ['events'])?.children ?? [];
}

function eventKeys(fixture: Fixture): string[] {
  return eventNodes(fixture).map((_, index) => eventKey(fixture, index));
}

function printableOf(fixture: Fixture, node: Node): Printable {
  const children = node.children ?? [];
  if (node.type === 'array') return children.map((child) => printableOf(fixture, child));
  if (node.type !== 'object') return rawText(fixture.source.text, node);
  // A Map, since an object would move keys that look like numbers to the front.
  return new Map(
    children.map(({ children: [key = node, value = node] = [] }) => [
      String(getNodeValue(key)),
      printableOf(fixture, value),
    ]),
  );
}
