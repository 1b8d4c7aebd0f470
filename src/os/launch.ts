import type { Writable } from 'node:stream';
import type { Stream } from '../model/channels';
import type { Exit } from '../model/exit';
import { numberOfSignal } from './signals';
import { endJob } from './windows/jobs';

export interface Command {
  /** An absolute path. */
  executable: string;
  /** What the program is told that it is called. */
  argv0?: string;
  args: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** A command that becomes this one, such as to enter a namespace first. */
  wrapper?: readonly string[];
}

/** What is really started. */
export function unwrapped(command: Command): Command {
  const { wrapper: [executable, ...leading] = [], cwd, env } = command;
  if (executable === undefined) return command;
  return { executable, args: [...leading, command.argv0 ?? command.executable, ...command.args], cwd, env };
}

/** Starts a program on pipes, in a session of its own, and so with no controlling terminal. */
export interface Launcher {
  launch(command: Command, options: LaunchOptions): Promise<Launched>;
}

interface LaunchOptions {
  /** All of its input. Without it, `stdin` stays open to be written. */
  input?: Buffer;
  /** Its output is wanted the moment it is written. */
  followed: boolean;
}

export interface Launched {
  /** Also the id of its process group. */
  pid: number;
  stdin: Writable;
  /** What /proc calls its stdin, on a system that has one. */
  stdinId: string | undefined;
  exit: Promise<Exit>;
  /** Its group ends by itself if this process dies. */
  guarded: boolean;
  /** Gives all output, from the start. Settles once both streams have closed. */
  read(onOutput: (stream: Stream, chunk: Buffer) => void): Promise<unknown>;
  /** Kills its group and closes its pipes, which something that it left behind may hold for ever. */
  end(): void;
}

/** Does nothing if the group has ended. Windows has no signals, so there any signal ends the tree. */
export function signalGroup(pid: number, signal: string): void {
  try {
    if (process.platform === 'win32') endJob(pid);
    else process.kill(-pid, numberOfSignal(signal));
  } catch {
    // No such process.
  }
}
