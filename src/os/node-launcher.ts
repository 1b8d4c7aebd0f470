import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { STREAMS, type Stream } from '../model/channels';
import type { Exit } from '../model/exit';
import { checkBatchArguments, isBatchFile } from './batch-arguments';
import { signalGroup, type Command, type Launched, type Launcher } from './launch';
import { takePipes, type Pipe } from './pipes';
import { spawnWithStatus } from './wait-status';

type Child = Pick<Launched, 'pid' | 'stdin' | 'stdinId' | 'exit'> & Record<Stream, Readable>;

/** Works on every system. */
export const nodeLauncher: Launcher = {
  async launch(command, { input }) {
    const pipes = await takePipes();
    const child = await (pipes ? spawnOnPipes(command, pipes) : spawnOnSockets(command));
    // A program need not read its input.
    child.stdin.on('error', () => undefined);
    if (input) child.stdin.end(input);
    const closed = (stream: Readable) =>
      new Promise((resolve) => stream.once('close', resolve).on('error', resolve));
    return {
      ...child,
      guarded: false,
      read: (onOutput) =>
        Promise.all(
          STREAMS.map((name) => closed(child[name].on('data', (chunk: Buffer) => onOutput(name, chunk)))),
        ),
      end() {
        signalGroup(child.pid, 'SIGKILL');
        for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
      },
    };
  },
};

async function spawnOnPipes(command: Command, pipes: [Pipe, Pipe, Pipe]): Promise<Child> {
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

async function spawnOnSockets({ executable, argv0, args, cwd, env }: Command): Promise<Child> {
  const byCmd = process.platform === 'win32' && isBatchFile(executable);
  if (byCmd) checkBatchArguments(executable, args);
  const options = { cwd, env, detached: process.platform !== 'win32', windowsHide: true };
  const child = byCmd
    ? (await import('cross-spawn')).default(executable, args, options)
    : spawn(executable, args, { ...options, argv0 });
  const exit = new Promise<Exit>((resolve) => {
    child.once('exit', (code, signal) => resolve(signal ? { signal } : { code: code ?? 0 }));
  });
  await once(child, 'spawn');
  const { pid, stdin, stdout, stderr } = child;
  if (pid === undefined || !stdin || !stdout || !stderr)
    throw new Error('the process has no id or no streams');
  return { pid, stdin, stdinId: undefined, stdout, stderr, exit };
}
