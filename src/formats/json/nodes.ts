import { findNodeAtLocation, type Node } from 'jsonc-parser';
import type { Parsed, Source } from '../../base/source';
import { parseJson, type JsonDocument } from '../../json/document';
import { piecesIn, type Piece, type TextEvent } from '../../model/channels';
import type { Fixture } from '../../model/fixture';

/** A tree is many times the size of its text, so it is kept only for as long as memory allows. */
const trees = new WeakMap<Source, WeakRef<Node>>();

export function parseDocument(source: Source): Parsed<JsonDocument> {
  const known = trees.get(source)?.deref();
  const json: Parsed<JsonDocument> = known ? { ok: true, value: { source, tree: known } } : parseJson(source);
  if (json.ok) trees.set(source, new WeakRef(json.value.tree));
  return json;
}

export function documentOf({ source }: Fixture): JsonDocument {
  const json = parseDocument(source);
  if (!json.ok) throw new Error(`${source.path} is no JSON fixture`);
  return json.value;
}

export function treeOf(fixture: Fixture): Node {
  return documentOf(fixture).tree;
}

export function eventNodes(fixture: Fixture): Node[] {
  return findNodeAtLocation(treeOf(fixture), ['events'])?.children ?? [];
}

export function contentKey({ kind, data }: TextEvent): 'lines' | 'text' | 'base64' {
  if (kind !== 'screen' && kind !== 'page' && data.base64 !== undefined) return 'base64';
  return 'text' in data ? 'text' : 'lines';
}

/** The `lines`, `text` or `base64` value of an event. */
export function contentNode(fixture: Fixture, event: TextEvent): Node {
  const key = contentKey(event);
  const node = findNodeAtLocation(treeOf(fixture), ['events', event.index, 'data', key]);
  if (!node) throw new Error(`event ${event.index} passed validation without its "${key}"`);
  return node;
}

/** One JSON string of a fixture, and the part of a channel that it stores. */
export interface JsonPiece extends Piece {
  node: Node;
}

export function jsonPiecesIn(fixture: Fixture, event: TextEvent): JsonPiece[] {
  const content = contentNode(fixture, event);
  return piecesIn(event).map((piece, index) => ({ ...piece, node: content.children?.[index] ?? content }));
}
