import type { Source } from '../base/source';
import type { Result, Verdict } from '../compare/result';
import type { Built, Purpose } from '../drivers/driver';
import type { Measured } from '../model/line-coverage';
import type { Debuggee, FromDebugger } from '../model/debugging';
import type { AddedCall, Question, Supply } from '../model/new-call';
import type { FromPeers, ToPeers } from '../model/replies';
import type { TrafficFault } from '../model/run';
import type { Serving } from '../model/serving';
import type { Config } from '../project/config';
import type { Project, Setting } from '../project/project';
import type { Input, Notice, RecordingMode } from '../record/user-link';

/** A worker holds one job at a time. */
export type Job =
  | { kind: 'build'; project: Project }
  | { kind: 'build-driver'; setting: Setting; purpose: Purpose }
  /** With `once`, text that differs is `changed` without a second replay. Such a result is not to be blessed. With `lean`, a pass comes without its evidence. */
  | {
      kind: 'replay';
      setting: Setting;
      sources: Source[];
      built?: string;
      once?: boolean;
      lean?: boolean;
      artifacts?: boolean;
      /** For each fixture, an unused name for the folder in which its scratch folder stays if it fails. */
      keepIn?: Map<string, string>;
    }
  /** `executables` are those that the fixtures ran. It ends with the `config` or the `built` file to measure with. */
  | { kind: 'build-measured'; setting: Setting; executables: string[] }
  | { kind: 'measure'; setting: Setting; source: Source; built?: string }
  /** With `supply`, it also adds the calls that the fixture lacks. */
  | { kind: 'amend'; setting: Setting; source: Source; supply?: Supply; built?: string }
  /** Runs the fixture once for a debugger, with no time limit and no verdict. */
  | { kind: 'debug'; setting: Setting; source: Source }
  /** Serves the fixture's peers until its input ends. `work` stands for the scratch folder. */
  | { kind: 'serve'; setting: Setting; source: Source; work: string }
  /** Runs the fixture in `source` live, from the step at `from` on. If it has one step, `args` is its command for this run. */
  | {
      kind: 'record';
      setting: Setting;
      source: Source;
      args: string[];
      from?: number;
      recordingMode: RecordingMode;
      /** Set if a script hears the requests: the peers and origins that it answers for at the start. */
      scripted?: string[];
      built?: string;
    };

/** With `sameSetting`, the job's setting is left out: it is that of the last job that had one. */
export type ToWorker =
  | { type: 'start'; job: Job; sameSetting: boolean }
  | { type: 'input'; input: Input }
  | { type: 'peers'; message: ToPeers }
  | { type: 'debugger'; message: FromDebugger }
  | { type: 'cancel' };

/** Of a request. The values are ready to show, and empty where the field is absent. */
export interface FieldChange {
  call: string;
  field: string;
  before: string;
  after: string;
}

/** How a job ended. A replay job's results have come before. */
export type JobEnd =
  | {
      ok: true;
      built?: Built;
      newRun?: Source;
      warnings?: string[];
      fields?: FieldChange[];
      added?: AddedCall[];
      question?: Question;
      fault?: TrafficFault;
      config?: Config;
      measured?: Measured & { verdict: Verdict };
    }
  | { ok: false; why: string };

/** They are sent in lists. */
export type FromWorker =
  | { type: 'output'; text: string }
  | { type: 'result'; result: Result }
  | { type: 'notice'; notice: Notice }
  | { type: 'peers'; message: FromPeers }
  | { type: 'serving'; serving: Serving }
  | { type: 'debuggee'; debuggee: Debuggee }
  | { type: 'step'; step: StepProgress }
  | { type: 'group'; pid: number; running: boolean }
  | { type: 'end'; end: JobEnd };

/** The step that a fixture which takes long has come to. */
export interface StepProgress {
  path: string;
  index: number;
  count: number;
}
