import { pairInOrder } from '../base/in-order';
import { splitLines } from '../base/lines';
import { remember } from '../base/remember';
import { printValue, toValue, type Value } from '../base/values';
import { copyDifferences } from '../model/copy-differences';
import type { Fixture } from '../model/fixture';
import { dataOf } from '../model/inputs';
import { contentOf, type Message } from '../model/message';
import type { Kept } from '../model/run-edit';
import type { Mask } from '../model/schema';
import { trafficOf } from '../model/traffic';
import { CONTENT_KEYS } from '../model/traffic-schema';
import { callsOf, type ScriptedMessage } from '../peers/calls';
import { Matcher } from '../peers/matcher';
import type { PeerConfig } from '../project/peer-config';
import { pairCalls } from './call-pairs';
import { findChanges } from './message-changes';

/** How a new run's traffic stands to the recorded traffic. */
export interface TrafficMatch {
  /** For the index of an event of the new run, the recorded events that stand for it. A new event has no entry. */
  kept: Map<number, Kept[]>;
  /** For a new event in a recorded exchange, the index of the recorded event that it follows there. */
  follows: Map<number, number>;
  /** It makes the recorded calls, in an order that the recording allows. */
  hasSameCalls: boolean;
  isSame: boolean;
  /** The program now pauses within a call for longer than a replay of the recording would wait. */
  isSlower: boolean;
}

/** Less than a replay's slack. */
const SLOWER_MS = 1500;

/** Undefined if the traffic of either does not form exchanges. */
export function matchTraffic(
  old: Fixture,
  newRun: Fixture,
  peers: Readonly<Record<string, PeerConfig>>,
  masks: readonly Mask[],
): TrafficMatch | undefined {
  const [oldCalls, newCalls] = [callsOf(old, peers), callsOf(newRun, peers)];
  if (!oldCalls.ok || !newCalls.ok) return undefined;
  const [olds, news] = [oldCalls.value, newCalls.value];
  const matchers = new Map<string, Matcher>();
  const matcherOf = (peer: string) =>
    remember(
      matchers,
      peer,
      () =>
        new Matcher(peers[peer] ?? {}, masks, { comparable: (_, value) => value }, (each) => each, {
          format: newRun.metadata.format,
          ignore: old.metadata.ignore,
        }),
    );
  const pairs = pairCalls(olds, news, matcherOf);

  const hasSameCalls = pairs.length === olds.length && pairs.length === news.length;
  const match: TrafficMatch = {
    kept: new Map(),
    follows: new Map(),
    hasSameCalls,
    isSame: true,
    isSlower: false,
  };
  for (const [recorded, call] of pairs) {
    const matcher = matcherOf(call.peer);
    const [before, after] = withoutSameChunks(
      recorded.scriptedMessages,
      call.scriptedMessages,
      matcher,
      match.kept,
    );
    const content = ({ message }: ScriptedMessage) =>
      message.event + printValue(message.payload ?? contentOf(message));
    for (const [was, is] of pairInOrder(before, after, content, ({ message }) => message.event)) {
      const data = dataOf(was.event);
      if (renewMessage(data, was, is, matcher)) match.isSame = false;
      match.kept.set(is.event.index, [
        { index: was.event.index, data },
        ...(match.kept.get(is.event.index) ?? []),
      ]);
      match.isSlower ||=
        is.direction === 'out' && !is.passive && pauseBefore(is) > pauseBefore(was) + SLOWER_MS;
    }
    let previous = recorded.opening.event.index;
    for (const { event } of call.scriptedMessages) {
      if (!match.kept.has(event.index)) match.follows.set(event.index, previous);
      previous = match.kept.get(event.index)?.at(-1)?.index ?? previous;
    }
  }
  const covered = [...match.kept.values()].flat().length;
  const isWhole = match.kept.size === trafficOf(newRun).length && covered === trafficOf(old).length;
  return { ...match, isSame: match.isSame && isWhole && !match.isSlower };
}

