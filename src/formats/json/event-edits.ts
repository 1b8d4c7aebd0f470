import type { Edit, Node } from 'jsonc-parser';
import { encodeBytes } from '../../base/bytes';
import { splitLines } from '../../base/lines';
import { nameOfProperty, rawText } from '../../json/document';
import { indentBefore, printProperty, rescueComments, type Layout } from '../../json/layout';
import { replaceNode, spliceItems, type Fate } from '../../json/splice';
import type { TextEvent } from '../../model/channels';
import type { Fixture } from '../../model/fixture';
import { contentKey, contentNode, type JsonPiece } from './nodes';

export interface NewPiece extends JsonPiece {
  newText: string;
}

/** The key and value that store `text` in an event's data, spelt as under `key` if that can hold it. */
export function contentOf(text: string, key = 'lines'): [key: string, value: string | string[]] {
  if (!text.isWellFormed()) return ['base64', encodeBytes(text).toString('base64')];
  return key === 'text' ? [key, text] : ['lines', splitLines(text)];
}

/** The edits that make `event` store the new text of its pieces. */
export function editEvent(
  layout: Layout,
  fixture: Fixture,
  event: TextEvent,
  pieces: readonly NewPiece[],
): Edit[] {
  const content = contentNode(fixture, event);
  const text = pieces.map((piece) => piece.newText).join('');
  const isWhole = contentKey(event) !== 'text' && pieces[0]?.node === content;
  if (isWhole || pieces.some((piece) => !piece.newText.isWellFormed()))
    return [replaceContent(layout, content, text)];
  if (content.type === 'string') return [replaceNode(content, `"${spell(layout, content, text).join('')}"`)];
  const changed = pieces.filter((piece) => piece.newText !== piece.text);
  return spliceItems(layout, content, new Map(changed.map((piece) => [piece.node, fateOf(layout, piece)])));
}

export function replaceContent(layout: Layout, content: Node, text: string): Edit {
  const property = content.parent ?? content;
  const stored = contentOf(text, nameOfProperty(property));
  // A list that opens in the middle of a line closes at that line's indentation.
  const indent =
    indentBefore(layout.text, property.offset) ??
    indentBefore(layout.text, content.offset + content.length - 1);
  const printed = printProperty(layout, ...stored, indent);
  return replaceNode(property, rescueComments(layout, property) + printed);
}

function fateOf(layout: Layout, { node, text, newText }: NewPiece): Fate {
  if (newText === '') return 'removed';
  const spelled = spell(layout, node, newText);
  // A string written to hold several lines stays one string.
  if (splitLines(text).length > 1) return { spelling: `"${spelled.join('')}"` };
  const strings = spelled.map((line) => `"${line}"`);
  const own = Math.max(0, splitLines(newText).indexOf(text));
  return { before: strings.slice(0, own), spelling: strings[own], after: strings.slice(own + 1) };
}

/** Each line of `text`, without quotes, to stand in place of the string `node`. */
function spell(layout: Layout, node: Node, text: string): string[] {
  const spellings = spellingsByLine(rawText(layout.text, node));
  return splitLines(text).map((line) => spellings.get(line) ?? JSON.stringify(line).slice(1, -1));
}

/** How each line of a JSON string is spelled there, since an unchanged line keeps its escapes. */
function spellingsByLine(literal: string): Map<string, string> {
  const body = literal.slice(1, -1);
  const ends = [...body.matchAll(/\\(?:u000[aA]|.)/g)]
    .filter(([escape]) => escape === '\\n' || escape.length > 2)
    .map((match) => match.index + match[0].length);
  const spellings = [...ends, body.length].map((end, index) => body.slice(ends[index - 1] ?? 0, end));
  return new Map(spellings.map((spelling) => [JSON.parse(`"${spelling}"`) as string, spelling]));
}
