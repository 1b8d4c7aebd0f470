import { printValue } from '../../base/values';
import type { Draft, DraftStep, NewEvent } from '../../model/draft';

/** A new fixture in Loop's layout: two spaces, and each line of output on a line of its own. */
export function printFixture({
  metadata: { format, duration, ...rest },
  steps: [first, ...later],
}: Draft): string {
  const { args, env, runError, stdinClosed } = first;
  const metadata = { format, args, env, ...rest, run_error: runError, stdin_closed: stdinClosed, duration };
  const events = [...first.events, ...later.flatMap(laterStepEvents)];
  return `${printValue({ metadata, events }, { indent: '  ' })}\n`;
}

/** A step that is not the first has its command in an event. */
export function laterStepEvents({ args, env, stdinClosed, startMs = 0, events }: DraftStep): NewEvent[] {
  return [{ time_ms: startMs, kind: 'run', data: { args, env, stdin_closed: stdinClosed } }, ...events];
}
