import type { LineKey } from '../base/lines';
import type { Span } from '../base/source';
import type { OneStep } from './fixture';
import type { Actual } from './run';

/** What a fixture has besides its steps, if one shell runs them all and their expected text may hold patterns. */
export interface Transcript {
  /** The shell, and its options. */
  shell: readonly string[];
  /** The shell gets the user's environment. Otherwise it gets the one that Retake builds for any fixture. */
  inheritsEnvironment: boolean;
  /** What is set besides. A variable with no value is removed. */
  variables(paths: ShellPaths): NodeJS.ProcessEnv;
  /** It says itself what its folder holds at the start, so the config's "cwd", "files" and "setup" do not apply. */
  ownsFolder: boolean;
  /** The name of the scratch folder, and how the name of the folder above it starts. */
  folderNames?: { work: string; outerPrefix: string };
  /** A shell that exits with this status has skipped the fixture. */
  skipStatus?: number;
  /** One of its patterns may take any time to match. */
  mayRunLong: boolean;
  /** Whether an expected line is a pattern. */
  isPattern(line: string): boolean;
  /** A step sees the status of the one before it in `$?`. */
  keepsStatus: boolean;
  /** After `fit` was interrupted, the pattern that it was matching. */
  interruptedPattern?(): Span | undefined;
  /**
   * What a step did, in the fixture's own terms. Each line that a pattern matches has become that pattern, and a
   * status that the step allows has become the step's. What then differs is a real difference.
   */
  fit(step: OneStep, actual: Actual, key: LineKey): Actual;
}

export type ShellPaths = Record<'root' | 'outer' | 'temp' | 'shell', string>;

/**
 * In a line that is to be written, it stands for any characters. Each format spells it as its own wildcard. The name
 * is Retake's own, so that a program which prints a template is not taken to mean it.
 */
export const ANY_TEXT = '${retake:any-text}';

/** These stand for all of a line, of which `ANY_TEXT` would check nothing. A format that cannot say so spells them as that. */
export const ANY_NUMBER = '${retake:any-number}';
export const ANY_WORD = '${retake:any-word}';

export const ANY_IN_LINE = /\$\{retake:any-(?:text|number|word)\}/g;

/** As a whole line, it stands for any number of lines, in a format that can say so. */
export const ANY_LINES = '${retake:any-lines}\n';
