import { isDeepStrictEqual } from 'node:util';
import type { Edit } from 'jsonc-parser';
import { groupBy } from '../../base/group-by';
import { exactly } from '../../base/lines';
import { withCompanions, type Source } from '../../base/source';
import { printValue } from '../../base/values';
import { rawText } from '../../json/document';
import { commentsIn } from '../../json/layout';
import { applyEdits, replaceNode } from '../../json/splice';
import type { Amendment } from '../../model/amendment';
import { contentOfFile, fileChannel } from '../../model/channels';
import type { DraftStep } from '../../model/draft';
import { recordedExit } from '../../model/exit';
import { storedName } from '../../model/file-names';
import { eachStep, eventAt, firstStep } from '../../model/fixture';
import { applyHunks, hunksByStep, type Hunk } from '../../model/hunks';
import { runWith, type Actual } from '../../model/run';
import type { RunEdit } from '../../model/run-edit';
import { describeExit } from '../../model/run-text';
import { isTraffic, trafficOf } from '../../model/traffic';
import { PROTOCOL_NAMES } from '../../peers/protocols';
import type { Edited, NewRun, Settings } from '../format';
import { amendFixture } from '../json/requests';
import { withSettings } from '../json/run';
import type { Reading } from './read';
import { lineEndOf, type ExpectedLine, type Status } from './syntax';
import { asNewEvent, settingsIn, withTraffic, withTrafficFile } from './traffic-file';

/** The transcript with the hunks taken in, and with these statuses for the steps that have one here. */
export function withOutcomes(
  { fixture: { source }, written }: Reading,
  hunks: readonly Hunk[],
  statuses: ReadonlyMap<number, Status> = new Map(),
): Edited {
  const printed = hunksByStep(hunks.filter(({ channel }) => channel === 'stdout'));
  const edits: Edit[] = [];
  for (const [index, step] of written.steps.entries()) {
    if (!printed.has(index) && !statuses.has(index)) continue;
    const lines = written.spell(
      step,
      takeIn(step.lines, printed.get(index) ?? []),
      statuses.get(index) ?? step.status,
    );
    if (typeof lines === 'string') return `cannot hold the output of step ${index + 1}: ${lines}`;
    const lineEnd = lineEndOf(source, step.expectation.offset);
    edits.push(replaceNode(step.expectation, lines.map((line) => lineEnd + line).join('')));
  }
  const files = (written.outputFiles ?? []).flatMap((file) => {
    const { path, text } = file.companion;
    const channel = fileChannel(storedName(file.name));
    return hunks.some((hunk) => hunk.channel === channel)
      ? { path, text: file.spell(applyHunks(channel, text, hunks)) }
      : [];
  });
  return withCompanions({ ...source, text: applyEdits(source.text, edits) }, files);
}

/** A line that stays, or that only moves, is still the line that was written. */
function takeIn(lines: readonly ExpectedLine[], hunks: readonly Hunk[]): (ExpectedLine | string)[] {
  const gone = new Map(
    hunks
      .flatMap(({ line, removed }) => lines.slice(line, line + removed.length))
      .map((line) => [line.text, line]),
  );
  let next = 0;
  const parts = hunks.flatMap(({ line, removed, added }) => {
    const kept = lines.slice(next, line);
    next = line + removed.length;
    return [...kept, ...added.map((text) => gone.get(text) ?? text)];
  });
  return [...parts, ...lines.slice(next)];
}

/** The transcript with the output, statuses, files and traffic of a live run. */
export function withLiveRun(reading: Reading, run: NewRun): Edited {
  const { fixture, written } = reading;
  // First, since only this comparison has a time limit for the patterns.
  const hunks = run.hunks();
  const statuses = new Map<number, Status>();
  const traffic = eachStep(fixture).map((step, index) => {
    const [own, live] = [written.steps[index], run.draft.steps[index - run.from]];
    const script = own?.script ?? '';
    if (!own || !live || own.status.skipped)
      return { script, events: trafficOf(step).map((event) => asNewEvent(event)) };
    const actual = actualOf(live);
    const { exit } = written.fit(own, actual, exactly);
    if (describeExit(exit) !== describeExit(recordedExit(step)))
      statuses.set(index, { code: actual.exit.code });
    return { script, events: live.events.filter(({ kind }) => PROTOCOL_NAMES.some((name) => name === kind)) };
  });
  const edited = withOutcomes(reading, hunks, statuses);
  if (typeof edited === 'string') return edited;
  const left = new Set(
    run.draft.steps
      .at(-1)
      ?.events.flatMap(({ kind, data }) => (kind === 'file' && 'path' in data ? data.path : [])),
  );
  const gone = (written.outputFiles ?? []).filter(({ name }) => !left.has(storedName(name)));
  return withTraffic(
    withCompanions(
      edited,
      gone.map(({ companion: { path } }) => ({ path })),
    ),
    traffic,
    reading.trafficFile?.metadata,
  );
}

