import type { Place, Range } from '../base/source';
import type { Verdict } from '../compare/result';
import type { Selection } from '../engine/bless/selection';
import type { Channel } from '../model/channels';
import type { Debuggee, FromDebugger } from '../model/debugging';
import type { LineCoverage } from '../model/line-coverage';
import type { KeptEnvironment } from '../model/run';
import type { Size } from '../model/terminal';

export type { Debuggee, FromDebugger, LaunchDebuggee, LaunchEnd } from '../model/debugging';

export type { PlayerRequest } from '../player/model';
export type { LineCoverage, Size };

/* What the extension and the server say to each other besides standard LSP. Paths are absolute file paths. */

/** A client that gives `unsaved` is the extension. Any other gets standard LSP alone. */
export interface InitializationOptions {
  trusted: boolean;
  unsaved: string[];
  /** How many fixtures run at once. By default, one for each core. */
  jobs?: number;
}

type NoParams = Record<string, never>;

/** Each request's parameters and answer. */
export interface Requests {
  /** Searches for fixtures again. It answers after any notice that this causes. */
  'retake/refresh': { params: NoParams; answer: null };
  /** Like `retake/refresh`, but only the list of fixtures is renewed. */
  'retake/search': { params: NoParams; answer: null };
  /** The roots of those projects of these fixtures in which no source is watched. */
  'retake/unwatched': { params: { paths: string[] }; answer: string[] };
  'retake/summaries': { params: { paths: string[] }; answer: Summary[] };
  /** None for a fixture that is invalid, or is not shown by its steps. */
  'retake/steps': { params: { path: string }; answer: StepRow[] };
  /** The transcripts that are no fixtures, since no config names them. With `path`, only that one. */
  'retake/unnamed': { params: { path?: string; search?: boolean }; answer: FixtureGlob[] };
  /** Adds globs to "fixtures". It answers with the configs that it wrote. */
  'retake/name': { params: { globs: FixtureGlob[] }; answer: { configs: string[]; refused: Refusal[] } };
  /** Answers when the last result has been sent. Cancelling the request cancels the run. Only flows in `played` get a video. */
  'retake/run': { params: { runId: number; paths: string[]; played?: string[] }; answer: null };
  /** Runs a fixture for the debugger, which gives no result. It answers with why that could not be done. */
  'retake/debug': { params: { runId: number; path: string }; answer: Message | null };
  /** Measures fixtures that the run with this id has replayed, and prints into it. Null if it was cancelled. */
  'retake/lineCoverage': { params: { runId: number; paths: string[] }; answer: LineCoverage | null };
  /** The scratch folder of the fixture's latest replay, if that failed and kept one. It stays until `retake/closedShell`. */
  'retake/openShell': { params: { path: string }; answer: ShellSite | null };
  'retake/changes': { params: NoParams; answer: Changes };
  'retake/bless': { params: Choice; answer: BlessSummary };
  /** The flags that may stand before a command. */
  'retake/lineOptions': { params: { purpose: Purpose }; answer: LineOption[] };
  /** Why a line that is being typed is no command. */
  'retake/commandFault': { params: { commandLine: string; purpose?: Purpose }; answer: string | null };
  'retake/suggestFile': {
    params: { commandLine: string; purpose?: Purpose; cwd: string; folder: string };
    answer: string | null;
  };
  /** Why a new recording cannot be saved there, or a step cannot be added. */
  'retake/targetFault': { params: { target: string; purpose?: Purpose }; answer: string | null };
  /** Cancelling a request that has a terminal cancels its recording. A step is added to `target`. */
  'retake/record': {
    params: {
      terminalId: number;
      commandLine: string;
      purpose?: Purpose;
      cwd: string;
      target: string;
      /** Of the editor's terminal. */
      size?: Size;
    };
    answer: { refusal?: string };
  };
  'retake/planAgain': {
    params: { paths: string[] };
    answer: { commands: LiveCommand[]; upstreams: string; refused: Refusal[] };
  };
  'retake/recordAgain': {
    params: { terminalId: number; commands: LiveCommand[] };
    answer: AgainSummary;
  };
  'retake/previewAmend': {
    /** `answers` are by the id of their question. Null leaves one unanswered. */
    params: { paths: string[]; addCalls?: boolean; answers?: Record<string, CallAnswer | null> };
    answer: {
      id: number;
      paths: string[];
      preview: string[];
      warning: string;
      refused: Refusal[];
      questions: CallQuestion[];
    };
  };
  'retake/amend': {
    params: { id: number; allowChanged?: boolean };
    /** Those that are `changed` with the new requests are written only with `allowChanged`. */
    answer: ChangeRef & { amended: string[]; changed: string[]; refused: Refusal[] };
  };
  'retake/undo': { params: ChangeRef; answer: UndoSummary };
  /** The changes that can still be undone, the latest first. */
  'retake/history': { params: NoParams; answer: HistoryEntry[] };
  /** The first error of the config that governs `path`, or with none of any config. */
  'retake/configFault': { params: { path?: string }; answer: Message | null };
  'retake/report': { params: { path: string }; answer: Report | null };
  /** The spans of a fixture's text that its masks hide. */
  'retake/maskedRanges': { params: { path: string }; answer: Range[] };
  /** The fixture's commands, to paste into a shell. */
  'retake/shellCommand': { params: { path: string }; answer: string | null };
  'retake/playerPage': { params: NoParams; answer: string };
  /** The JSON that the player's page takes. */
  'retake/playerShow': { params: { path: string; isReplaying?: boolean }; answer: string };
  /** Whether it is a flow that may be replayed, and has no video of the program as it is now. */
  'retake/lacksVideo': { params: { path: string }; answer: boolean };
  'retake/transcript': { params: { path: string; side: Side }; answer: string | null };
}

