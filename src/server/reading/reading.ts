import { findNodeAtLocation, type JSONPath, type Node } from 'jsonc-parser';
import { remember } from '../../base/remember';
import { placeOf, type Range, type Span } from '../../base/source';
import { contentNode, jsonPiecesIn, treeOf } from '../../formats/json/nodes';
import { parseFixture } from '../../formats/json/read';
import { eventsOfChannel, fileChannel, inputOf } from '../../model/channels';
import { eventsOf, firstStep, stepOfEvent, type EventOf, type Fixture } from '../../model/fixture';
import { describeKeys } from '../../model/keys';
import type { Workspace } from '../workspace';
import { runsOf, type Run } from './runs';

export type EventWithText = EventOf<'stdout' | 'stderr' | 'stdin' | 'file' | 'screen' | 'page'>;

/** One JSON string of an event, decoded. */
export interface DecodedString {
  node: Node | undefined;
  runs: Run[];
}

/** A few editors are in view at once, and the tree of a large fixture is too big to keep for every one seen. */
const KEPT = 4;

/** One text of a fixture, and what has been worked out from it. */
export class Reading {
  private readonly streams = new Map<string, Map<number | undefined, DecodedString[]>>();

  /** Held here, so that it is not parsed again for each question. */
  readonly tree: Node;

  constructor(readonly fixture: Fixture) {
    this.tree = treeOf(fixture);
  }

  nodeAt(...path: JSONPath): Node | undefined {
    return findNodeAtLocation(this.tree, path);
  }

  rangeOf(span: Span): Range {
    return placeOf(this.fixture.source, span).range;
  }

  passagesOf(event: EventWithText): DecodedString[] {
    const fixture = stepOfEvent(this.fixture, event);
    if (event.kind === 'screen' || event.kind === 'page') {
      const content = contentNode(fixture, event);
      const nodes = content.children ?? [content];
      return runsOf(nodes.map((node) => node.value as string)).map((runs, index) => ({
        node: nodes[index],
        runs,
      }));
    }
    const channel = event.kind === 'file' ? fileChannel(event.data.path) : event.kind;
    const spell = fixture.metadata.terminal ? describeKeys : (text: string) => text;
    const byEvent = remember(this.streams, `${firstStep(fixture).span.offset} ${channel}`, () => {
      const pieces =
        channel === 'stdin'
          ? eventsOf(fixture, 'stdin').map((each) => ({
              event: each,
              node: undefined,
              text: spell(inputOf(each)),
            }))
          : eventsOfChannel(fixture, channel).flatMap((each) => jsonPiecesIn(fixture, each));
      const runs = runsOf(pieces.map((piece) => piece.text));
      const passages = new Map<number | undefined, DecodedString[]>();
      pieces.forEach(({ event: holder, node }, index) => {
        remember(passages, holder?.index, () => []).push({ node, runs: runs[index] ?? [] });
      });
      return passages;
    });
    return byEvent.get(event.index) ?? [];
  }
}

/** Parses each text once, however many features ask about it. */
export class Readings {
  private readonly recent = new Map<string, { text: string; reading: Reading | undefined }>();

  constructor(private readonly workspace: Pick<Workspace, 'isFixture' | 'read'>) {}

  /** Nothing for a file that is no fixture, or an invalid one. */
  of(file: string): Reading | undefined {
    const source = this.workspace.isFixture(file) ? this.workspace.read(file) : undefined;
    if (!source?.ok) return undefined;
    const { text } = source.value;
    let entry = this.recent.get(file);
    if (entry?.text !== text) {
      const fixture = parseFixture(source.value);
      entry = { text, reading: fixture.ok ? new Reading(fixture.value) : undefined };
    }
    this.recent.delete(file);
    this.recent.set(file, entry);
    for (const stale of [...this.recent.keys()].slice(0, -KEPT)) this.recent.delete(stale);
    return entry.reading;
  }
}
