import { setTimeout as delay } from 'node:timers/promises';
import type { DebugContext } from '../replay';

const FIRST_POLL_MS = 5;
const SLOWEST_POLL_MS = 50;
/** A page may keep a request open for ever, and a program may never sleep. */
const LONGEST_BUSY_MS = 10_000;

/** An attempt's word that things are still moving. */
export const MOVING = Symbol('moving');

/** All the waiting of one flow. Only time in which nothing is under way counts, so a slow machine changes no verdict. */
export class Waiter {
  isBusy = (): boolean => false;

  constructor(
    readonly signal: AbortSignal,
    private readonly debug?: DebugContext,
  ) {}

  /** The first value that `attempt` gives. Undefined once it has given none for `patienceMs`. It throws when the run is cancelled. */
  async until<T>(
    patienceMs: number,
    attempt: () => Promise<T | undefined | typeof MOVING> | T | undefined,
  ): Promise<T | undefined> {
    let [quietMs, busyMs] = [0, 0];
    for (let pollMs = FIRST_POLL_MS; ; pollMs = Math.min(pollMs * 2, SLOWEST_POLL_MS)) {
      await this.debug?.whileHeld();
      const started = performance.now();
      const found = await attempt();
      if (found !== undefined && found !== MOVING) return found;
      const isQuiet = found !== MOVING && !this.isBusy();
      if (!isQuiet && busyMs < LONGEST_BUSY_MS) {
        // The pauses between the ticks of a clock count too, or it would hold the flow for hundreds of them.
        if (found === MOVING) [busyMs, quietMs] = [busyMs + quietMs, 0];
      } else if (quietMs >= patienceMs) return undefined;
      else quietMs += pollMs;
      await delay(pollMs, undefined, { signal: this.signal });
      if (!isQuiet) busyMs += performance.now() - started;
    }
  }

  /** Whether `holds` came to be true. */
  async holds(patienceMs: number, holds: () => Promise<boolean> | boolean): Promise<boolean> {
    return (await this.until(patienceMs, async () => (await holds()) || undefined)) ?? false;
  }
}
