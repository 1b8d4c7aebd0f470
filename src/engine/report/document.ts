// What `--json` prints and the library returns. docs/reference/command-line.md describes it, and scripts depend on it.
// Users compile these types, so this file imports nothing.

/** Paths are relative to the folder of the call, and use `/`. Lines and columns count from 1. */
export interface Report {
  results: FixtureResult[];
  /** Each distinct change of the `changed` fixtures, largest first. */
  groups: { id: string; removed: string; added: string; fixtures: string[] }[];
  /** Each distinct divergence, largest first. */
  causes: { reason: string; fixtures: string[] }[];
  /** Warnings, and errors in configs and folders. For a check, every finding. */
  problems: ReportedProblem[];
  /** What a bless would have written, if it was a dry run. */
  patch?: string;
}

type Verdict = 'passed' | 'changed' | 'unstable' | 'diverged' | 'errored' | 'skipped';

export interface FixtureResult {
  fixture: string;
  /** The replay's, so a blessed fixture is `changed`. For a check, `passed` means valid. */
  verdict: Verdict;
  reason: string;
  diff: string;
  durationMs: number;
  /** For a transcript, or a fixture of several steps. */
  steps?: { line: number; verdict: Verdict; reason?: string; durationMs: number }[];
  blessed: boolean;
  /** Why a bless did not write the fixture. */
  refusal?: string;
  /** The line that `reason` is about. It may be in the config. */
  location?: { file: string; line: number };
  executable?: string;
  leadingArgs?: string[];
  /** The verdict after an amend, if that can update this `diverged` fixture. */
  amendsTo?: 'passed' | 'changed';
  lacksCall?: boolean;
  /** What to add to the config, if fields of requests vary. */
  varying?: { ignore: Record<string, string[]>; masks: (string | object)[] };
  locked?: boolean;
  /** The folder with a flow's video, key frames and replay.json, if they were asked for. */
  artifacts?: string;
  /** The absolute path of the scratch folder, if it was kept. */
  kept?: string;
  /** Each screenshot that differs. Only the library gives them, and only if they were asked for. */
  screenshots?: ScreenshotChange[];
  warnings?: ReportedProblem[];
  /** After a bless of some groups, the ids of the fixture's others. */
  pending?: string[];
}

/** Its pictures are PNGs. */
export interface ScreenshotChange {
  /** Such as "screenshot 2". */
  name: string;
  /** Its id among the `groups`, if its fixture is `changed`. */
  group?: string;
  changedPixels?: number;
  /** Absent if its file is missing. If the fixture is `unstable`, it is the first replay's. */
  expected?: Uint8Array;
  actual: Uint8Array;
  /** The pixels that differ, in red. Absent if the sizes differ. */
  changed?: Uint8Array;
}

export interface ReportedProblem {
  file: string;
  line: number;
  column: number;
  severity: 'error' | 'warning';
  message: string;
}
