import { createHash } from 'node:crypto';
import { findNodeAtLocation } from 'jsonc-parser';
import type { Node } from 'jsonc-parser';
import { contentNode, runErrorNodes, STREAMS, textFilesOf } from './channels';
import { eventsOf } from './fixture';
import type { Fixture } from './fixture';
import { rawText } from './json';
import { finalScreen } from './terminal';

/** A digest of everything in a fixture but its text, comments and layout. */
export function inputsDigest(fixture: Fixture): string {
  const events = findNodeAtLocation(fixture.tree, ['events']);
  const skipped = textNodes(fixture).add(events?.parent);
  const hash = createHash('sha256').update(essence(fixture, fixture.tree, skipped));
  const atExit = finalScreen(fixture);
  for (const { kind, index } of fixture.events) {
    if (kind !== 'stdout' && kind !== 'stderr' && index !== atExit?.index)
      hash.update(essence(fixture, events?.children?.[index], skipped));
  }
  return hash.digest('hex');
}

/** For each event, a string that is equal for events that differ only in text, comments and layout. */
export function eventEssences(fixture: Fixture): string[] {
  const skipped = textNodes(fixture);
  const nodes = findNodeAtLocation(fixture.tree, ['events'])?.children ?? [];
  return nodes.map((node) => essence(fixture, node, skipped));
}

function textNodes(fixture: Fixture): Set<Node | undefined> {
  const events = [
    ...[...STREAMS, 'screen' as const].flatMap((kind) => eventsOf(fixture, kind)),
    ...textFilesOf(fixture),
  ];
  return new Set([...runErrorNodes(fixture), ...events.map((event) => contentNode(fixture, event).parent)]);
}

function essence(fixture: Fixture, node: Node | undefined, skipped: ReadonlySet<Node | undefined>): string {
  if (!node || skipped.has(node)) return '';
  if (node.children)
    return `${node.type}(${node.children.map((child) => essence(fixture, child, skipped)).join('')})`;
  // A number goes in as it is spelled, since big integers that differ can parse to one double.
  return `${node.type === 'number' ? rawText(fixture.source.text, node) : JSON.stringify(node.value)},`;
}
