import { findNodeAtLocation, type Edit, type Node } from 'jsonc-parser';
import { groupBy } from '../../base/group-by';
import { offsetsOf, splitLines } from '../../base/lines';
import { indentBefore, layoutOf, print, printProperty, rescueComments, type Layout } from '../../json/layout';
import { valueOfNode } from '../../json/parse-value';
import { applyEdits, replaceNode, spliceItems, type Fate } from '../../json/splice';
import {
  eventsOfChannel,
  isScreenChannel,
  recordedText,
  STREAMS,
  type Channel,
  type TextEvent,
} from '../../model/channels';
import {
  eventsIn,
  eventsOf,
  firstStep,
  stepAt,
  storedText,
  type Fixture,
  type OneStep,
} from '../../model/fixture';
import { applyHunks, hunksByStep, type Hunk } from '../../model/hunks';
import { moveCuts } from './boundaries';
import { contentOf, editEvent, replaceContent, type NewPiece } from './event-edits';
import { keepingLayout, printEventLike } from './event-layout';
import { contentKey, contentNode, eventNodes, jsonPiecesIn, treeOf, type JsonPiece } from './nodes';

const MOST_LINES_EDITED = 10_000;

interface Plan {
  edits: Edit[];
  emptied: TextEvent[];
  newStreams: { step: OneStep; kind: string; text: string }[];
}

/** The text of the fixture with the hunks taken in, and every other byte as it was. */
export function takeInHunks(fixture: Fixture, hunks: readonly Hunk[]): string {
  const layout = layoutOf(fixture.source.text, treeOf(fixture));
  const plans = [...hunksByStep(hunks)].flatMap(([index, ofStep]) =>
    Array.from(
      groupBy(ofStep, (hunk) => hunk.channel),
      ([channel, ofChannel]) => planChannel(layout, stepAt(fixture, index), channel, ofChannel),
    ),
  );
  const edits = plans.flatMap((plan) => plan.edits);
  const emptied = plans.flatMap((plan) => plan.emptied);
  const newStreams = plans.flatMap((plan) => plan.newStreams);
  return applyEdits(layout.text, edits.concat(editEventList(layout, fixture, emptied, newStreams)));
}

function planChannel(layout: Layout, fixture: OneStep, channel: Channel, hunks: readonly Hunk[]): Plan {
  const plan: Plan = { edits: [], emptied: [], newStreams: [] };
  const expected = recordedText(fixture, channel);
  const blessed = applyHunks(channel, expected, hunks);

  if (channel === 'run_error') {
    plan.edits = firstStep(fixture).runErrors.map(({ span }) => replaceNode(span, JSON.stringify(blessed)));
    return plan;
  }
  const within = ({ index }: TextEvent, edits: Edit[]) =>
    keepingLayout(layout, fixture, eventNodes(fixture)[index], edits);
  if (expected === '') {
    const [event] = eventsOfChannel(fixture, channel);
    if (event) plan.edits = within(event, [replaceContent(layout, contentNode(fixture, event), blessed)]);
    else
      plan.newStreams.push({
        step: fixture,
        kind: isScreenChannel(channel) ? 'screen' : channel,
        text: blessed,
      });
    return plan;
  }

  const pieces = piecesToEdit(fixture, channel, hunks);
  const texts = pieces.map((piece) => piece.text);
  const cuts = [0, ...moveCuts(expected, hunks, offsetsOf(texts).slice(1, -1)), blessed.length];
  const newPieces = pieces.map((piece, index) => ({
    ...piece,
    newText: blessed.slice(cuts[index], cuts[index + 1]),
  }));
  const touched = touchedEvents(newPieces);
  const edits: Edit[][] = [];
  for (const [event, own] of groupBy(newPieces, (piece) => piece.event)) {
    if (!event || !touched.has(event)) continue;
    // An empty file is still a file, and a blank screen a screen: their events are shape.
    if (STREAMS.some((stream) => stream === event.kind) && own.every((piece) => piece.newText === ''))
      plan.emptied.push(event);
    else edits.push(within(event, editEvent(layout, fixture, event, own)));
  }
  return { ...plan, edits: edits.flat() };
}

