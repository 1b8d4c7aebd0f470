import { createHash } from 'node:crypto';
import { findNodeAtLocation } from 'jsonc-parser';
import type { Node } from 'jsonc-parser';
import { contentNode, runErrorNodes } from './channels';
import type { Fixture } from './fixture';
import { rawText } from './json';

/** A digest of everything in a fixture but its text, comments and layout. */
export function inputsDigest(fixture: Fixture): string {
  const events = findNodeAtLocation(fixture.tree, ['events']);
  const skipped = new Set<Node | undefined>([events?.parent, ...runErrorNodes(fixture)]);
  const hash = createHash('sha256');

  const add = (node: Node | undefined): void => {
    if (!node || skipped.has(node)) return;
    if (node.children) {
      hash.update(`${node.type}(`);
      node.children.forEach(add);
      hash.update(')');
    } else {
      // A number goes in as it is spelled, since big integers that differ can parse to one double.
      hash.update(
        `${node.type === 'number' ? rawText(fixture.source.text, node) : JSON.stringify(node.value)},`,
      );
    }
  };

  add(fixture.tree);
  for (const event of fixture.events) {
    if (event.kind === 'stdout' || event.kind === 'stderr') continue;
    if (event.kind === 'file') skipped.add(contentNode(fixture, event).parent);
    add(events?.children?.[event.index]);
  }
  return hash.digest('hex');
}
