import { splitLines, withoutNewline, type LineKey } from '../../base/lines';
import type { Companion, Companions, Parsed, Problem, Source, Span } from '../../base/source';
import type { Exit } from '../../model/exit';
import type { Step } from '../../model/fixture';
import type { Actual, Fitting } from '../../model/run';
import type { Transcript } from '../../model/transcript';
import type { Disk, Edited, TranscriptTraits } from '../format';
import type { Pattern } from './patterns';

/** What one transcript format has to say for itself. `transcriptFormat` makes a format of it. */
export interface Syntax extends TranscriptTraits {
  name: string;
  claims(path: string): boolean;
  /** Collects what the fixture at `path` depends on. */
  gather(path: string, disk: Disk): Companions;
  parse(source: Source): Parsed<Written>;
  /** The text of `source`, which may be empty, with these commands after its last. */
  append(source: Source, scripts: readonly string[]): Edited;
  /** The project's root, as a command names it between double quotes. */
  rootIn(path: string, root: string): string;
}

/** A transcript as it is written. */
export interface Written {
  steps: WrittenStep[];
  shell: Omit<Transcript, 'fit'>;
  /** A folder whose content the scratch folder starts with. */
  inputFolder?: string;
  /** What the scratch folder must hold in the end. */
  outputFiles?: OutputFile[];
  warnings: Problem[];
  /** The lines of the file's own that stand for a step's output and status, without their line ends. */
  spell(step: WrittenStep, lines: readonly (ExpectedLine | string)[], status: Status): string[] | string;
  /** What a step printed and how it ended, with each line that a pattern matches in the place of that line. */
  fit(step: WrittenStep, actual: Actual, key: LineKey): FittedStep;
}

export interface FittedStep extends Omit<Fitting, 'printed'> {
  text: string;
  exit: Exit;
}

export interface OutputFile {
  /** From the scratch folder. */
  name: string;
  companion: Companion;
  fit(text: string, actual: Actual, key: LineKey): string;
  /** New text, as the file is to hold it. */
  spell(text: string): string;
}

export interface WrittenStep {
  script: string;
  /** The first line of its command. */
  span: Span;
  /** What stands before each of its lines. */
  margin: string;
  lines: ExpectedLine[];
  status: Status;
  /** From the end of its command to the end of the last line that is about it. */
  expectation: Span;
}

export interface Status {
  code?: number;
  anyFailure?: Step['anyFailure'];
  skipped?: boolean;
  /** The line that says so, without its line end. */
  written?: string;
}

export interface ExpectedLine extends Pattern {
  span: Span;
  /** The whole line in the file, without its line end. */
  written: string;
  /** Why its pattern cannot be used. */
  fault?: string;
}

export interface SourceLine {
  /** Without its line end. */
  text: string;
  offset: number;
}

/** Without `crlf`, a carriage return before a newline is part of the line. */
export function linesOf({ text }: Source, crlf: boolean): SourceLine[] {
  let offset = 0;
  return splitLines(text).map((whole) => {
    const line = { text: crlf ? whole.replace(/\r?\n$/, '') : withoutNewline(whole), offset };
    offset += whole.length;
    return line;
  });
}

/** From the column `from` to the end of the line. */
export function spanIn({ text, offset }: SourceLine, from = 0): Span {
  return { offset: offset + from, length: text.length - from };
}

export function endOf({ text, offset }: SourceLine): number {
  return offset + text.length;
}

/** That of the line at `offset`, or of the line before if it has none. */
export function lineEndOf({ text }: Source, offset = text.length): string {
  const next = text.indexOf('\n', offset);
  return text[(next === -1 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n';
}
