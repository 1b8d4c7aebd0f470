import * as v from 'valibot';
import * as is from '../base/checks';

export const CLOCK_MODES = ['frozen', 'running', 'real'] as const;
export type ClockMode = (typeof CLOCK_MODES)[number];
export const clockMode = v.optional(is.oneOf(CLOCK_MODES));

/** 2026-01-01T00:00:00Z, for a fixture that was written by hand. Fixtures depend on it, so it never changes. */
export const DEFAULT_START_UNIX = 1_767_225_600;
/** In 2255. Many programs count nanoseconds in 64 bits, which run out soon after. */
export const LATEST_START_UNIX = 9_000_000_000;

/** The keys of a fixture's metadata that are about the clock. */
export interface ClockKeys {
  clock?: ClockMode;
  clock_start_unix?: number;
}

/** The wall clock that a program gets in place of the machine's. */
export interface Clock {
  mode: Exclude<ClockMode, 'real'>;
  startUnix: number;
}

export function clockIn({ clock, clock_start_unix = DEFAULT_START_UNIX }: ClockKeys): Clock | undefined {
  return clock === undefined || clock === 'real' ? undefined : { mode: clock, startUnix: clock_start_unix };
}

export function nowUnix(): number {
  return Math.floor(Date.now() / 1000);
}

/** In RFC 3339. Undefined for a number that is no instant. */
export function spellInstant(unix: number): string | undefined {
  return unix >= 0 && unix <= LATEST_START_UNIX
    ? new Date(unix * 1000).toISOString().replace('.000', '')
    : undefined;
}