function pauseBefore({ event, previous }: ScriptedMessage): number {
  return previous ? event.timeMs - previous.event.timeMs : 0;
}

/** Brings the real changes into `data`, and says whether there were any. */
function renewMessage(
  data: Map<string, Value>,
  was: ScriptedMessage,
  is: ScriptedMessage,
  matcher: Matcher,
): boolean {
  const now = toValue({ ...is.message, kind: undefined, id: was.message.id }) as Map<string, Value>;
  const changes = findChanges(was.message, is.message, is.direction === 'out', matcher);
  const isChanged = changes.length > 0 || hidesMore(now, data);
  // A replay ties each placeholder to the others of its name, so the old ones must not mix with the new.
  if (secretsIn(now).join() !== secretsIn(data).join()) {
    data.clear();
    for (const [key, value] of now) data.set(key, value);
  } else {
    if (is.message.sse) now.set('sse', withOldEvents(was.message, is.message, matcher));
    copyDifferences(changes, now, data);
  }
  if (is.message.checked) data.set('checked', is.message.checked);
  return isChanged;
}

/** The new server-sent events, with the recorded spelling of each that is equal under masks. */
function withOldEvents(old: Message, now: Message, { rules }: Matcher): Value[] {
  const events = [...(now.sse ?? [])];
  const keyOf = ([, event]: [number, Value]) =>
    splitLines(contentOf({ ...now, sse: [event] }))
      .map(rules.key)
      .join('');
  for (const [[, event], [at]] of pairInOrder([...(old.sse ?? []).entries()], [...events.entries()], keyOf))
    events[at] = event;
  return events;
}

/** What has become a secret must leave the file, even where it is not compared. */
function hidesMore(now: unknown, before: unknown): boolean {
  return secretsIn(now).length > secretsIn(before).length;
}

function secretsIn(fields: unknown): string[] {
  return (
    printValue(fields)
      .match(/\$\{secret\.[^}]*\}/g)
      ?.sort() ?? []
  );
}

/** If the two responses have one body, however it is cut, the recorded chunks stay, and only the heads are left to compare. */
function withoutSameChunks(
  before: ScriptedMessage[],
  after: ScriptedMessage[],
  matcher: Matcher,
  kept: TrafficMatch['kept'],
): [ScriptedMessage[], ScriptedMessage[]] {
  const isChunk = ({ message }: ScriptedMessage) => message.event === 'chunk';
  const piecesOf = (steps: ScriptedMessage[]) =>
    steps.filter((step) => isChunk(step) || step.message.event === 'response');
  const whole = (pieces: ScriptedMessage[]): Message => {
    const { kind, open, trailers } = pieces.at(-1)?.message ?? {};
    const text = pieces.map(({ message }) => contentOf(message)).join('');
    return { kind, event: 'chunk', open, trailers, text } as Message;
  };
  const [olds, news] = [piecesOf(before), piecesOf(after)];
  const [[oldHead, ...oldChunks], [head, ...chunks]] = [olds, news];
  if (!oldHead || !head || oldChunks.length + chunks.length === 0) return [before, after];
  const [was, is] = [whole(olds), whole(news)];
  if (findChanges(was, is, false, matcher).length > 0 || hidesMore(is, was)) return [before, after];

  for (const { event } of news) kept.set(event.index, []);
  for (const [at, { event }] of oldChunks.entries())
    kept.get((chunks[at] ?? chunks.at(-1) ?? head).event.index)?.push({ index: event.index });
  const body = [...CONTENT_KEYS, 'open', 'trailers'].map((key) => [
    key,
    Reflect.get(oldHead.message, key) as unknown,
  ]);
  const sameHead = { ...head, message: { ...head.message, ...Object.fromEntries(body) } as Message };
  return [
    before.filter((step) => !isChunk(step)),
    after.flatMap((step) => (step === head ? sameHead : isChunk(step) ? [] : step)),
  ];
}
