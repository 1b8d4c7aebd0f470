import type { ProxiedCall, Reply, Request } from '../../engine/replies/reply';

/** What a session and a flow have in common. */
export interface RecordingOptions {
  /** The command, as it would be typed in `cwd`. */
  args: readonly string[];
  /** Where the config, the command and the name of a saved fixture are looked for. The program runs in a scratch folder. */
  cwd?: string;
  env?: Readonly<Record<string, string>>;
  /** By their names in the scratch folder, where HOME is `.home`: a text, or an entry of a fixture's `files`. */
  files?: Readonly<Record<string, string | InputFile>>;
  /** Globs of the files that the program writes. */
  outputs?: readonly string[];
  replies?: Readonly<Record<string, Reply>>;
  proxy?: boolean;
  clock?: 'frozen' | 'running' | 'real';
  /** For a saved fixture. */
  masks?: readonly (string | Mask)[];
  /** False skips the config's `build`. */
  build?: boolean;
  /** Ends the program and its build, as `close` does. A start that is under way rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface LaunchOptions extends RecordingOptions {
  /** Without it, the program runs on pipes. */
  terminal?: boolean | { cols?: number; rows?: number; styles?: boolean };
  /** For each wait that has none of its own. */
  timeoutMs?: number;
}

export interface SaveOptions {
  /** Whether a recording that shows nothing is written, with a warning. By default a session is, and a flow is not. */
  allowEmpty?: boolean;
  /** Gets each warning, which then is no Node warning. */
  onWarning?: (warning: string) => void;
}

type InputFile = { mode?: string } & (
  { text: string } | { base64: string } | { from: string } | { link: string } | { folder: true }
);

interface Mask {
  preset?: string;
  pattern?: string;
  after?: string;
  name?: string;
  numbered?: boolean;
  anyOrder?: boolean;
}

export interface WaitOptions {
  timeoutMs?: number;
}

/** A text to find, a pattern to match, or a function that says yes. */
export type Matcher<T = string> = string | RegExp | ((value: T) => unknown);

export interface SessionExit {
  /** Absent if a signal ended the program. */
  code?: number;
  signal?: string;
  /** The text of each file that `outputs` names. */
  files: Record<string, string>;
}

/** A running program. Each method that gives input settles when the program has been handed that input. */
export interface Session extends AsyncDisposable {
  /** All so far. On a terminal, `stdout` is the text that was drawn, without escape sequences. */
  readonly stdout: string;
  readonly stderr: string;
  readonly requests: readonly Request[];
  readonly proxiedCalls: readonly ProxiedCall[];

  /** On a terminal, each newline is Enter. */
  type(text: string): Promise<void>;
  /** Keys by name, such as "Enter", "Down" or "Ctrl+C". */
  press(...keys: string[]): Promise<void>;
  /** Bytes or an escape sequence, unchanged. */
  write(data: string | Uint8Array): Promise<void>;
  closeStdin(): Promise<void>;
  resize(size: { cols: number; rows: number }): Promise<void>;
  signal(name: string): Promise<void>;

  /** Looks in the output after the last match. Gives what matched, and a pattern's groups. */
  waitFor(matcher: Matcher, options?: WaitOptions): Promise<string[]>;
  /** Looks at the screen as it is, and as it changes. Gives what matched, and a pattern's groups. */
  waitForScreen(matcher: Matcher, options?: WaitOptions): Promise<string[]>;
  /** Gives the first matching request that no other wait has given. */
  waitForRequest(matcher?: Matcher<Request>, options?: WaitOptions): Promise<Request>;
  /** Calls `listener` with each whole line of stdout, from the first. If it throws, the session fails. */
  onLine(listener: (line: string) => void): void;
  /** The same for each operating system command that the program sends its terminal, such as "0;A title". */
  onOsc(listener: (content: string) => void): void;

  /** The lines in sight. On pipes, both streams as they came. `safe` makes them fit for a log, as in an error. */
  screen(options?: { safe?: boolean }): string;
  /** The screen as an SVG document. */
  screenshot(): string;
  /** Replaces what a peer answers from now on. */
  setReply(peer: string, reply: Reply): void;

  /** Waits for the program to end by itself. */
  exit(options?: WaitOptions): Promise<SessionExit>;
  /** Writes the ended run as a new fixture, and gives its path. */
  save(file: string, options?: SaveOptions): Promise<string>;
  /** Ends the program if it still runs. It throws a failure that no other call has thrown. */
  close(): Promise<void>;
}
