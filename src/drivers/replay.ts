import { errorAt, type Place, type Problem } from '../base/source';
import type { Artifacts } from '../model/artifacts';
import type { OneStep } from '../model/fixture';
import type { ReplyLink } from '../model/replies';
import type { Actual, TrafficFault } from '../model/run';
import type { Additions } from '../os/additions';
import type { ProcessContext } from '../os/context';
import type { Command } from '../os/launch';
import type { ForeignLinks } from '../peers/links/foreign';
import type { Amending, Traffic } from '../peers/traffic';
import type { Placeholders } from '../project/placeholders';
import type { Surroundings } from '../record/live-run';

/** What a driver saw. Drivers do not compare, and never touch a fixture's file. */
export type Replay =
  | {
      kind: 'ran';
      run: Actual[];
      /** How long each step took. */
      times?: number[];
      executable: string;
      leadingArgs?: string[];
      /** Under a harness with an idea of equal text of its own, what its plain test says of the same fixture. */
      plainTest?: { passed: boolean; message: string };
      /** Under a harness, the copy that it rewrote. */
      copy?: OneStep;
    }
  /** The program made a request that was not recorded, and did not come to an end of its own. */
  | { kind: 'strayed'; fault: TrafficFault; progress?: StepsRun }
  | { kind: 'rejected'; message: string; executable: string }
  | (Stopped & { progress?: StepsRun });

/** The steps that ran to their end, and the times of all that were started. */
export interface StepsRun {
  run: Actual[];
  times: number[];
}

/** A run that gave nothing to compare or store. */
export type Stopped =
  { kind: 'errored'; problem: Problem } | { kind: 'skipped'; reason: string } | { kind: 'cancelled' };

/** What a driver is lent by the process that it runs in. */
export interface RunContext extends ProcessContext {
  /** Told of what the run did not check or keep. A replay's result has it as a warning, and a recording says it. */
  warn?(problem: Problem): void;
  /** Told of what this platform cannot give the program. A replay that then fails is `errored` with it. */
  onLimit?(problem: Problem): void;
  /** The file that the driver's `build` made. */
  built?: string;
  amending?: Amending;
  /** Set in a replay that measures line coverage, and gives no verdict. */
  measuring?: readonly Additions[];
  /** Set where `signal` also aborts when the peers give up. This one aborts only when the run is cancelled. */
  cancelled?: AbortSignal;
  /** The free port that `${retake.port}` stands for. */
  port?: number;
  /** Set if the artifacts of a flow are wanted. */
  onArtifacts?(artifacts: Artifacts): void;
  /** Told as each step begins. */
  onStep?(index: number, count: number): void;
  foreignLinks?: ForeignLinks;
  replyLink?: ReplyLink;
  debug?: DebugContext;
}

/** Of a run under a debugger. While the debugger holds the program, no wait for it may run out. */
export interface DebugContext {
  /** Called after the setup, which is not debugged. Returns what leads the program's processes to the debugger. */
  begin(site: DebugSite): Additions[];
  isHeld(): boolean;
  /** Settles when the program may go on, with the milliseconds that this took. */
  whileHeld(): Promise<number>;
  onOutput(stream: string, chunk: Buffer): void;
}

export interface DebugSite {
  placeholders: Placeholders;
  /** Without stand-ins on its PATH. */
  env: NodeJS.ProcessEnv;
  traffic: Traffic | undefined;
}

/** A step whose command is ready to start. */
export interface StepRun extends Surroundings {
  command: Command & { leadingArgs?: string[] };
  context: RunContext;
}

export function builtFile({ built }: RunContext): string {
  if (built === undefined) throw new Error("the driver's build has not run");
  return built;
}

export function errored(place: Place, message: string): Stopped {
  return { kind: 'errored', problem: errorAt(place, message) };
}
