/*
 * What the page and the exports are given. It is plain JSON, and all recorded text in it has been made visible.
 * `at` is always playing time in milliseconds, in which idle time is compressed.
 */

/** One of a terminal's sixteen colours, which the theme decides, or an exact one such as "#ff8700". */
export type Colour = number | string;

export interface Style {
  foreground?: Colour;
  background?: Colour;
  bold?: boolean;
  dim?: boolean;
  italic?: boolean;
  underline?: boolean;
  inverse?: boolean;
  struck?: boolean;
}

export interface Look extends Style {
  /** None: stdout, or a screen. */
  source?: 'command' | 'input' | 'stderr';
  /** The number of the difference whose lines it is in. */
  difference?: number;
  /** It is among the words that differ. */
  marked?: boolean;
}

export interface Span extends Look {
  text: string;
}

export type Row = Span[];

export interface Size {
  cols: number;
  rows: number;
}

/** A screen, as the first `keep` rows of the one before and then `rows`. */
export interface Frame {
  at: number;
  keep: number;
  rows: Row[];
  /** None: the session ran on pipes, and its lines have no fixed width. */
  size?: Size;
  /** The row counts from the top of the scrollback. */
  cursor?: [row: number, column: number];
}

export type ActionKind =
  'start' | 'input' | 'signal' | 'resize' | 'wait' | 'call' | 'stderr' | 'file' | 'exit' | 'difference';

export interface Action {
  at: number;
  /** As recorded. */
  timeMs: number;
  kind: ActionKind;
  label: string;
  detail?: string;
  failed?: boolean;
  /** The replay of a flow ended before it. */
  skipped?: boolean;
  /** In the fixture, from 1. */
  line: number;
  difference?: number;
}

export interface Period {
  at: number;
  until: number;
  label: string;
}

export interface KeyFrame {
  at: number;
  timeMs: number;
  /** Its index in `frames`. */
  frame: number;
  /** The first text that is new in it. */
  label: string;
  /** In a flow, its index in `pictures`, which is shown in place of the frame. */
  picture?: number;
}

/** What only a browser or desktop flow has. */
export interface Flow {
  /** The frames are the pages' trees. Otherwise it has screenshots. */
  hasPages: boolean;
  /** Its program is expected to end by itself. */
  exits: boolean;
  /** PNGs, in base64. */
  pictures: string[];
  screenshots: ShownScreenshot[];
  /** With it, all times are those of that replay, and the playing time is its video's. */
  replay?: FlowReplay;
}

/** Indexes in `pictures`. Only one that differs has `actual`. */
export interface ShownScreenshot {
  at: number;
  expected?: number;
  actual?: number;
  changed?: number;
}

export interface FlowReplay {
  slowdown: number;
  video?: { type: string; base64: string };
  noVideo?: string;
  log: ShownLogLine[];
}

export interface ShownLogLine {
  at: number;
  timeMs: number;
  source: string;
  text: string;
  isError?: boolean;
}

export interface Timeline {
  name: string;
  /** Of the first step. */
  command: string;
  /** How many steps follow that, if any do. */
  laterCommands?: number;
  description?: string;
  exit: { label: string; failed: boolean };
  duration: number;
  /** Each event's playing time and recorded time. */
  steps: [at: number, timeMs: number][];
  frames: Frame[];
  actions: Action[];
  keyFrames: KeyFrame[];
  calls: Period[];
  idle: Period[];
  comparison?: Comparison;
  flow?: Flow;
}

/** A failed replay, whose text is laid over the recorded times. */
export interface Comparison {
  verdict: 'changed' | 'unstable' | 'diverged';
  reason: string;
  frames: Frame[];
  exit: Timeline['exit'];
}

/** What the page shows. */
export interface PageContent {
  /** None if the fixture cannot be played. `notice` then says why. */
  timeline?: Timeline;
  notice?: string;
  /** Names the output in `comparison`, so that Bless writes no other. */
  outputId?: string;
}

/** What the page asks of an editor. */
export type PlayerRequest =
  | { kind: 'ready' | 'replay' | 'recordAgain' }
  | { kind: 'reveal'; line: number }
  | { kind: 'bless'; outputId: string };
