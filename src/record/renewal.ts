import { pairInOrder } from '../base/in-order';
import { exactly, type LineKey } from '../base/lines';
import { mapStrings, printValue, type Value } from '../base/values';
import { compareTexts } from '../compare/judge';
import { lineKey } from '../compare/masks';
import type { Rules } from '../compare/rules';
import { formatFor, readEdited, readFixture } from '../formats/formats';
import { STREAMS, TEXT_KINDS } from '../model/channels';
import { eventAt, eventsIn, eventsOf, type Fixture, type FixtureEvent, type OneStep } from '../model/fixture';
import { hunksByStep } from '../model/hunks';
import { dataOf, eventKey, kindNameOf } from '../model/inputs';
import { recordedRun } from '../model/run';
import type { Kept, RunEdit } from '../model/run-edit';
import { formatOf } from '../model/schema';
import { isOutbound, isTraffic, trafficOf } from '../model/traffic';
import type { Setting } from '../project/project';
import { peersAndProxy } from '../project/proxy-config';
import { rulesFor } from '../project/rules';
import { needsMetadataOf, newMetadata, prepared } from './renewed-metadata';
import { isSameOutsideTraffic, stepPairs } from './run-changes';
import { matchTraffic, type TrafficMatch } from './same-traffic';

/** Whether a new run differs from the recording only by its moment, in what is masked or ignored, or by its format. */
export function isSameRun(old: Fixture, fresh: Fixture, setting: Setting): boolean {
  const newRun = formatOf(old.metadata) < 2 ? withoutChecks(fresh) : fresh;
  const keys = (fixture: Fixture) => trafficOf(fixture).map(eventKey).join();
  return (
    stepPairs(old, newRun).every(
      ([was, is]) => trafficMatch(was, is, setting)?.isSame ?? keys(was) === keys(is),
    ) &&
    isSameOutsideTraffic(old, newRun, rulesFor(old, setting)) &&
    !needsMetadataOf(old, newRun, setting) &&
    !losesWarning(old, newRun)
  );
}

/** A transcript may keep what belongs to no step, such as the calls of a command that is gone. A new run drops that. */
function losesWarning(old: Fixture, newRun: Fixture): boolean {
  const count = (fixture: Fixture) => formatFor(fixture.source).warningsOf(fixture, () => undefined).length;
  return old.transcript !== undefined && count(newRun) < count(old);
}

/** `old` with every event as in `newRun`. Only its times, comments, layout and the user's metadata stay. */
export function renewWhole(old: Fixture, newRun: Fixture, setting: Setting): Fixture | string {
  const edits = stepPairs(old, newRun).map(([was, is]) => {
    const counterparts = pairEvents(was, is, eventsIn(was), eventsIn(is), undefined, exactly);
    if (trafficMatch(was, is, setting)?.isSlower) {
      for (const [index, events] of counterparts)
        for (const each of events) each.timeMs = eventAt(is, index)?.timeMs;
    }
    return revisionOf(was, is, counterparts, []);
  });
  const renewed = withRevisions(old, newRun, edits, setting);
  const keys = (fixture: Fixture) => eventsIn(fixture).map(eventKey).join();
  return typeof renewed === 'string' || keys(renewed) === keys(newRun)
    ? renewed
    : 'would not hold the events of the run';
}

/** `old` with only what has really changed in `newRun`. Undefined if the two do not make one run. */
export function renewChanges(old: Fixture, newRun: Fixture, setting: Setting): Fixture | undefined {
  const rules = rulesFor(old, setting);
  const hunksIn = (fixture: Fixture) => streamHunks(fixture, newRun, rules);
  const changed = hunksByStep(hunksIn(old));
  const edits = stepPairs(old, newRun).map(([was, is], index) =>
    changesOfStep(was, is, new Set(changed.get(index)?.map(({ channel }) => channel)), setting),
  );
  if (!edits.every((edit) => edit !== undefined)) return undefined;
  const revised = withRevisions(old, newRun, edits, setting);
  if (typeof revised === 'string') return undefined;
  const renewed = readEdited(formatFor(old.source).withText(revised, hunksIn(revised)));
  return typeof renewed !== 'string' && isSameRun(renewed, newRun, setting) ? renewed : undefined;
}

type Revision = Omit<RunEdit, 'metadata'>;

