/** The lines of one source file that hold code, counted from 1. */
export interface FileLines {
  file: string;
  reached: number[];
  missed: number[];
}

/** What one measured replay reached. A file may come more than once. */
export interface Measured {
  files: FileLines[];
  /** Why lines may be missing, each with its remedy. */
  warnings: string[];
}

export interface CoveredFile {
  path: string;
  /** In order. `fixtures` are those that reach the line, as indexes into the coverage's list. */
  lines: { line: number; fixtures: number[] }[];
}

/** Which lines of a program its fixtures reach. */
export interface LineCoverage {
  fixtures: string[];
  /** Empty if no line was reached. A warning then says why. */
  files: CoveredFile[];
  warnings: string[];
}