function actualOf({ events }: DraftStep): Actual {
  const stdout = events.flatMap(({ kind, data }) => (kind === 'stdout' ? contentOfFile(data) : [])).join('');
  return { ...runWith({ stdout }), exit: events.findLast(({ kind }) => kind === 'exit')?.data ?? {} };
}

/** `old` with all that `fresh` expects of its commands, and with the traffic that `edit` says. Its prose stays. */
export function withExpectationsOf(old: Reading, fresh: Reading, { kept, added }: RunEdit): Edited {
  const { source } = old.fixture;
  const edits = old.written.steps.map(({ expectation }, index) =>
    replaceNode(
      expectation,
      rawText(fresh.fixture.source.text, fresh.written.steps[index]?.expectation ?? { offset: 0, length: 0 }),
    ),
  );
  const files = (old.written.outputFiles ?? []).map(({ companion: { path } }) => ({
    path,
    text: fresh.fixture.source.companions?.files.find((file) => file.path === path)?.text,
  }));
  const edited = withCompanions({ ...source, text: applyEdits(source.text, edits) }, files);

  // Each call goes after the recorded event that it follows, in the step that made it.
  const stepOf = new Map(
    fresh.fixture.steps.flatMap(({ events }, step) => events.map(({ index }) => [index, step] as const)),
  );
  const following = groupBy(added, ({ index }) => stepOf.get(index));
  const staying = new Map(kept.map((each) => [each.index, each]));
  const traffic = eachStep(old.fixture).map((step, position) => {
    const placed = [
      ...trafficOf(step).flatMap((event) => {
        const stays = staying.get(event.index);
        return stays ? { at: event.index, event: asNewEvent(event, stays.data, stays.timeMs) } : [];
      }),
      ...(following.get(position) ?? []).flatMap(({ index, after, timeMs }) => {
        const event = eventAt(fresh.fixture, index);
        return event && isTraffic(event)
          ? { at: after + 0.5, event: asNewEvent(event, undefined, timeMs) }
          : [];
      }),
    ];
    return {
      script: firstStep(step).script ?? '',
      events: placed.sort((a, b) => a.at - b.at).map(({ event }) => event),
    };
  });
  const before = eachStep(old.fixture).map((step) => trafficOf(step).map((event) => asNewEvent(event)));
  const hasUnused =
    old.trafficFile !== undefined && trafficOf(old.trafficFile).length > old.storedIndexes.size;
  const settings = settingsIn(fresh.trafficFile?.metadata);
  if (!hasUnused && printValue(before) === printValue(traffic.map(({ events }) => events)))
    return isDeepStrictEqual(settings, settingsIn(old.trafficFile?.metadata))
      ? edited
      : withStoredSettings(old, settings, edited);
  if (old.trafficFile && commentsIn(old.trafficFile.source.text).length > 0)
    return 'would lose a comment of its traffic file';
  return withTraffic(edited, traffic, { ...old.trafficFile?.metadata, ...settings });
}

/** Only the traffic file of `source` changes. */
export function withStoredSettings(
  { fixture, trafficFile }: Reading,
  keys: Settings,
  source = fixture.source,
): Source {
  return trafficFile
    ? withTrafficFile(source, withSettings(trafficFile, keys))
    : withTraffic(source, [{ script: firstStep(fixture).script ?? '', events: [] }], keys);
}

/** Only the traffic file changes. */
export function withAmendedTraffic(
  { fixture, trafficFile, storedIndexes }: Reading,
  amendments: readonly Amendment[],
): Edited {
  if (!trafficFile) return fixture.source;
  const amended = amendFixture(
    trafficFile,
    amendments.map((each) => ({ ...each, eventIndex: storedIndexes.get(each.eventIndex) ?? -1 })),
  );
  if (typeof amended === 'string') return amended;
  return withTrafficFile(fixture.source, amended.source);
}
