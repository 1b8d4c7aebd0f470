import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { STREAMS, type Stream } from '../model/channels';
import type { Exit } from '../model/exit';

import { signalGroup, type Command, type Launched, type Launcher } from './launch';
import { takePipes, type Pipe } from './pipes';
import { spawnWithStatus } from './wait-status';
import { startInJob } from './windows/jobs';

type Child = Pick<Launched, 'pid' | 'stdin' | 'stdinId' | 'exit'> & Record<Stream, Readable>;

/** Works on every system. */
export const nodeLauncher: Launcher = {
  async launch(command, { input }) {
    const pipes = await takePipes();
    const child = await (pipes ? spawnOnPipes(command, pipes) : spawnOnNodeStreams(command));
    // A program need not read its input.
    child.stdin.on('error', () => undefined);
    if (input) child.stdin.end(input);
    const closed = (stream: Readable) =>
      new Promise((resolve) => stream.once('close', resolve).on('error', resolve));
    return {
      ...child,
      guarded: process.platform === 'win32',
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
    const options = { argv0, cwd, env, detached: true, stdio };
    if (process.platform !== 'linux')
      return { ...(await started(spawn(executable, args, options))), ...ours, stdinId: undefined };
    const stdinId = `pipe:[${fstatSync(pipes[0].read).ino}]`;
    return { ...(await spawnWithStatus(executable, args, options)), ...ours, stdinId };
  } catch (error) {
    for (const stream of Object.values(ours)) stream.destroy();
    throw error;
  } finally {
    stdio.forEach((descriptor) => closeSync(descriptor));
  }
}

/** They are pipes on Windows, and sockets elsewhere. */
async function spawnOnNodeStreams(command: Command): Promise<Child> {
  const start = ({ executable, argv0, args, cwd, env }: Command, options: SpawnOptions) =>
    spawn(executable, args, { ...options, argv0, cwd, env, stdio: 'pipe' });
  const binary = process.platform === 'win32' && (await import('./windows/command')).asBinary(command);
  const child = binary
    ? startInJob(() => start(binary, { windowsHide: true, windowsVerbatimArguments: binary.verbatim }))
    : start(command, { detached: true });
  const { stdin, stdout, stderr } = child;
  return { ...(await started(child)), stdin, stdinId: undefined, stdout, stderr };
}

async function started(child: ChildProcess): Promise<Pick<Child, 'pid' | 'exit'>> {
  const exit = new Promise<Exit>((resolve) => {
    child.once('exit', (code, signal) => resolve(signal ? { signal } : { code: code ?? 0 }));
  });
  await once(child, 'spawn');
  if (child.pid === undefined) throw new Error('the process has no id');
  return { pid: child.pid, exit };
}
