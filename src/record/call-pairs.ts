import { pairInOrder } from '../base/in-order';
import { remember } from '../base/remember';
import { exchangesOf } from '../model/exchanges';
import type { ExchangeEvent } from '../model/exchanges';
import type { Fixture } from '../model/fixture';
import type { Message } from '../model/message';
import { callName, readMessage } from '../model/traffic';
import type { Matcher } from '../peers/matcher';
import { peersFor } from '../project/peer-config';
import type { PeerConfig } from '../project/peer-config';

export type Peers = Readonly<Record<string, PeerConfig>>;

export interface Sent extends ExchangeEvent {
  message: Message;
  /** Since the step before it in its exchange. */
  pauseMs: number;
}

export interface Call {
  steps: Sent[];
  opening: Sent;
  peer: string;
  end: number;
}

/** Each recorded call with the one that a new run makes in its place: with the same request, or else of the same name. */
export function pairCalls(
  olds: Call[],
  news: Call[],
  peers: Peers,
  matcherOf: (peer: string) => Matcher,
): (readonly [Call, Call])[] {
  const keys = [
    ({ peer, opening }: Call) => `${peer} ${matcherOf(peer).fingerprint(opening.message)}`,
    ({ peer, opening }: Call) => `${peer} ${callName(opening.message)}`,
  ];
  const moved = pairInAnyOrder(olds, news, keys);
  return isAllowed(moved, peers) ? moved : pairInOrder(olds, news, ...keys);
}

/** Undefined if its traffic does not form exchanges, as a harness's need not. */
export function callsIn(fixture: Fixture, peers: Peers): Call[] | undefined {
  const exchanges = exchangesOf(fixture);
  if (!exchanges.ok) return undefined;
  const read = (step: ExchangeEvent, previous = step): Sent => ({
    ...step,
    message: readMessage(step.event),
    pauseMs: step.event.timeMs - previous.event.timeMs,
  });
  return exchanges.value.map(({ steps: [first, ...rest], ended }) => {
    const [opening, { kind, data }] = [read(first), first.event];
    const [peer = data.peer ?? ''] = peersFor(kind, data.peer, peers);
    return {
      steps: [opening, ...rest.map((step, at) => read(step, rest[at - 1] ?? first))],
      opening,
      peer,
      end: ended ? (rest.at(-1) ?? first).ordinal : Infinity,
    };
  });
}

/** In the order of `news`. Equal requests pair in their order, as a replay answers them. */
function pairInAnyOrder(olds: Call[], news: Call[], keys: ((call: Call) => string)[]): [Call, Call][] {
  const partners = new Map<Call, Call>();
  for (const keyOf of keys) {
    const taken = new Set(partners.values());
    const waiting = new Map<string, Call[]>();
    for (const call of olds.toReversed())
      if (!taken.has(call)) remember(waiting, keyOf(call), () => []).push(call);
    for (const call of news) {
      const partner = partners.get(call) ?? waiting.get(keyOf(call))?.pop();
      if (partner) partners.set(call, partner);
    }
  }
  return news.flatMap((call) => {
    const partner = partners.get(call);
    return partner ? [[partner, call] as [Call, Call]] : [];
  });
}

/** Whether a replay would take the recorded calls in that order. */
function isAllowed(pairs: readonly [Call, Call][], peers: Peers): boolean {
  let latest = 0;
  return pairs.every(([{ peer, opening, end }]) => {
    if (peers[peer]?.order === 'any') return true;
    latest = Math.max(latest, opening.ordinal);
    return latest <= end;
  });
}