export type Params<Method extends keyof Requests> = Requests[Method]['params'];
export type Answer<Method extends keyof Requests> = Requests[Method]['answer'];

export interface ToServer {
  /** The open files that differ from the disk. LSP does not tell. */
  'retake/unsaved': { paths: string[] };
  'retake/keys': { terminalId: number; keys: string };
  'retake/resize': { terminalId: number; size: Size };
  /** Answers a terminal's `secret` event. With no value, the user has cancelled. */
  'retake/secret': { terminalId: number; value?: string };
  /** Answers a terminal's `needs` event. */
  'retake/fitted': { terminalId: number; size: Size };
  'retake/trusted': NoParams;
  'retake/jobs': Pick<InitializationOptions, 'jobs'>;
  'retake/closedShell': { folder: string };
  'retake/debugger': { runId: number; message: FromDebugger };
}

export interface ToClient {
  /** The workspace has a fixture or a config. Until then the extension shows nothing of itself. */
  'retake/inUse': NoParams;
  'retake/fixturesChanged': { paths: string[] };
  /** The content of these fixtures may have changed. */
  'retake/edited': { paths: string[] };
  /** These fixtures, or the sources of their programs, changed on disk. Those that last failed come first. */
  'retake/due': { paths: string[]; changed: string[] };
  /** These files are no longer taken for sources, since the runs write them. */
  'retake/ownOutput': { paths: string[] };
  'retake/runEvent': { runId: number; event: RunEvent };
  'retake/debuggee': { runId: number; debuggee: Debuggee };
  'retake/terminal': { terminalId: number; event: TerminalEvent };
  'retake/fixtureStates': FixtureStates;
}

export type RunEvent =
  | { kind: 'output'; text: string }
  | { kind: 'started'; paths: string[] }
  /** A fixture that takes long has come to the step at `index`. */
  | { kind: 'step'; path: string; index: number; count: number }
  | { kind: 'result'; report: Report; steps?: StepOutcome[] };

/** Under a harness, Retake knows the folder alone. */
export interface ShellSite extends Partial<KeptEnvironment> {
  folder: string;
}

export interface Summary {
  /** Its command, or how many it has. */
  description: string;
  hasSteps: boolean;
  /** The name of its format, in lower case. */
  format: string;
}

/** A step in the test tree. The last row of a very long fixture stands for all the steps that are left. */
export interface StepRow {
  /** It stays the same when other steps come and go. */
  id: string;
  label: string;
  range: Range;
}

export interface StepOutcome extends StepRow {
  verdict: Verdict;
  durationMs: number;
}

/** An entry for "fixtures" in the config at `root`. */
export interface FixtureGlob {
  root: string;
  glob: string;
  /** The transcripts that it would name. */
  paths: string[];
  /** Its files are tests, and not pages that may show any command. */
  isSuggested: boolean;
}

export type TerminalEvent =
  | { kind: 'text'; text: string }
  /** The recording waits for its person. */
  | { kind: 'attention'; text: string }
  /** It waits for a value from a password box. */
  | { kind: 'secret'; question: string }
  /** It waits for the terminal to take this size, as far as that can be done. */
  | { kind: 'needs'; size: Size }
  /** `step` is set if one was added: its number, and where it stands. */
  | { kind: 'saved'; path: string; change?: string; step?: { number: number; range: Range } };

/** What a command is typed for: a new recording, one on a terminal, one more step, or recording again. */
export type Purpose = 'new' | 'terminal' | 'step' | 'again';

export interface LineOption {
  flag: string;
  /** What it takes, if anything. */
  value?: string;
  description: string;
}

/** Of a result, of the last change, or of the fixture as it stands. */
export type Side = 'expected' | 'actual' | 'old' | 'new' | 'recorded';

