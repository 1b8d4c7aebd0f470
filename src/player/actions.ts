import { counted, excerpt, visible } from '../base/display';
import { splitLines } from '../base/lines';
import { mapStrings } from '../base/values';
import { contentOfFile } from '../model/channels';
import { exchangesOf } from '../model/exchanges';
import { hasFailed, recordedExit, type Exit } from '../model/exit';
import { describeFile, shapeOf } from '../model/file-shapes';
import { firstStep, placeOfCommand, shownStep, stepAt, type Fixture } from '../model/fixture';
import { describeAction } from '../model/flow';
import { describeExit } from '../model/run-text';
import { awaitedText } from '../model/terminal';
import {
  callName,
  describeTraffic,
  descriptionOf,
  isTraffic,
  readableContent,
  readMessage,
  type TrafficEvent,
} from '../model/traffic';
import type { SecretValues } from '../secrets/redactor';
import { hidden } from '../secrets/shown';
import { textOf } from './grid';
import type { Action, Period, Timeline } from './model';
import type { PrintedSpans } from './printed';
import { byEventIndex, type TimedEvent } from './timed-events';
import { describeTyping, listKeys } from './typing';

const LONGEST_DETAIL = 20_000;

type Description = Pick<Action, 'kind' | 'label' | 'detail' | 'failed'>;

/** All that happened besides stdout and screens. */
export function actionsOf(
  fixture: Fixture,
  command: string,
  steps: readonly TimedEvent[],
  printed: PrintedSpans,
  secrets: SecretValues,
): Action[] {
  const describe = (step: TimedEvent): Description | undefined => {
    const { event } = step;
    const text = () => textOf(printed.get(step) ?? []);
    if (isTraffic(event)) return describeCall(event, secrets);
    switch (event.kind) {
      case 'stdin':
        if (event.data.keys) return { kind: 'input', label: listKeys(event.data.keys) };
        if (fixture.metadata.terminal) return { kind: 'input', label: describeTyping(text()) };
        return { kind: 'input', label: text().replaceAll('\n', '⏎'), detail: text() };
      case 'stderr':
        return text() === '' ? undefined : { kind: 'stderr', label: text().trim(), detail: text() };
      case 'signal':
        return { kind: 'signal', label: event.data.signal };
      case 'resize':
        return { kind: 'resize', label: `${event.data.cols}×${event.data.rows}` };
      case 'wait':
        return {
          kind: 'wait',
          label: event.data.pattern === undefined ? awaitedText(event.data) : `/${event.data.pattern}/`,
        };
      case 'file':
        return {
          kind: 'file',
          label: describeFile(event.data.path, shapeOf(event.data)),
          detail: contentOfFile(event.data),
        };
      case 'exit': {
        const exit = recordedExit(step.step);
        // Between two commands a success goes without saying.
        if (!hasFailed(exit) && step.step !== stepAt(fixture, -1)) return undefined;
        return { kind: 'exit', ...shownExit(exit), detail: exit.runError };
      }
      case 'run': {
        const own = commandOf(step.step, secrets);
        return { kind: 'start', label: own, detail: own };
      }
      case 'action': {
        const label = describeAction(mapStrings(event.data, (each) => hidden(each, secrets)));
        return { kind: event.data.do === 'wait' ? 'wait' : 'input', label, detail: label };
      }
      case 'uncaught':
        return { kind: 'stderr', label: event.data.message, detail: event.data.message };
      case 'stdout':
      case 'screen':
      case 'page':
      case 'screenshot':
      case 'other':
        return undefined;
    }
  };
  const line = placeOfCommand(fixture).range.start.line + 1;
  return [
    { at: 0, timeMs: 0, line, kind: 'start', label: excerpt(command), detail: shortened(command) },
    ...steps.flatMap((step) => {
      const description = describe(step);
      if (!description) return [];
      const label = excerpt(hidden(description.label, secrets));
      const detail = description.detail ? shortened(hidden(description.detail, secrets)) : undefined;
      return { at: step.at, timeMs: step.timeMs, line: step.line, ...description, label, detail };
    }),
  ];
}

/** Of the first step, with no folder before its program. */
export function commandOf(fixture: Fixture, secrets: SecretValues): string {
  const {
    script,
    args: [program = '', ...rest],
  } = firstStep(fixture);
  const args = [program.replace(/^.*[\\/]/s, ''), ...rest].map((arg) => hidden(arg, secrets));
  return shownStep({ args, script: script && hidden(script, secrets) });
}

export function shownExit(exit: Exit): Timeline['exit'] {
  return { label: describeExit(exit), failed: hasFailed(exit) };
}

/** Each call or connection, from its first step to its last. */
export function callsOf(fixture: Fixture, steps: readonly TimedEvent[], secrets: SecretValues): Period[] {
  const exchanges = exchangesOf(fixture);
  const timed = byEventIndex(steps);
  const atOf = (event: TrafficEvent | undefined) => (event ? timed.get(event.index) : steps.at(-1))?.at ?? 0;
  return (exchanges.ok ? exchanges.value : []).map(({ steps: own, ended }) => ({
    at: atOf(own[0].event),
    until: atOf(ended ? own.at(-1)?.event : undefined),
    label: callName(readMessage(withoutSecrets(own[0].event, secrets))),
  }));
}

/** Visible, and cut to a length that a page can hold many of. Its credentials must be hidden already. */
export function shortened(text: string): string {
  if (text.length <= LONGEST_DETAIL) return visible(text);
  const rest = splitLines(text.slice(LONGEST_DETAIL)).length;
  return `${visible(text.slice(0, LONGEST_DETAIL))}\n… and ${counted(rest, 'more line')}`;
}

function describeCall(event: TrafficEvent, secrets: SecretValues): Description {
  const label = describeTraffic(withoutSecrets(event, secrets), true);
  const failed = descriptionOf(event).failure !== undefined;
  return { kind: 'call', label, detail: readableContent(readMessage(event)), failed };
}

/** A label is cut to length, and half a secret would no longer be found. */
function withoutSecrets(event: TrafficEvent, secrets: SecretValues): TrafficEvent {
  const entries = Object.entries(event.data).map(([key, value]) => [
    key,
    ['path', 'method', 'error', 'reason'].includes(key) && typeof value === 'string'
      ? hidden(value, secrets)
      : value,
  ]);
  return { ...event, data: Object.fromEntries(entries) as unknown } as TrafficEvent;
}
