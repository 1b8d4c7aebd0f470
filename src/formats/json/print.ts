import { printValue } from '../../base/values';
import { enclose, printSpread } from '../../json/fit';
import type { Draft, DraftStep, NewEvent } from '../../model/draft';
import { formatOf } from '../../model/schema';
import { fittingOf, printEvent } from './event-layout';

/** A new fixture, with each line of output on a line of its own. Format 1 has Loop's layout. */
export function printFixture({
  metadata: { format, duration, ...rest },
  steps: [first, ...later],
}: Draft): string {
  const { args, env, runError, stdinClosed } = first;
  const metadata = { format, args, env, ...rest, run_error: runError, stdin_closed: stdinClosed, duration };
  const events = [...first.events, ...later.flatMap(laterStepEvents)];
  const step = '  ';
  if (formatOf(metadata) < 2) return `${printValue({ metadata, events }, { indent: step })}\n`;
  const fitting = fittingOf({ eol: '\n', step });
  const printed = events.map((event) => printEvent(fitting, event, step + step));
  const parts = [
    `"metadata": ${printSpread(fitting, 'metadata', metadata, step)}`,
    `"events": ${enclose(fitting, '[]', printed, step)}`,
  ];
  return `${enclose(fitting, '{}', parts, '')}\n`;
}

/** A step that is not the first has its command in an event. */
export function laterStepEvents({ args, env, stdinClosed, startMs = 0, events }: DraftStep): NewEvent[] {
  return [{ time_ms: startMs, kind: 'run', data: { args, env, stdin_closed: stdinClosed } }, ...events];
}
