import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import type { Exit } from '../model/exit';
import { batchArguments, isBatchFile } from './batch-files';
import { launchByForker } from './forked';
import { takePipes } from './pipes';
import { numberOfSignal } from './signals';
import { spawnWithStatus } from './wait-status';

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

export interface Launched {
  /** Also the id of its process group. */
  pid: number;
  stdin: Writable;
  /** What /proc calls its stdin, on a system that has one. */
  stdinId: string | undefined;
  stdout: Readable;
  stderr: Readable;
  exit: Promise<Exit>;
  /** Its group ends by itself if this process dies. */
  guarded?: boolean;
  /** To be called once nothing more is wanted of it or its children. */
  letGo?(): void;
}

/**
 * The one place where a program starts on pipes: in a session of its own, and so with no controlling terminal.
 * `followed` says that its output is wanted the moment it is written.
 */
export async function launch(command: Command, followed: boolean): Promise<Launched> {
  const real = unwrapped(command);
  return (await launchByForker(real, followed)) ?? launchByNode(real);
}

async function launchByNode(command: Command): Promise<Launched> {
  const pipes = await takePipes();
  if (!pipes) return launchOnSockets(command);
  const { executable, argv0, args, cwd, env } = command;
  const stdio = [pipes[0].read, pipes[1].write, pipes[2].write];
  const ours = {
    stdin: new Socket({ fd: pipes[0].write, readable: false }),
    stdout: new Socket({ fd: pipes[1].read, writable: false }),
    stderr: new Socket({ fd: pipes[2].read, writable: false }),
  };
  try {
    const stdinId = `pipe:[${fstatSync(pipes[0].read).ino}]`;
    const child = await spawnWithStatus(executable, args, { argv0, cwd, env, detached: true, stdio });
    return { ...child, ...ours, stdinId };
  } catch (error) {
    for (const stream of Object.values(ours)) stream.destroy();
    throw error;
  } finally {
    stdio.forEach((descriptor) => closeSync(descriptor));
  }
}

async function launchOnSockets({ executable, argv0, args, cwd, env }: Command): Promise<Launched> {
  const byCmd = process.platform === 'win32' && isBatchFile(executable);
  const [file, words] = byCmd
    ? [process.env.ComSpec ?? 'cmd.exe', batchArguments(executable, args)]
    : [executable, args];
  const child = spawn(file, words, {
    argv0: byCmd ? undefined : argv0,
    windowsVerbatimArguments: byCmd,
    cwd,
    env,
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  const exit = new Promise<Exit>((resolve) => {
    child.once('exit', (code, signal) => resolve(signal ? { signal } : { code: code ?? 0 }));
  });
  await once(child, 'spawn');
  const { pid, stdin, stdout, stderr } = child;
  if (pid === undefined) throw new Error('the process has no id');
  return { pid, stdin, stdinId: undefined, stdout, stderr, exit };
}

/** Does nothing if the group has ended. Windows has no signals, so there any signal ends the tree. */
export function signalGroup(pid: number, signal: string): void {
  try {
    if (process.platform === 'win32') {
      // This throws if the process has ended, which saves starting taskkill.
      process.kill(pid, 0);
      spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    } else {
      process.kill(-pid, numberOfSignal(signal));
    }
  } catch {
    // No such process.
  }
}
