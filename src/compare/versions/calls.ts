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
import { pairUp, type Differ } from './differ';

interface Call {
  name: string;
  events: TrafficEvent[];
}

/** `id` says only which call an event belongs to. */
const APART = ['id', 'headers', 'trailers', 'payload', ...CONTENT_KEYS];

export function compareCalls(differ: Differ, before: OneStep, after: OneStep): void {
  const textOf = (events: readonly TrafficEvent[] = []) =>
    events.map((event) => printEvent(event, differ)).join('');
  for (const [old, now] of pairUp(callsOf(before, differ), callsOf(after, differ), ({ name }) => name)) {
    if (!old || !now) {
      const subject = now ? `a new call ${now.name}` : `the call ${old?.name ?? ''} is gone`;
      differ.compareTexts(
        { kind: 'traffic', subject, isWhole: true },
        textOf(old?.events),
        textOf(now?.events),
      );
      continue;
    }
    for (const outbound of [true, false]) {
      const side = ({ events }: Call) => textOf(events.filter((event) => isOutbound(event) === outbound));
      const subject = `the ${outbound ? 'request' : 'answer to'} ${now.name}`;
      differ.compareTexts({ kind: 'traffic', subject }, side(old), side(now), { masked: true });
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
function printEvent(event: TrafficEvent, differ: Differ): string {
  const message = readMessage(event);
  // Describing quotes and hides, so the fields that it does not show as they are follow it.
  const { outbound, words } = descriptionOf({ ...event, data: differ.hideIn(event.data) } as TrafficEvent);
  const head = words.filter((word) => word !== undefined).map(String);
  const fields = entriesOf(withSortedKeys(dataOf(event)) as object).filter(
    ([name, value]) =>
      !APART.includes(name) && !head.includes(typeof value === 'string' ? value : printValue(value)),
  );
  const headers = (['headers', 'trailers'] as const).flatMap((part) =>
    Object.entries(message[part] ?? {})
      .filter(([name]) => !isOfTheMoment(name.toLowerCase()))
      .flatMap(([name, values]) =>
        [values].flat().map((value) => `${part.slice(0, -1)} ${name.toLowerCase()}: ${value}`),
      )
      .sort(),
  );
  const value = message.payload ?? message.json;
  const isExact = protocolOf(event.kind).bodies !== 'encoded' && !outbound;
  const content =
    value === undefined
      ? contentOf(message)
      : printValue(isExact ? value : withSortedKeys(value), { indent: '  ' }) + '\n';
  const lines = [
    ...fields.map(([name, item]) => `${name}: ${printValue(item)}`),
    ...headers,
    ...(content === '' ? [] : withoutNewline(content).split('\n')),
    ...(content === '' || content.endsWith('\n') ? [] : ['(no newline at the end)']),
  ];
  // The body is not indented, since a secret of several lines is known only as it stands.
  return `${[outbound ? '→' : '←', ...head].join(' ')}\n${lines.map((line) => `${line}\n`).join('')}`;
}
