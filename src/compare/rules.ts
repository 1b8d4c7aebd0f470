import type { Mask, Metadata } from '../session/schema';

/** How one fixture is compared: the config's rules and its own, together. */
export interface Rules {
  masks: Mask[];
  /** Timestamps that name the same instant are equal in stdout and stderr. */
  instants: boolean;
  /** Patterns besides the defaults. */
  divergeOn: string[];
  expect: NonNullable<Metadata['expect']>;
}

/** What a replay may not newly print. Volatile parts sit in lookarounds, so that they are not part of the match. */
export const CRASH_SIGNS: readonly { name: string; pattern: RegExp }[] = [
  { name: 'a Python traceback', pattern: /Traceback \(most recent call last\):/g },
  {
    name: 'a Python traceback',
    pattern: /^ {2}File (?=".*", line \d+\n(?: {4}.*\n){0,3}(?:Syntax|Indentation|Tab)Error: )/gm,
  },
  { name: 'a Go panic', pattern: /^panic: /gm },
  { name: 'a Go panic', pattern: /^goroutine (?=\d+ [^[\n]*\[running)/gm },
  { name: 'a Go panic', pattern: /^fatal error: (?=.*\n\n(?:goroutine \d|runtime stack:))/gm },
  { name: 'a Rust panic', pattern: /\bpanicked at (?=.+:\d+:\d+|')/g },
  // The last line of every uncaught exception, including those that carry no frames.
  { name: 'a Node stack trace', pattern: /(?<=\n\n)Node\.js v(?=\d+\.\d+\.\d+$)/gm },
  { name: 'a Node stack trace', pattern: /^ {4}at (?=.*:\d+:\d+\)?(?: \{)?\r?$)/gm },
];
