import type { LaunchOptions, Reply, Request, Session } from '../api/index';

export interface PiOptions extends Omit<LaunchOptions, 'args' | 'proxy'> {
  /** Files or folders, relative to `cwd`. */
  extensions?: readonly (string | URL)[];
  /** `model` answers for the model. Any other key is the origin of a server that an extension calls. */
  replies?: Readonly<Record<string, Reply>>;
  /** As "provider/id". It decides the dialect of Pi's requests. */
  model?: string;
  /** Keys of Pi's settings.json. */
  settings?: Readonly<Record<string, unknown>>;
  /** What starts Pi. The default is `["pi"]`. */
  command?: readonly string[];
  /** More arguments for Pi. */
  args?: readonly string[];
}

/** As Pi's RPC mode prints it. */
export interface PiEvent {
  type: string;
  [key: string]: unknown;
}

export interface Notification {
  message: string;
  level: 'info' | 'warning' | 'error';
}

export interface Status {
  key: string;
  /** Undefined clears it. */
  text: string | undefined;
}

export interface Widget {
  key: string;
  /** Undefined clears it. */
  lines: string[] | undefined;
  placement: 'aboveEditor' | 'belowEditor';
}

export interface Question {
  kind: 'select' | 'confirm' | 'input' | 'editor';
  title: string;
  message?: string;
  options?: string[];
  placeholder?: string;
  prefill?: string;
}

export interface Dialog extends Question {
  /** A boolean for `confirm`, one of the options for `select`, and otherwise a text. */
  answer(value: string | boolean): Promise<void>;
  cancel(): Promise<void>;
}

/** What happened, in order. */
export interface Happenings {
  readonly events: readonly PiEvent[];
  readonly notifications: readonly Notification[];
  readonly statuses: readonly Status[];
  readonly widgets: readonly Widget[];
  /** To the model, and to any other server. */
  readonly requests: readonly Request[];
}

export interface ToolResult {
  /** The text parts of `content`. */
  text: string;
  content: unknown[];
  details: unknown;
  isError: boolean;
}

/** A string or a pattern may be in any one string of the value. */
export type Matcher<T> = string | RegExp | ((value: T) => unknown);

export interface WaitOptions {
  timeoutMs?: number;
}

/** A running Pi. Its lists hold all since the start. A wait looks only at what came since the latest prompt, command or tool. */
export interface Pi extends Happenings, AsyncDisposable {
  /** For the screen, keys and signals. */
  readonly session: Session;
  /** The names of the slash commands of extensions, prompt templates and skills. */
  readonly commands: readonly string[];

  /** Prompts, and waits until Pi is idle. */
  run(message: string, options?: WaitOptions): Promise<Happenings>;
  /** Prompts, and waits only until Pi has accepted that. */
  prompt(message: string, options?: WaitOptions): Promise<void>;
  steer(message: string, options?: WaitOptions): Promise<void>;
  followUp(message: string, options?: WaitOptions): Promise<void>;
  /** Interrupts the model or a tool, and waits until Pi is idle. */
  abort(options?: WaitOptions): Promise<void>;
  /** Waits until Pi has no run, retry, compaction or command under way. */
  idle(options?: WaitOptions): Promise<void>;

  /** Runs a slash command with its arguments, as in "todo add milk", and waits for all that it starts. */
  command(line: string, options?: WaitOptions): Promise<Happenings>;
  /** Has the model call a tool. It uses up no reply. */
  tool(
    name: string,
    input?: Record<string, unknown>,
    options?: WaitOptions,
  ): Promise<Happenings & ToolResult>;
  /** What a command offers for an argument that starts with `prefix`. */
  completions(command: string, prefix?: string): Promise<{ value: string; label: string }[]>;
  /** Emits on `pi.events`, the bus that extensions share. */
  emit(channel: string, data?: unknown): Promise<void>;
  /** Sends any command of the RPC mode, and gives the `data` of its response. */
  send(command: PiEvent, options?: WaitOptions): Promise<unknown>;
  /** Replaces what "model", or an origin, answers from now on. */
  setReply(peer: string, reply: Reply): void;

  /** A string is the event's whole type. */
  waitForEvent(matcher: Matcher<PiEvent>, options?: WaitOptions): Promise<PiEvent>;
  waitForNotification(matcher?: Matcher<Notification>, options?: WaitOptions): Promise<Notification>;
  waitForStatus(matcher?: Matcher<Status>, options?: WaitOptions): Promise<Status>;
  waitForWidget(matcher?: Matcher<Widget>, options?: WaitOptions): Promise<Widget>;
  waitForRequest(matcher?: Matcher<Request>, options?: WaitOptions): Promise<Request>;
  /** Gives a dialog that is open, whenever it was opened. */
  waitForDialog(matcher?: Matcher<Question>, options?: WaitOptions): Promise<Dialog>;

  /** Waits until Pi is idle, and has it quit as its user would. */
  exit(options?: WaitOptions): ReturnType<Session['exit']>;
  /** Has Pi quit, writes the session as a new fixture, and gives its path. */
  save(file: string): Promise<string>;
  /** Ends Pi if it still runs. It throws a failure that no other call has thrown. */
  close(): Promise<void>;
}
