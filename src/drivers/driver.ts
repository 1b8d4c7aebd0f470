import type { Parsed, Place, Problem, Source } from '../base/source';
import type { Fixture } from '../model/fixture';
import type { Metadata } from '../model/schema';
import type { Command } from '../os/launch';
import type { Secrets } from '../project/placeholders';
import type { DriverChoice, Project, Setting } from '../project/project';
import type { UserLink } from '../record/user-link';
import type { OnOutput } from './build';
import type { Replay, RunContext, Stopped } from './replay';

/** One way to run a program. Every command loads this much of each driver, and the rest only through `load`. */
export interface Driver<Options = unknown> {
  /** As messages call it. */
  name: string;
  /** How it applies, if the fixtures beside `file` are its own. */
  claim?(project: Project, file: string): Parsed<Omit<DriverChoice<Options>, 'name'>> | undefined;
  /** Fixtures with this key in their metadata are its own wherever they are. Messages call them `fixtures`. */
  marker?: { key: keyof Metadata; fixtures: string };
  /** Those that it replays, besides a program's streams, signals and exit. */
  eventKinds: readonly string[];
  /** It replays up to this many fixtures in one process, and itself finds the one to blame if that dies. */
  largestBatch?: number;
  /** What to do about text that varies, if it takes no masks. */
  remedyForVarying?: string;
  /** Its own checks of a fixture that parses, in place of the usual ones. */
  findProblems?(fixture: Fixture, project: Project): Problem[];
  /** Its own doctor findings. `used` has the options of each of the project's settings that chose it. */
  examine?(project: Project, used: readonly Options[], doctor: Doctor): Promise<void>;
  /** If it owns the program: what a fixture calls `program`, or why it cannot record that with or without files. */
  nameProgram?(program: string, usesFiles: boolean, options: Options): { name: string } | string;
  /** For a driver that needs no config: whether a new project has it, and the comment that its config then gets. */
  init?: { isFound(root: string, fixtures: readonly string[]): boolean; note: readonly string[] };
  load(): Promise<DriverRuns<Options>>;
}

/** The part of a driver that runs in a worker. */
export type DriverRuns<Options = unknown> = {
  /** For a driver that owns the program. A string says why it failed. */
  build?(
    setting: Setting<Options>,
    purpose: Purpose,
    onOutput: OnOutput,
    context: RunContext,
  ): Promise<Built | string>;
  record(recording: Recording<Options>, context: RunContext): Promise<Recorded>;
} & (
  | { replay(fixture: Fixture, setting: Setting<Options>, context: RunContext): Promise<Replay> }
  | {
      replayBatch(
        fixtures: readonly Fixture[],
        setting: Setting<Options>,
        context: RunContext,
      ): Promise<Map<Fixture, Replay>>;
    }
);

export type Purpose = 'replay' | 'record' | 'measure';

export interface Built {
  file: string;
  /** Changes when the code does. */
  fingerprint: string;
}

/** A live run of the steps of `fixture`, with real secrets. */
export interface Recording<Options = unknown> {
  fixture: Fixture;
  /** For a fixture of one step, the command of this run. */
  args: string[];
  /** The steps before the one at this index are replayed first. */
  from?: number;
  setting: Setting<Options>;
  secrets: Secrets;
  userLink: UserLink;
}

/** `newRun` is a fixture that holds one live run. */
export type Recorded = { kind: 'recorded'; newRun: Source } | Stopped;

/** What `retake doctor` lends a driver. */
export interface Doctor {
  fact(subject: string, detail: string): void;
  error(place: Place, message: string): void;
  /** Reports on the command that the config has at `key`. */
  checkCommand(template: readonly string[], key: [string, ...string[]], remedy: string): Promise<void>;
  /** Reports on a toolchain, and gives its version if it works. */
  checkToolchain(command: Command, place: Place): Promise<string | undefined>;
}
