import type { Node } from 'jsonc-parser';
import {
  SemanticTokensBuilder,
  type SemanticTokens,
  type SemanticTokensLegend,
} from 'vscode-languageserver/node';
import { eventsIn } from '../../model/fixture';
import { PROTOCOL_NAMES } from '../../peers/protocols';
import type { Reading } from './reading';

/** Standard types, which every theme colours, chosen for how far apart the usual themes put them. */
const TYPE_BY_KIND = new Map<string, string>([
  ['stdout', 'string'],
  ['stderr', 'regexp'],
  ['screen', 'string'],
  ['page', 'string'],
  ['screenshot', 'string'],
  ['uncaught', 'regexp'],
  ['action', 'keyword'],
  ['stdin', 'keyword'],
  ['resize', 'keyword'],
  ['wait', 'regexp'],
  ...PROTOCOL_NAMES.map((name) => [name, 'type'] as const),
]);

export const LEGEND: SemanticTokensLegend = {
  tokenTypes: [...new Set(TYPE_BY_KIND.values())],
  tokenModifiers: [],
};

/** Every string value of an event, in the type of its kind. */
export function tokensOf(reading: Reading): SemanticTokens {
  const builder = new SemanticTokensBuilder();
  const paint = (node: Node | undefined, type: number): void => {
    if (node?.type === 'string') {
      const { line, character } = reading.rangeOf(node).start;
      builder.push(line, character, node.length, type, 0);
    } else if (node?.type === 'property') paint(node.children?.[1], type);
    else for (const child of node?.children ?? []) paint(child, type);
  };
  for (const event of eventsIn(reading.fixture)) {
    const type = TYPE_BY_KIND.get(event.kind === 'other' ? event.name : event.kind);
    if (type) paint(reading.nodeAt('events', event.index), LEGEND.tokenTypes.indexOf(type));
  }
  return { data: builder.build().data };
}
