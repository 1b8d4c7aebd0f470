import { isDeepStrictEqual } from 'node:util';
import { withoutNewline } from '../../base/lines';
import { entriesOf, printValue, withSortedKeys } from '../../base/values';
import { exchangesOf } from '../../model/exchanges';
import type { OneStep } from '../../model/fixture';
import { dataOf } from '../../model/inputs';
import { contentOf } from '../../model/message';
import {
  callName,
  descriptionOf,
  isOutbound,
  readMessage,
  trafficOf,
  type TrafficEvent,
} from '../../model/traffic';
import { CONTENT_KEYS } from '../../model/traffic-schema';
import { protocolOf } from '../../peers/protocols';
import { isOfTheMoment } from '../headers';
import { pairUp, type Differ, type Line } from './differ';

interface Call {
  name: string;
  events: TrafficEvent[];
}

/** `id` says only which call an event belongs to. */
const APART = ['id', 'event', 'headers', 'trailers', 'payload', ...CONTENT_KEYS];

export function compareCalls(differ: Differ, before: OneStep, after: OneStep): void {
  const linesOf = (events: readonly TrafficEvent[] = []) =>
    events.flatMap((event) => linesOfEvent(event, differ));
  for (const [old, now] of pairUp(callsOf(before, differ), callsOf(after, differ), ({ name }) => name)) {
    if (!old || !now) {
      const subject = now ? `a new call ${now.name}` : `the call ${old?.name ?? ''} is gone`;
      differ.compare({ kind: 'traffic', subject, isWhole: true }, linesOf(old?.events), linesOf(now?.events));
      continue;
    }
    for (const outbound of [true, false]) {
      const side = ({ events }: Call) => events.filter((event) => isOutbound(event) === outbound);
      const [was, is] = [side(old), side(now)];
      if (isDeepStrictEqual(was.map(dataOf), is.map(dataOf))) continue;
      const subject = `the ${outbound ? 'request' : 'answer to'} ${now.name}`;
      differ.compare({ kind: 'traffic', subject }, linesOf(was), linesOf(is));
    }
  }
}

/** Events that form no exchanges are each taken by themselves. */
function callsOf(fixture: OneStep, differ: Differ): Call[] {
  const exchanges = exchangesOf(fixture);
  const calls = exchanges.ok
    ? exchanges.value.map(({ steps }) => steps.map(({ event }) => event))
    : trafficOf(fixture).map((event) => [event]);
  return calls.map((events) => ({
    name: events[0] ? callName(differ.hideIn(readMessage(events[0]))) : '',
    events,
  }));
}

/** All that it holds, but for the headers that tell only when it happened. */
function linesOfEvent(event: TrafficEvent, differ: Differ): Line[] {
  const message = readMessage(event);
  // Describing may quote or hide a field. One that the head does not show as it is follows below it.
  const { outbound, words } = descriptionOf({ ...event, data: differ.hideIn(event.data) } as TrafficEvent);
  const head = words.filter((word) => word !== undefined).map(String);
  const step = event.data.event;
  if (!head.includes(step) && step !== 'request' && step !== 'response') head.push(step);
  const fields = entriesOf(withSortedKeys(dataOf(event)) as object).flatMap(([name, value]) =>
    APART.includes(name) || head.includes(typeof value === 'string' ? value : printValue(value))
      ? []
      : `${name}: ${printValue(value)}\n`,
  );
  const headers = (['headers', 'trailers'] as const).flatMap((part) =>
    Object.entries(message[part] ?? {})
      .map(([name, values]) => [name.toLowerCase(), [values].flat().join(', ')] as const)
      .flatMap(([name, value]) => (isOfTheMoment(name) ? [] : `${part.slice(0, -1)} ${name}: ${value}\n`))
      .sort(),
  );
  const value = message.payload ?? message.json;
  // Only a program that is given JSON as text can tell the order of its keys.
  const keepsOrder = protocolOf(event.kind).bodies !== 'encoded' && !outbound;
  const content =
    value === undefined
      ? contentOf(message)
      : `${printValue(keepsOrder ? value : withSortedKeys(value), { indent: '  ' })}\n`;
  // An answer is given to the program as it is stored, whatever the masks are.
  const options = { masked: outbound };
  const below = differ.linesOf([...fields, ...headers, content].join(''), options);
  return [
    ...differ.linesOf(`${[outbound ? '→' : '←', ...head].join(' ')}\n`, options),
    ...below.map(({ key, shown }) => ({ key: `  ${key}`, shown: `  ${withoutNewline(shown)}\n` })),
  ];
}
