import { spawn } from 'node:child_process';
import { Socket } from 'node:net';
import { constants } from 'node:os';
import { getSystemErrorName } from 'node:util';
import { DRAIN_MS, MAX_STREAM_BYTES } from '../base/limits';
import { statOf } from './disk';
import { FORKER_SCRIPT } from './forker-script';
import type { Command } from './launch';
import { currentUmask } from './umask';

const PERL = '/usr/bin/perl';
/** setsid, pidfd_open, close, dup3, clock_gettime, clone and execve. */
const SYSTEM_CALLS: Partial<Record<string, number[]>> = {
  x64: [112, 434, 3, 292, 228, 56, 59],
  arm64: [157, 434, 57, 24, 113, 220, 221],
};
const HEAD = 5;
const EMPTY = Buffer.alloc(0);

export const LOST =
  'the process that starts programs died. Run it again; if it dies again, check free memory.';

/** The last frame of a run is "F", or "lost" if the forker has gone. */
type OnFrame = (kind: string, body: Buffer) => void;

interface Terms {
  /** How long the forker may keep frames back, to send several at once. */
  gatherMs: number;
  /** With a limit, the run needs no further frames, and `input` is all that the program gets. */
  timeoutMs?: number;
  input?: Buffer;
}

const idle: Forker[] = [];
let usable: boolean | undefined;

/** It is the caller's alone until released. Undefined on a system that can have none. */
export async function takeForker(): Promise<Forker | undefined> {
  return idle.pop() ?? (await startForker(''));
}

/** Starts a forker that will remove `folder` when this process has gone. False where there can be none. */
export async function guardFolder(folder: string): Promise<boolean> {
  const forker = await startForker(folder);
  forker?.release();
  return forker !== undefined;
}

async function startForker(folder: string): Promise<Forker | undefined> {
  usable ??= process.platform === 'linux' && !process.env.RETAKE_NO_FORKER && statOf(PERL) !== undefined;
  const calls = SYSTEM_CALLS[process.arch];
  if (!usable || !calls) return undefined;
  const forker = new Forker([DRAIN_MS / 1000, 2 * MAX_STREAM_BYTES, ...calls, folder].map(String));
  usable = await forker.started;
  return usable ? forker : undefined;
}

export class Forker {
  readonly started: Promise<boolean>;
  private readonly requests: Socket;
  private readonly answers: Socket;
  private readonly listeners: OnFrame[] = [];
  private unread: Buffer = EMPTY;
  private unsent: Buffer[] = [];
  private gone = false;

  constructor(args: readonly string[]) {
    // In a session of its own, so that it outlives whatever ends this process's group, and cleans up.
    const child = spawn(PERL, ['-e', FORKER_SCRIPT, ...args], {
      env: {},
      cwd: '/',
      detached: true,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    child.on('error', () => undefined).unref();
    const { stdin, stdout } = child;
    if (!(stdin instanceof Socket && stdout instanceof Socket)) throw new Error('the forker has no streams');
    [this.requests, this.answers] = [stdin, stdout];
    this.requests.on('error', () => undefined).unref();
    this.answers.on('data', (chunk: Buffer) => this.read(chunk)).on('error', () => undefined);
    this.answers.once('close', () => {
      this.gone = true;
      if (idle.includes(this)) idle.splice(idle.indexOf(this), 1);
      for (const listener of this.listeners.splice(0)) listener('lost', EMPTY);
    });
    this.started = new Promise((resolve) => this.listeners.push((kind) => resolve(kind === 'Y')));
  }

  /** The program starts when those asked for before it have finished. */
  run(command: Command, { gatherMs, timeoutMs = 0, input = EMPTY }: Terms, listener: OnFrame): void {
    const { executable, argv0 = executable, args, cwd, env } = command;
    const fields = [cwd, executable, String(args.length + 1), argv0, ...args];
    for (const name in env) if (env[name] !== undefined) fields.push(`${name}=${env[name]}`);
    if (fields.some((field) => field.includes('\0'))) listener('E', Buffer.from(`${constants.errno.EINVAL}`));
    else if (!this.gone) {
      const text = `${gatherMs / 1000}\0${timeoutMs / 1000}\0${currentUmask()}\0${fields.join('\0')}\0`;
      this.listeners.push(listener);
      this.answers.ref();
      this.send('R', Buffer.concat([headOf('', input), input, Buffer.from(text)]));
      return;
    }
    listener(this.gone ? 'lost' : 'F', EMPTY);
  }

  /** Frames that are sent together wake the forker once. */
  send(kind: string, body: Buffer = EMPTY): void {
    if (this.unsent.length === 0)
      process.nextTick(() => this.requests.write(Buffer.concat(this.unsent.splice(0))));
    this.unsent.push(headOf(kind, body), body);
  }

  release(): void {
    if (this.gone) return;
    this.answers.unref();
    idle.push(this);
  }

  /** Ends the program that runs, and starts no other. */
  end(): void {
    this.gone = true;
    this.requests.destroy();
  }

  private read(chunk: Buffer): void {
    const bytes = this.unread.length > 0 ? Buffer.concat([this.unread, chunk]) : chunk;
    let start = 0;
    while (start + HEAD <= bytes.length) {
      const end = start + HEAD + bytes.readUInt32BE(start + 1);
      if (end > bytes.length) break;
      const kind = String.fromCharCode(bytes[start] ?? 0);
      const listener = kind === 'F' || kind === 'Y' ? this.listeners.shift() : this.listeners[0];
      listener?.(kind, bytes.subarray(start + HEAD, end));
      start = end;
    }
    this.unread = bytes.subarray(start);
  }
}

function headOf(kind: string, body: Buffer): Buffer {
  const head = Buffer.allocUnsafe(kind.length + 4);
  head.writeUInt32BE(body.length, head.write(kind));
  return head;
}

export function identityOf(body: Buffer): { pid: number; stdinId: string } {
  const [pid, inode = ''] = body.toString().split(' ');
  return { pid: Number(pid), stdinId: `pipe:[${inode}]` };
}

export function systemError(errno: number): Error {
  const code = getSystemErrorName(-errno);
  return Object.assign(new Error(code), { code });
}
