import { spawn } from 'node:child_process';
import { constants, existsSync, openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { unlessThrown } from '../base/unless-thrown';
import { loadSystemLibrary } from './native';

/*
 * Node connects a child by sockets, and on Linux a socket cannot be opened again as /dev/stdin,
 * /dev/stdout or /dev/stderr. Node has no pipe(2), so a shell makes a pipeline whose stages name themselves
 * and wait, and their pipes are opened through /proc. Named FIFOs would not do: opening /dev/stdin
 * blocks on one whose writer has closed. macOS has no /proc, so there the call is made through a native library.
 */

export interface Pipe {
  read: number;
  write: number;
}

const STAGE = '{ exec 4<&0; read -r pid rest </proc/self/stat; echo "$pid" >&3; read -r rest <&3; }';
const LARGEST_BATCH = 48;

const [SET_FLAGS, CLOSE_ON_EXEC] = [2, 1];

const stock: Pipe[] = [];
let callPipe: (() => Pipe) | false | undefined;
let batchSize = 3;

/** Pipes for stdin, stdout and stderr, or undefined on a system that needs none or cannot make them. */
export async function takePipes(): Promise<[Pipe, Pipe, Pipe] | undefined> {
  if (process.platform === 'darwin') {
    callPipe ??= unlessThrown(bindPipeCall) ?? false;
    return callPipe ? [callPipe(), callPipe(), callPipe()] : undefined;
  }
  if (process.platform !== 'linux' || !existsSync('/proc/self/fd') || !existsSync('/bin/sh'))
    return undefined;
  while (stock.length < 3) {
    stock.push(...(await makePipes(batchSize)));
    batchSize = Math.min(batchSize * 2, LARGEST_BATCH);
  }
  return stock.splice(0, 3) as [Pipe, Pipe, Pipe];
}

function bindPipeCall(): () => Pipe {
  const libc = loadSystemLibrary(null);
  const [pipe, fcntl] = [libc.func('int pipe(void *)'), libc.func('int fcntl(int, int, ...)')];
  return () => {
    const ends = new Int32Array(2);
    if (pipe(ends) !== 0) throw new Error('no pipe could be made. Check the limit on open files');
    for (const end of ends) fcntl(end, SET_FLAGS, 'int', CLOSE_ON_EXEC);
    const [read = -1, write = -1] = ends;
    return { read, write };
  };
}

async function makePipes(count: number): Promise<Pipe[]> {
  const shell = spawn('/bin/sh', ['-c', `:${` | ${STAGE}`.repeat(count)}`], {
    env: {},
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const channel = shell.stdio[3] as Duplex;
  shell.on('error', (error) => channel.destroy(error));
  const pipes: Pipe[] = [];
  try {
    for await (const pid of createInterface({ input: channel })) {
      const pipe = `/proc/${pid}/fd/4`;
      pipes.push({ read: openSync(pipe, constants.O_RDONLY), write: openSync(pipe, constants.O_WRONLY) });
      // The stages hold the pipes too, so a pipe is ready for use only once they have all gone.
      if (pipes.length === count) channel.end();
    }
  } finally {
    channel.destroy();
  }
  if (pipes.length < count)
    throw new Error('/bin/sh could not make pipes. Check the limits on processes and open files.');
  return pipes;
}
