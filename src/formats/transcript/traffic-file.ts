import { decodeBytes, encodeBytes } from '../../base/bytes';
import { groupBy } from '../../base/group-by';
import { decodeSource, encodeSource, withCompanions, type Parsed, type Source } from '../../base/source';
import type { NewEvent } from '../../model/draft';
import { exchangesOf } from '../../model/exchanges';
import type { Fixture, FixtureEvent, Step } from '../../model/fixture';
import { dataOf, kindNameOf } from '../../model/inputs';
import { FORMAT, type Metadata } from '../../model/schema';
import { isTraffic } from '../../model/traffic';
import type { Settings } from '../format';
import { printFixture } from '../json/print';
import { parseFixture } from '../json/read';

/*
 * A transcript's traffic is in a file beside it. That is a JSON fixture with a step for each command that makes a
 * call, whose only argument is the command. A command that is there several times has a step for each time.
 * Its metadata holds the transcript's settings, so a transcript that makes no call may have such a file too.
 */

const ENDING = '.traffic.json';

export function trafficPathOf(transcript: string): string {
  return transcript + ENDING;
}

export function isTrafficFile(path: string): boolean {
  return path.endsWith(ENDING);
}

/** Undefined if the transcript has none. */
export function readTrafficFile({ path, companions }: Source): Parsed<Fixture> | undefined {
  const file = companions?.files.find((each) => each.path === trafficPathOf(path));
  const source = file && decodeSource(file.path, encodeBytes(file.text));
  const fixture = source?.ok ? parseFixture(source.value) : source;
  // Among the transcript's events, a fault would be shown at a command and not in this file.
  const exchanges = fixture?.ok ? exchangesOf(fixture.value) : undefined;
  return exchanges?.ok === false ? exchanges : fixture;
}

/** The step of the traffic file for each of the commands, and the steps that are left over. */
export function assignTraffic(
  file: Fixture | undefined,
  scripts: readonly string[],
): { steps: (Step | undefined)[]; unused: Step[] } {
  const waiting = groupBy(file?.steps.toReversed() ?? [], ({ args: [script] }) => script);
  const steps = scripts.map((script) => waiting.get(script)?.pop());
  return { steps, unused: [...waiting.values()].flat().filter(({ events }) => events.some(isTraffic)) };
}

/** `source` with a traffic file of these events for each command, or with none if there is nothing to keep. */
export function withTraffic(
  source: Source,
  steps: readonly { script: string; events: readonly NewEvent[] }[],
  metadata: Metadata = {},
): Source {
  const callers = new Set(steps.flatMap(({ script, events }) => (events.length > 0 ? script : [])));
  const [first, ...rest] = steps
    .filter(({ script }) => callers.has(script))
    .map(({ script, events }) => ({ args: [script], events, startMs: events[0]?.time_ms }));
  // A JSON fixture has at least one step.
  const hasSettings = Object.values<unknown>(settingsIn(metadata)).some((value) => value !== undefined);
  const lead = first ?? (hasSettings ? { args: [steps[0]?.script ?? ''], events: [] } : undefined);
  const text = lead && printFixture({ metadata: { ...metadata, format: FORMAT }, steps: [lead, ...rest] });
  return withCompanions(source, [{ path: trafficPathOf(source.path), text }]);
}

export function withTrafficFile(source: Source, file: Source): Source {
  return withCompanions(source, [{ path: file.path, text: decodeBytes(encodeSource(file)) }]);
}

export function settingsIn({ clock_start_unix, clock, proxy, ignore }: Metadata = {}): Settings {
  return { clock_start_unix, clock, proxy, ignore };
}

export function asNewEvent(event: FixtureEvent, data = dataOf(event), timeMs = event.timeMs): NewEvent {
  return { time_ms: timeMs, kind: kindNameOf(event), data };
}
