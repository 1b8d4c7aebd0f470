import type { Difference } from './amendment';
import { recordedOutput, textsIn, type Output } from './channels';
import { recordedExit, type Exit } from './exit';
import { eachStep, type Fixture, type OneStep } from './fixture';
import type { TerminalState } from './terminal-schema';

/** What happened in one step of a replay. A replay is a list of these, which ends early if a step stopped it. */
export interface Actual {
  output: Output;
  exit: Exit;
  /** A harness reports `run_error` itself. A process does not, so there it follows stderr. */
  reportsRunError: boolean;
  /** The program ended before this many of the recorded signals were due. */
  signalsMissed?: number;
  traffic?: TrafficFault;
  inputMismatch?: InputMismatch;
  terminal?: TerminalRun;
  flow?: FlowRun;
  /** The shell of a transcript ended in this step, with `exit`. */
  endsShell?: boolean;
  folders?: PrintedFolders;
  fitting?: Fitting;
}

/** What is no longer in the output of a step, once a transcript's patterns stand in the place of what they match. */
export interface Fitting {
  printed: string;
  /** Where the text differs: the lines that were taken by a wildcard which takes any. */
  unchecked?: string;
  /** A change of shape that only the format can see. */
  divergence?: string;
}

/** Output has a placeholder for each of the run's folders, and a transcript's patterns are about the real paths. */
export interface PrintedFolders {
  /** The folder that the run started in, with placeholders. */
  start: string;
  /** The real path of TMPDIR. */
  temp?: string;
  /** For each line that names a folder, the line as it was printed. */
  lines: ReadonlyMap<string, string>;
}

/** What the screens of a run on a terminal do not tell. */
export interface TerminalRun {
  /** All the text that the program drew, in the order of drawing, whether or not it stayed. */
  drawn: string;
  leaves: TerminalState[];
  /** The states that could not be read. */
  unknown: readonly TerminalState[];
}

/** What the pages and screenshots of a flow do not tell. */
export interface FlowRun {
  uncaught: Uncaught[];
  fault?: FlowFault;
}

/** An error that the page threw, or with which its server answered. */
export interface Uncaught {
  message: string;
  detail?: string;
  /** The index of the latest action. */
  event?: number;
}

/** Why a flow could not go on as recorded. */
export interface FlowFault {
  reason: string;
  detail?: string;
  /** The index of the action concerned. */
  event?: number;
}

/** Where a program on a terminal and its recorded input parted ways. */
export interface InputMismatch {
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
  /** It is a call that the fixture lacks. */
  isNewCall?: true;
  /** Set if a peer could answer the request all the same: how it differs from the one at `ordinal`. */
  differences?: Difference[];
}

/** A recording, to be compared as a replay is. */
export function recordedRun(fixture: Fixture): Actual[] {
  return eachStep(fixture).map(recordedStep);
}

export function recordedStep(fixture: OneStep): Actual {
  return { output: recordedOutput(fixture), exit: recordedExit(fixture), reportsRunError: true };
}

/** A run with nothing but this output, so that two texts can be compared as those of replays are. */
export function runWith(output: Partial<Output>): Actual {
  return {
    output: { stdout: '', stderr: '', files: new Map(), ...output },
    exit: {},
    reportsRunError: false,
  };
}

/** Every text of every step. */
export function textsOfRun(run: readonly Actual[]): string[] {
  return run.flatMap(({ output }) => textsIn(output));
}

/** That of a run whose scratch folder was kept. It is never shown or stored, since it may hold secrets. */
export interface KeptEnvironment {
  env: Record<string, string | undefined>;
  /** Tells a person what still works there. */
  note: string;
}
