import type { Edit } from 'jsonc-parser';
import { splitLines } from '../../base/lines';
import { formatFor } from '../../formats/formats';
import { exchangesOf } from '../../model/exchanges';
import type { Fixture } from '../../model/fixture';
import { contentOf, type Message } from '../../model/message';
import { readMessage } from '../../model/traffic';

interface FaultOffer {
  title: string;
  edits: Edit[];
}

/** For the HTTP exchange at `offset`: its request once more, before it, met by a fault. So it tests a retry. */
export function faultOffers(fixture: Fixture, offset: number): FaultOffer[] {
  const format = formatFor(fixture.source).inline;
  if (!format) return [];
  const index = format.eventIndexAt(fixture, offset);
  const exchanges = exchangesOf(fixture);
  const exchange =
    exchanges.ok && exchanges.value.find(({ steps }) => steps.some(({ event }) => event.index === index));
  const [request, ...answers] = exchange ? exchange.steps.map(({ event }) => event) : [];
  if (request?.kind !== 'http') return [];

  const offer = (title: string, ...steps: object[]): FaultOffer => {
    const events = steps.map((data) => ({ time_ms: request.timeMs, kind: 'http', data }));
    return {
      title: `Insert a fault before this call: ${title}`,
      edits: format.repeatEvent(fixture, request.index, events),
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
