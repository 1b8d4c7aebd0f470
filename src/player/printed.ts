import { byChannel, findHunks } from '../compare/hunks';
import { exactly } from '../compare/masks';
import { inputOf, piecesOf, STREAMS } from '../session/channels';
import type { Channel, Output } from '../session/channels';
import type { Fixture } from '../session/fixture';
import { hideAcross } from './hiding';
import type { Secrets } from './hiding';
import type { Span } from './model';
import { revise } from './revise';
import type { NumberedHunk } from './revise';
import { spansOf } from './spans';
import type { Step } from './steps';

/** The text of each step that has any, with credentials hidden. */
export type Printed = Map<Step, Span[]>;

export interface Sides {
  left: Printed;
  right: Printed;
  /** By its number, the step at which a difference can be seen whole. Files and run_error have none. */
  seenAt: Map<number, Step>;
}

/** One channel, with the text that each of its steps stores. */
interface Stored {
  channel: Channel;
  parts: Map<Step, string>;
  textIn: (output: Output) => string | undefined;
}

/** The recorded text, or else `first`, and the same with `hunks` taken in. */
export function sidesOf(
  fixture: Fixture,
  steps: readonly Step[],
  secrets: Secrets,
  hunks: readonly NumberedHunk[],
  first?: Output,
): Sides {
  const typed = typedIn(steps, secrets);
  const sides: Sides = { left: new Map(typed), right: new Map(typed), seenAt: new Map() };
  const hunksByChannel = byChannel(hunks);
  for (const stored of [...streamsOf(fixture, steps), ...screensOf(steps)]) {
    const own = hunksByChannel.get(stored.channel) ?? [];
    const { before, after, completeIn } = revise(partsOf(stored, first), own);
    const source = stored.channel === 'stderr' ? 'stderr' : undefined;
    const left = spansOf(before, secrets, source);
    const right = after === before ? left : spansOf(after, secrets, source);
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
  return sides;
}

function partsOf({ channel, parts, textIn }: Stored, first: Output | undefined): string[] {
  const recorded = [...parts.values()];
  const text = first && textIn(first);
  if (text === undefined) return recorded;
  const hunks = findHunks(channel, recorded.join(''), text, exactly).map((hunk) => ({ ...hunk, number: 0 }));
  return revise(recorded, hunks).after.parts;
}

function streamsOf(fixture: Fixture, steps: readonly Step[]): Stored[] {
  return STREAMS.map((channel) => {
    const parts = new Map<Step, string>();
    for (const { event, text } of piecesOf(fixture, channel)) {
      const step = event && steps[event.index];
      if (step) parts.set(step, (parts.get(step) ?? '') + text);
    }
    // A stream that only the replay has is shown at the end.
    if (parts.size === 0) for (const step of steps.slice(-1)) parts.set(step, '');
    return { channel, parts, textIn: (output) => output[channel] };
  });
}

function screensOf(steps: readonly Step[]): Stored[] {
  return steps.flatMap((step) =>
    step.event.kind === 'screen'
      ? {
          channel: 'run_error',
          parts: new Map([[step, step.event.data.lines.join('')]]),
          textIn: () => undefined,
        }
      : [],
  );
}

function typedIn(steps: readonly Step[], secrets: Secrets): Printed {
  const typed: Printed = new Map();
  for (const step of steps)
    if (step.event.kind === 'stdin') typed.set(step, [{ text: inputOf(step.event), source: 'input' }]);
  hideAcross([...typed.values()].flat(), secrets);
  return typed;
}