/** A long event in which every line changes is one piece, since to edit it line by line costs much and keeps nothing. */
function piecesToEdit(fixture: OneStep, channel: Channel, hunks: readonly Hunk[]): JsonPiece[] {
  const long = hunks.filter(({ removed }) => removed.length > MOST_LINES_EDITED);
  const lineOffsets = long.length === 0 ? [] : offsetsOf(splitLines(recordedText(fixture, channel)));
  const isReplaced = (start: number, end: number) =>
    long.some(
      ({ line, removed }) =>
        (lineOffsets[line] ?? 0) <= start && end <= (lineOffsets[line + removed.length] ?? 0),
    );
  let end = 0;
  return eventsOfChannel(fixture, channel).flatMap((event) => {
    const [text, node, start] = [storedText(event), contentNode(fixture, event), end];
    end += text.length;
    const isWhole = (node.children?.length ?? 0) > MOST_LINES_EDITED && isReplaced(start, end);
    return isWhole ? { event, node, span: node, text } : jsonPiecesIn(fixture, event);
  });
}

/** The events whose text changes, and those that share the bytes of a character with one of them. */
function touchedEvents(pieces: readonly NewPiece[]): Set<TextEvent | undefined> {
  const chains: NewPiece[][] = [];
  for (const piece of pieces) {
    if (piece.event?.stored?.continues) chains.at(-1)?.push(piece);
    else chains.push([piece]);
  }
  const changed = chains.filter((chain) => chain.some((piece) => piece.newText !== piece.text));
  return new Set(changed.flat().map((piece) => piece.event));
}

/** Removes emptied events, and gives each new stream an event before its step's exit, or last in its step. */
function editEventList(
  layout: Layout,
  fixture: Fixture,
  emptied: TextEvent[],
  newStreams: Plan['newStreams'],
): Edit[] {
  if (emptied.length + newStreams.length === 0) return [];
  const list = findNodeAtLocation(treeOf(fixture), ['events']);
  const nodes = list?.children ?? [];
  // A new event is written as the fixture's others are.
  const [model] = [...STREAMS, 'screen' as const].flatMap((kind) => eventsOf(fixture, kind));
  const newEvent = ({ kind, text }: Plan['newStreams'][number], neighbour?: Node) => {
    const time = neighbour && findNodeAtLocation(neighbour, ['time_ms']);
    return {
      ...((time ?? !neighbour) && { time_ms: time ? valueOfNode(layout.text, time) : 0 }),
      kind,
      data: new Map([contentOf(text, model && contentKey(model))]),
    };
  };
  if (!list || nodes.length === 0)
    return createEventList(
      layout,
      treeOf(fixture),
      list,
      newStreams.map((each) => newEvent(each)),
    );

  const fates = new Map<Node, Fate>();
  for (const event of emptied) fates.set(nodes[event.index] ?? list, 'removed');
  for (const [step, streams] of groupBy(newStreams, (each) => each.step)) {
    const [[exit], last] = [eventsOf(step, 'exit'), eventsIn(step).at(-1)];
    // A first step with no events goes before the second.
    const neighbour = nodes[(exit ?? last)?.index ?? 0] ?? list;
    const printed = streams.map((each) =>
      printEventLike(layout, fixture, neighbour, newEvent(each, neighbour)),
    );
    const [[first = '', ...rest], fate] = [printed, fates.get(neighbour)];
    if (fate === 'removed')
      fates.set(neighbour, { spelling: rescueComments(layout, neighbour) + first, after: rest });
    else fates.set(neighbour, { ...fate, [(exit ?? !last) ? 'before' : 'after']: printed });
  }
  return spliceItems(layout, list, fates);
}

export function createEventList(
  layout: Layout,
  root: Node,
  list: Node | undefined,
  events: unknown[],
): Edit[] {
  const property = list?.parent ?? root.children?.at(-1) ?? root;
  const indent = indentBefore(layout.text, property.offset);
  if (list) return [replaceNode(list, rescueComments(layout, list) + print(layout, events, indent))];
  return spliceItems(
    layout,
    root,
    new Map([[property, { after: [printProperty(layout, 'events', events, indent)] }]]),
  );
}
