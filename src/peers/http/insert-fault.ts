import { findNodeAtLocation } from 'jsonc-parser';
import type { Edit } from 'jsonc-parser';
import { splitLines } from '../../base/lines';
import { treeOf } from '../../formats/json/nodes';
import { rawText } from '../../json/document';
import { indentBefore, layoutOf, print } from '../../json/layout';
import { spliceItems } from '../../json/splice';
import { exchangesOf } from '../../model/exchanges';
import type { Fixture } from '../../model/fixture';
import type { Message } from '../../model/message';
import { contentOf } from '../../model/message';
import { readMessage } from '../../model/traffic';

interface FaultOffer {
  title: string;
  edits: Edit[];
}

/** For the HTTP exchange at `offset`: its request once more, before it, met by a fault. So it tests a retry. */
export function faultOffers(fixture: Fixture, offset: number): FaultOffer[] {
  const list = findNodeAtLocation(treeOf(fixture), ['events']);
  const index = list?.children?.findIndex(
    (node) => node.offset <= offset && offset <= node.offset + node.length,
  );
  const exchanges = exchangesOf(fixture);
  const exchange =
    exchanges.ok && exchanges.value.find(({ steps }) => steps.some(({ event }) => event.index === index));
  const [request, ...answers] = exchange ? exchange.steps.map(({ event }) => event) : [];
  const node = request && list?.children?.[request.index];
  if (!list || !node || request.kind !== 'http') return [];

  const layout = layoutOf(fixture.source.text, treeOf(fixture));
  const copy = rawText(layout.text, node);
  const indent = /[\r\n]/.test(copy) ? indentBefore(layout.text, node.offset) : undefined;
  const offer = (title: string, ...steps: object[]): FaultOffer => {
    const events = steps.map((data) => ({ time_ms: request.timeMs, kind: 'http', data }));
    const before = [copy, ...events.map((event) => print(layout, event, indent))];
    return {
      title: `Insert a fault before this call: ${title}`,
      edits: spliceItems(layout, list, new Map([[node, { before }]])),
    };
  };
  const half = firstHalf(answers.map((event) => readMessage(event)));
  return [
    offer('429 with retry-after', { event: 'response', status: 429, headers: { 'retry-after': '1' } }),
    offer('503', { event: 'response', status: 503 }),
    offer('connection reset', { event: 'reset' }),
    ...(half ? [offer('response cut short', half, { event: 'cut' })] : []),
  ];
}

function firstHalf(answers: readonly Message[]): object | undefined {
  const [response] = answers;
  if (response?.kind !== 'http' || response.event !== 'response') return undefined;
  const body = Array.from(answers.map(contentOf).join(''));
  const half = body.slice(0, body.length >> 1).join('');
  const { event, status, headers } = response;
  return { event, status, headers, lines: half.isWellFormed() ? splitLines(half) : [] };
}
