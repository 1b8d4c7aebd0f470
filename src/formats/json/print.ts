import { printValue } from '../../base/values';
import type { Draft } from '../../model/draft';

/** A new fixture in Loop's layout: two spaces, and each line of output on a line of its own. */
export function printFixture({ metadata: { format, duration, ...rest }, steps: [step] }: Draft): string {
  const { args, env, runError, stdinClosed, events } = step;
  const metadata = { format, args, env, ...rest, run_error: runError, stdin_closed: stdinClosed, duration };
  return `${printValue({ metadata, events }, { indent: '  ' })}\n`;
}
