import { recordedRun } from '../compare/actual';
import { pairInOrder } from '../compare/in-order';
import { compareReplays } from '../compare/judge';
import { exactly, lineKey } from '../compare/masks';
import type { LineKey } from '../compare/masks';
import { isSameOutsideTraffic } from '../compare/renewal';
import type { Rules } from '../compare/rules';
import { formatFor, readFixture } from '../formats/formats';
import type { Setting } from '../project/project';
import { rulesFor } from '../project/rules';
import { STREAMS } from '../session/channels';
import { eventsIn, eventsOf } from '../session/fixture';
import type { Fixture, FixtureEvent } from '../session/fixture';
import { dataOf, eventKey, kindNameOf } from '../session/inputs';
import type { Kept, RunEdit } from '../session/run-edit';
import { formatOf } from '../session/schema';
import { isOutbound, isTraffic, trafficOf } from '../session/traffic';
import { mapStrings, printValue } from '../session/values';
import type { Value } from '../session/values';
import { needsMetadataOf, newMetadata, prepared } from './renewed-metadata';
import { matchTraffic } from './same-traffic';
import type { TrafficMatch } from './same-traffic';

const TEXTS: readonly string[] = [...STREAMS, 'file', 'screen'];

/** Whether a take differs from the recording only by its moment, in what is masked or ignored, or by its format. */
export function isSameRun(old: Fixture, fresh: Fixture, setting: Setting): boolean {
  const take = formatOf(old.metadata) < 2 ? withoutChecks(fresh) : fresh;
  const keys = (fixture: Fixture) => trafficOf(fixture).map(eventKey).join();
  return (
    (trafficMatch(old, take, setting)?.isSame ?? keys(old) === keys(take)) &&
    isSameOutsideTraffic(old, take, rulesFor(old, setting)) &&
    !needsMetadataOf(old, take, setting)
  );
}

/** `old` with every event as in `take`. Only its times, comments, layout and the user's metadata stay. */
export function renewWhole(old: Fixture, take: Fixture, setting: Setting): Fixture | string {
  const counterparts = pairEvents(old, take, eventsIn(old), eventsIn(take), undefined, exactly);
  if (trafficMatch(old, take, setting)?.isSlower) {
    for (const [index, events] of counterparts)
      for (const each of events) each.timeMs = eventsIn(take)[index]?.timeMs;
  }
  const renewed = formatFor(old.source).withRun(
    prepared(old, take, setting),
    take,
    revisionOf(old, take, counterparts, [], setting),
  );
  const keys = (fixture: Fixture) => eventsIn(fixture).map(eventKey).join();
  return typeof renewed === 'string' || keys(renewed) === keys(take)
    ? renewed
    : 'would not hold the events of the run';
}

/** `old` with only what has really changed in `take`. Undefined if the two do not make one run. */
export function renewChanges(old: Fixture, take: Fixture, setting: Setting): Fixture | undefined {
  const rules = rulesFor(old, setting);
  const traffic = trafficMatch(old, take, setting);
  if (!traffic || traffic.isSlower) return undefined;
  const hunksIn = (fixture: Fixture) => streamHunks(fixture, take, rules);
  const changed = new Set<string>(hunksIn(old).map(({ channel }) => channel));
  // A signal is due after the output before it, so there the take must say where new text goes.
  const keepsCuts =
    traffic.hasSameCalls &&
    eventsOf(take, 'signal').length === 0 &&
    eventsOf(old, 'stdin').length === eventsOf(take, 'stdin').length;
  const isBlessed = ({ kind }: FixtureEvent) =>
    STREAMS.some((each) => each === kind) && (keepsCuts || !changed.has(kind));
  const [olds = [], news = []] = [old, take].map((fixture) =>
    eventsIn(fixture).filter((each) => !isBlessed(each)),
  );
  const counterparts = pairEvents(old, take, olds, news, traffic, lineKey(rules.masks, rules.instants));
  for (const { index } of eventsIn(take).filter(isBlessed)) counterparts.set(index, []);

  const revised = formatFor(old.source).withRun(
    prepared(old, take, setting),
    take,
    revisionOf(old, take, counterparts, eventsIn(old).filter(isBlessed), setting, traffic.follows),
  );
  if (typeof revised === 'string') return undefined;
  const renewed = readFixture({
    ...old.source,
    text: formatFor(old.source).withText(revised, hunksIn(revised)),
  });
  return renewed.ok && isSameRun(renewed.value, take, setting) ? renewed.value : undefined;
}

/**
 * Format 1 stores a credential by its name alone. That loses nothing in an answer. Anywhere else a replay warns that
 * the value is not checked, and recording again is its remedy.
 */
