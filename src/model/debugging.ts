/** A process of a debugged run that waits for a debugger. */
export type Debuggee = { id: string } & (NodeDebuggee | LaunchDebuggee);

/** It has started, and its inspector listens at `url`. */
export interface NodeDebuggee {
  kind: 'node';
  url: string;
  script: string;
}

/** It is for the launch `configuration` of that name to start. */
export interface LaunchDebuggee {
  kind: 'launch';
  /** Its name under "debug" in the config. */
  name: string;
  configuration: string;
  executable: string;
  /** What `programs` puts before `args`, such as an interpreter's script. */
  leadingArgs: string[];
  args: string[];
  cwd: string;
  env: Record<string, string>;
  /** A file that holds its input. */
  stdin: string;
  hasInput: boolean;
}

/** What a program did that a launch configuration started, as far as its debugger told. */
export interface LaunchEnd {
  code: number;
  stdout: string;
  stderr: string;
}

export type FromDebugger =
  /** Whether any process is stopped, as at a breakpoint. */
  { kind: 'paused'; paused: boolean } | ({ kind: 'ended'; id: string } & LaunchEnd);
