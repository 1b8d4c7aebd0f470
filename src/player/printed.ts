import { groupBy } from '../base/group-by';
import { exactly } from '../base/lines';
import {
  inputOf,
  pageChannel,
  piecesOf,
  screenChannel,
  STREAMS,
  type Channel,
  type Output,
} from '../model/channels';
import { eachStep, storedText, type Fixture, type OneStep } from '../model/fixture';
import { findHunks, hunksByStep } from '../model/hunks';
import type { Actual } from '../model/run';
import { screensOf, terminalWidths } from '../model/terminal';
import type { SecretValues } from '../secrets/redactor';
import { hideAcross } from '../secrets/shown';
import type { Span } from './model';
import { revise, type NumberedHunk } from './revise';
import { spansOf } from './spans';
import { byEventIndex, type TimedEvent } from './timed-events';

/** The text of each step that has any, with credentials hidden. */
export type PrintedSpans = Map<TimedEvent, Span[]>;

export interface Sides {
  left: PrintedSpans;
  right: PrintedSpans;
  /** By its number, the step at which a difference can be seen whole. Files and run_error have none. */
  seenAt: Map<number, TimedEvent>;
}

/** One channel, with the text that each of its steps stores. */
interface Stored {
  channel: Channel;
  parts: Map<TimedEvent, string>;
  textIn: (output: Output) => string | undefined;
}

/** The recorded text, or else `first`, and the same with `hunks` taken in. */
export function sidesOf(
  fixture: Fixture,
  steps: readonly TimedEvent[],
  secrets: SecretValues,
  hunks: readonly NumberedHunk[],
  first?: readonly Actual[],
): Sides {
  const typed = typedIn(steps, secrets);
  const sides: Sides = { left: new Map(typed), right: new Map(typed), seenAt: new Map() };
  const [timed, byStep] = [groupBy(steps, ({ step }) => step), hunksByStep(hunks)];
  for (const [index, step] of eachStep(fixture).entries())
    addStep(sides, step, timed.get(step) ?? [], secrets, byStep.get(index) ?? [], first?.[index]?.output);
  return sides;
}

function addStep(
  sides: Sides,
  fixture: OneStep,
  steps: readonly TimedEvent[],
  secrets: SecretValues,
  hunks: readonly NumberedHunk[],
  first: Output | undefined,
): void {
  const widths = terminalWidths(fixture);
  const hunksByChannel = groupBy(hunks, (hunk) => hunk.channel);
  const channels = fixture.metadata.terminal
    ? storedScreens(fixture, steps, (channel) => hunksByChannel.has(channel))
    : fixture.metadata.browser
      ? storedPages(steps)
      : storedStreams(fixture, steps);
  for (const stored of channels) {
    const own = hunksByChannel.get(stored.channel) ?? [];
    const { before, after, completeIn } = revise(partsOf(stored, first), own);
    const source = stored.channel === 'stderr' ? 'stderr' : undefined;
    const left = spansOf(before, secrets, { source, widths });
    const right = after === before ? left : spansOf(after, secrets, { source, widths });
    const holders = [...stored.parts.keys()];
    holders.forEach((step, index) => {
      sides.left.set(step, [...(sides.left.get(step) ?? []), ...(left[index] ?? [])]);
      sides.right.set(step, [...(sides.right.get(step) ?? []), ...(right[index] ?? [])]);
    });
    own.forEach(({ number }, index) => {
      const step = holders[completeIn[index] ?? 0];
      if (step) sides.seenAt.set(number, step);
    });
  }
}

function partsOf({ channel, parts, textIn }: Stored, first: Output | undefined): string[] {
  const recorded = [...parts.values()];
  const text = first && textIn(first);
  if (text === undefined) return recorded;
  const hunks = findHunks(channel, recorded.join(''), text, exactly).map((hunk) => ({ ...hunk, number: 0 }));
  return revise(recorded, hunks).after.parts;
}

function storedStreams(fixture: OneStep, steps: readonly TimedEvent[]): Stored[] {
  const timed = byEventIndex(steps);
  return STREAMS.map((channel) => {
    const parts = new Map<TimedEvent, string>();
    for (const { event, text } of piecesOf(fixture, channel)) {
      const step = timed.get(event?.index);
      if (step) parts.set(step, (parts.get(step) ?? '') + text);
    }
    // A stream that only the replay has is shown at the end.
    const exit = exitOf(steps);
    if (parts.size === 0 && exit) parts.set(exit, '');
    return { channel, parts, textIn: (output) => output[channel] };
  });
}

/** A fixture with no screen at exit expects a blank one, which is shown only if a replay drew another. */
function storedScreens(
  fixture: OneStep,
  steps: readonly TimedEvent[],
  differs: (channel: Channel) => boolean,
): Stored[] {
  const timed = byEventIndex(steps);
  return screensOf(fixture).flatMap((event, index): Stored[] => {
    const channel = screenChannel(index);
    const step = event ? timed.get(event.index) : differs(channel) && exitOf(steps);
    if (!step) return [];
    return [
      { channel, parts: new Map([[step, storedText(event)]]), textIn: ({ screens }) => screens?.[index] },
    ];
  });
}

function storedPages(steps: readonly TimedEvent[]): Stored[] {
  return steps
    .filter(({ event }) => event.kind === 'page')
    .map((step, index) => ({
      channel: pageChannel(index),
      parts: new Map([[step, storedText(step.event)]]),
      textIn: ({ pages }) => pages?.[index],
    }));
}

function exitOf(steps: readonly TimedEvent[]): TimedEvent | undefined {
  return steps.findLast(({ event }) => event.kind === 'exit');
}

function typedIn(steps: readonly TimedEvent[], secrets: SecretValues): PrintedSpans {
  const typed: PrintedSpans = new Map();
  for (const step of steps)
    if (step.event.kind === 'stdin') typed.set(step, [{ text: inputOf(step.event), source: 'input' }]);
  hideAcross([...typed.values()].flat(), secrets);
  return typed;
}