function withoutChecks(take: Fixture): Fixture {
  const strip = (text: string) => text.replace(/(\$\{secret\.\w+)#\w+\}/g, '$1}');
  const compared = JSON.stringify(
    eventsIn(take).flatMap((event) => (!isTraffic(event) || isOutbound(event) ? [event.data] : [])),
  );
  const text = strip(compared) === compared ? strip(take.source.text) : take.source.text;
  const plain = text === take.source.text ? undefined : readFixture({ ...take.source, text });
  return plain?.ok ? plain.value : take;
}

function trafficMatch(old: Fixture, take: Fixture, setting: Setting): TrafficMatch | undefined {
  // A harness compares traffic by rules of its own.
  return setting.runner.kind === 'process'
    ? matchTraffic(old, take, setting.project.config.peers ?? {}, rulesFor(old, setting).masks)
    : matchTraffic(old, take, {}, []);
}

function streamHunks(old: Fixture, take: Fixture, rules: Rules) {
  const hunks = compareReplays(recordedRun(old), recordedRun(take), rules);
  return hunks.filter(({ channel }) => STREAMS.some((each) => each === channel));
}

/** For the index of an event of the take, the recorded events that stand for it. Traffic goes by `traffic`, if given. */
function pairEvents(
  old: Fixture,
  take: Fixture,
  olds: readonly FixtureEvent[],
  news: readonly FixtureEvent[],
  traffic: TrafficMatch | undefined,
  key: LineKey,
): Map<number, Kept[]> {
  const itemsOf = (fixture: Fixture, events: readonly FixtureEvent[]) =>
    events.map((event) => {
      const [{ index }, kind] = [event, kindNameOf(event)];
      const data = dataOf(event);
      if (traffic && isTraffic(event)) {
        const place = `traffic ${fixture === old ? index : (traffic.kept.get(index)?.[0]?.index ?? '')}`;
        return { index, place, sameness: place };
      }
      const place = printValue([kind, data.get('event'), event.kind === 'file' && key(event.data.path)]);
      const masked = TEXTS.includes(kind) ? mapStrings(data, key) : data;
      return {
        index,
        place,
        sameness: place + printValue([...masked].sort(([a], [b]) => (a < b ? -1 : 1))),
        data,
      };
    });
  const counterparts = new Map(traffic?.kept);
  const pairs = pairInOrder(
    itemsOf(old, olds),
    itemsOf(take, news),
    (each) => each.sameness,
    (each) => each.place,
  );
  for (const [was, is] of pairs) {
    if (!was.data || !is.data) continue;
    const data = was.sameness === is.sameness ? undefined : withOldLines(was.data, is.data, key);
    counterparts.set(is.index, [{ index: was.index, data }]);
  }
  return counterparts;
}

/** `now`, with its keys in the order of `old`, and the recorded spelling of each line that is equal under masks. */
function withOldLines(old: Map<string, Value>, now: Map<string, Value>, key: LineKey): Map<string, Value> {
  const data = new Map([...[...old].filter(([name]) => now.has(name)), ...now]);
  const [before, after] = [old.get('lines'), now.get('lines')];
  if (!Array.isArray(before) || !Array.isArray(after)) return data;
  const pairs = pairInOrder([...before.entries()], [...after.entries()], ([, line]) =>
    typeof line === 'string' ? key(line) : '',
  );
  for (const [[, line], [at]] of pairs) after[at] = line;
  return data;
}

function revisionOf(
  old: Fixture,
  take: Fixture,
  counterparts: ReadonlyMap<number, Kept[]>,
  untouched: readonly FixtureEvent[],
  setting: Setting,
  follows?: TrafficMatch['follows'],
): RunEdit {
  const kept = [...untouched.map(({ index }): Kept => ({ index })), ...[...counterparts.values()].flat()];
  kept.sort((a, b) => a.index - b.index);
  const timeOf = (each: Kept | undefined) => each && (each.timeMs ?? eventsIn(old)[each.index]?.timeMs);
  const places = new Map(kept.map(({ index }, at) => [index, at]));
  let at = -1;
  const added = eventsIn(take).flatMap(({ index, timeMs }) => {
    const own = counterparts.get(index);
    for (const each of own ?? []) at = Math.max(at, places.get(each.index) ?? at);
    const after = places.get(follows?.get(index) ?? -1) ?? at;
    // Its neighbours keep their times, and time does not go back.
    const between = Math.max(timeOf(kept[after]) ?? 0, Math.min(timeMs, timeOf(kept[after + 1]) ?? Infinity));
    return own ? [] : [{ index, after: kept[after]?.index ?? -1, timeMs: between }];
  });
  return { metadata: newMetadata(old, take, setting), kept, added };
}
