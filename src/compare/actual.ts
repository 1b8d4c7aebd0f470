import { recordedOutput } from '../session/channels';
import type { Output } from '../session/channels';
import { recordedExit } from '../session/exit';
import type { Exit } from '../session/exit';
import type { Fixture } from '../session/fixture';

/** What happened in one replay. */
export interface Actual {
  output: Output;
  exit: Exit;
  /** A harness reports `run_error` itself. A process does not, so there it follows stderr. */
  reportsRunError: boolean;
  /** The program ended before this many of the recorded signals were due. */
  signalsMissed?: number;
  traffic?: TrafficFault;
  impasse?: Impasse;
}

/** Where a program on a terminal and its recorded input parted ways. */
export interface Impasse {
  /** It asks for more input than there is, never asks for some, or never shows what is waited for. */
  kind: 'unanswered' | 'unasked' | 'unseen';
  /** The index of the input or the wait. */
  event?: number;
  screen: string;
  /** The program ended by itself. Otherwise it was stopped, and its exit says nothing. */
  ended: boolean;
}

/** The first way in which the program's requests were not the recorded ones. */
export interface TrafficFault {
  reason: string;
  detail?: string;
  /** Of the event concerned, among the fixture's traffic. */
  ordinal?: number;
  /** It is a request that never came. That may be the effect of a failure, where any other fault is its cause. */
  missing?: boolean;
}

/** A recording, to be compared as a replay is. */
export function recordedRun(fixture: Fixture): Actual {
  return { output: recordedOutput(fixture), exit: recordedExit(fixture), reportsRunError: true };
}