/** The fixtures that have a result, by what can be done with it. Any report may have changed when this is sent. */
export interface FixtureStates {
  blessable: string[];
  unblessable: string[];
  withDiff: string[];
  outdated: string[];
  locked?: string[];
}

/** About a new call that the project's fixtures answer in several ways, or in none. Its texts are ready to show. */
export interface CallQuestion {
  id: string;
  title: string;
  why: string;
  options: { id: string; origin: string; summary: string }[];
  /** A response to complete. */
  draft: string;
}

export type CallAnswer = { option: string } | { response: string };

/** What is offered first for a result. A fixture that is `locked` is offered nothing. */
export type Remedy = 'bless' | 'amend' | 'recordAgain' | 'locked';

/** A result, ready to show. Recorded text in it has been made visible, and is plain text. */
export interface Report {
  path: string;
  verdict: Verdict;
  reason: string;
  durationMs: number;
  /** The program that was started. */
  ran?: string;
  /** Equal for two reports when they show the same output. */
  outputId: string;
  /** Whether there are run texts to compare. */
  hasDiff: boolean;
  /** A screenshot differs, which only the player can show. */
  hasPictures?: boolean;
  messages: Message[];
  marks: Mark[];
  remedy?: Remedy;
  /** What the replay did not check. */
  warnings?: Message[];
}

export interface Message {
  text: string;
  place: Place;
  diff?: { expected: string; actual: string };
  /** The index of the step that it is about. */
  step?: number;
}

/** Text of the fixture that was not printed, and what was printed in its place. Either may be empty. */
export interface Mark {
  range: Range;
  printed: string;
}

/** What a command is about. */
export interface Choice {
  paths: string[];
  /** Without one, all that changed in them. */
  selection?: Selection;
  /** The `outputId` of the report that the user acted on, if that may be an old one. */
  shown?: string;
}

export interface Changes {
  groups: ChangeGroup[];
  causes: { reason: string; places: Place[]; kind?: 'errored' | Exclude<Remedy, 'bless'> }[];
}

export interface ChangeGroup {
  id: string;
  title: string;
  /** The lines of one of its hunks. */
  example: string;
  hunks: PendingHunk[];
}

export interface PendingHunk extends Place {
  step?: number;
  channel: Channel;
  line: number;
  /** Its first line. */
  text: string;
}

export interface Refusal {
  path: string;
  reason: string;
}

/** Names a change in the history. What wrote nothing has none. */
export interface ChangeRef {
  change?: string;
}

export interface HistoryEntry {
  change: string;
  /** Such as "Bless of 3 fixtures". */
  title: string;
  paths: string[];
  time: number;
}

export interface BlessSummary extends ChangeRef {
  blessed: string[];
  refused: Refusal[];
  /** Those with no current result. They are to be replayed and shown first. */
  unseen: string[];
}

/** The command of a fixture as the user was shown it, and what they made of it for this run. */
export interface LiveCommand {
  path: string;
  /** A line for each step. */
  shown: string;
  /** Its commands cannot be edited for one run. */
  isFixed?: boolean;
  edited?: string;
  /** The flags for a command that is not edited. */
  options?: string;
}

export interface AgainSummary extends ChangeRef {
  replaced: string[];
  /** Those of `replaced` that a harness replays, with no live system. */
  offline: string[];
  unchanged: string[];
  refused: Refusal[];
}

/** An undo is a change too, so it can be undone. */
export interface UndoSummary extends ChangeRef {
  /** Of the change that was undone. There is none if nothing was left to undo. */
  title?: string;
  restored: string[];
  /** Those of `restored` that are to be replayed. After a recording there are none, since a replay may act live. */
  toReplay: string[];
  /** A new recording is undone by deleting it. */
  removed: string[];
  /** Where a copy of it is kept. */
  copy?: string;
  refused: Refusal[];
}

/** The extension's commands that lenses and code actions call, each with a fixture's URI or a `Choice`. */
export const COMMANDS = {
  replay: 'retake.replay',
  debug: 'retake.debug',
  bless: 'retake.bless',
  recordAgain: 'retake.recordAgain',
  addStep: 'retake.addStep',
  showDiff: 'retake.showDiff',
  play: 'retake.play',
} as const;

export const AMEND_COMMAND = 'retake.amend';
export const ADD_CALLS_COMMAND = 'retake.addCalls';
/** Follows a quick fix. It takes the fixture's URI, and those of the other files that the fix edited. */
export const AFTER_FIX_COMMAND = 'retake.afterFix';
/** It takes a `ChangeRef`. With none it is about the latest change. */
export const UNDO_COMMAND = 'retake.undo';
export const HISTORY_COMMAND = 'retake.history';