function withRevisions(
  old: Fixture,
  newRun: Fixture,
  revisions: readonly Revision[],
  setting: Setting,
): Fixture | string {
  return formatFor(old.source).withRun(prepared(old, newRun, setting), newRun, {
    metadata: newMetadata(old, newRun, setting),
    kept: revisions.flatMap(({ kept }) => kept),
    added: revisions.flatMap(({ added }) => added),
  });
}

/** All but the text of the streams, of which those in `changed` differ. */
function changesOfStep(
  old: OneStep,
  newRun: OneStep,
  changed: ReadonlySet<string>,
  setting: Setting,
): Revision | undefined {
  const rules = rulesFor(old, setting);
  const traffic = trafficMatch(old, newRun, setting);
  if (!traffic || traffic.isSlower) return undefined;
  // A signal is due after the output before it, so there the new run must say where new text goes.
  const keepsCuts =
    traffic.hasSameCalls &&
    eventsOf(newRun, 'signal').length === 0 &&
    eventsOf(old, 'stdin').length === eventsOf(newRun, 'stdin').length;
  const isBlessed = ({ kind }: FixtureEvent) =>
    STREAMS.some((each) => each === kind) && (keepsCuts || !changed.has(kind));
  const [olds = [], news = []] = [old, newRun].map((fixture) =>
    eventsIn(fixture).filter((each) => !isBlessed(each)),
  );
  const counterparts = pairEvents(old, newRun, olds, news, traffic, lineKey(rules.masks, rules.instants));
  for (const { index } of eventsIn(newRun).filter(isBlessed)) counterparts.set(index, []);

  return revisionOf(old, newRun, counterparts, eventsIn(old).filter(isBlessed), traffic.follows);
}

/**
 * Format 1 stores a credential by its name alone. That loses nothing in an answer. Anywhere else a replay warns that
 * the value is not checked, and recording again is its remedy.
 */
function withoutChecks(newRun: Fixture): Fixture {
  const strip = (text: string) => text.replace(/(\$\{secret\.\w+)#\w+\}/g, '$1}');
  const compared = JSON.stringify(
    eventsIn(newRun).flatMap((event) => (!isTraffic(event) || isOutbound(event) ? [event.data] : [])),
  );
  const text = strip(compared) === compared ? strip(newRun.source.text) : newRun.source.text;
  const plain = text === newRun.source.text ? undefined : readFixture({ ...newRun.source, text });
  return plain?.ok ? plain.value : newRun;
}

function trafficMatch(old: Fixture, newRun: Fixture, setting: Setting): TrafficMatch | undefined {
  // A harness compares traffic by rules of its own.
  return setting.driver.can.runsProgram
    ? matchTraffic(old, newRun, peersAndProxy(setting.project.config, old), rulesFor(old, setting).masks)
    : matchTraffic(old, newRun, {}, []);
}

function streamHunks(old: Fixture, newRun: Fixture, rules: Rules) {
  const hunks = compareTexts(recordedRun(old), recordedRun(newRun), rules);
  return hunks.filter(({ channel }) => STREAMS.some((each) => each === channel));
}

/** For the index of an event of the new run, the recorded events that stand for it. Traffic goes by `traffic`, if given. */
function pairEvents(
  old: Fixture,
  newRun: Fixture,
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
      const masked = TEXT_KINDS.includes(kind) ? mapStrings(data, key) : data;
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
    itemsOf(newRun, news),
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
  newRun: Fixture,
  counterparts: ReadonlyMap<number, Kept[]>,
  untouched: readonly FixtureEvent[],
  follows?: TrafficMatch['follows'],
): Revision {
  const kept = [...untouched.map(({ index }): Kept => ({ index })), ...[...counterparts.values()].flat()];
  kept.sort((a, b) => a.index - b.index);
  const timeOf = (each: Kept | undefined) => each && (each.timeMs ?? eventAt(old, each.index)?.timeMs);
  const places = new Map(kept.map(({ index }, at) => [index, at]));
  let at = -1;
  const added = eventsIn(newRun).flatMap(({ index, timeMs }) => {
    const own = counterparts.get(index);
    for (const each of own ?? []) at = Math.max(at, places.get(each.index) ?? at);
    const after = places.get(follows?.get(index) ?? -1) ?? at;
    // Its neighbours keep their times, and time does not go back.
    const between = Math.max(timeOf(kept[after]) ?? 0, Math.min(timeMs, timeOf(kept[after + 1]) ?? Infinity));
    return own ? [] : [{ index, after: kept[after]?.index ?? -1, timeMs: between }];
  });
  return { kept, added };
}
