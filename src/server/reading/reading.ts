import { findNodeAtLocation } from 'jsonc-parser';
import type { JSONPath, Node } from 'jsonc-parser';
import { remember } from '../../project/remember';
import { contentNode, fileChannel, inputOf, piecesOf } from '../../session/channels';
import { eventsOf, parseFixture } from '../../session/fixture';
import type { EventOf, Fixture } from '../../session/fixture';
import { describeKeys } from '../../session/keys';
import { placeOf } from '../../session/source';
import type { Range, Span } from '../../session/source';
import type { Workspace } from '../workspace';
import { runsOf } from './runs';
import type { Run } from './runs';

export type EventWithText = EventOf<'stdout' | 'stderr' | 'stdin' | 'file' | 'screen'>;

/** One JSON string of an event, decoded. */
export interface Passage {
  node: Node | undefined;
  runs: Run[];
}

/** A few editors are in view at once, and the tree of a large fixture is too big to keep for every one seen. */
const KEPT = 4;

/** One text of a fixture, and what has been worked out from it. */
export class Reading {
  private readonly streams = new Map<string, Map<number | undefined, Passage[]>>();

  constructor(readonly fixture: Fixture) {}

  nodeAt(...path: JSONPath): Node | undefined {
    return findNodeAtLocation(this.fixture.tree, path);
  }

  rangeOf(span: Span): Range {
    return placeOf(this.fixture.source, span).range;
  }

  passagesOf(event: EventWithText): Passage[] {
    const { fixture } = this;
    if (event.kind === 'screen') {
      const content = contentNode(fixture, event);
      const nodes = content.children ?? [content];
      return runsOf(nodes.map((node) => node.value as string)).map((runs, index) => ({
        node: nodes[index],
        runs,
      }));
    }
    const channel = event.kind === 'file' ? fileChannel(event.data.path) : event.kind;
    const spell = fixture.metadata.terminal ? describeKeys : (text: string) => text;
    const byEvent = remember(this.streams, channel, () => {
      const pieces =
        channel === 'stdin'
          ? eventsOf(fixture, 'stdin').map((each) => ({
              event: each,
              node: undefined,
              text: spell(inputOf(each)),
            }))
          : piecesOf(fixture, channel);
      const runs = runsOf(pieces.map((piece) => piece.text));
      const passages = new Map<number | undefined, Passage[]>();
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
