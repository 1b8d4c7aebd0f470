import { constants } from 'node:os';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Aborts when the user stops the command. Its reason is the exit status. A second signal does no more than the
 * first, so that the command always lives to say what it has written.
 */
export function stopSignal(): AbortSignal {
  const cancel = new AbortController();
  for (const name of STOP_SIGNALS) process.on(name, () => cancel.abort(128 + constants.signals[name]));
  return cancel.signal;
}
