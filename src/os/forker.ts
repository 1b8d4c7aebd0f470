import { spawn } from 'node:child_process';
import { Socket } from 'node:net';
import { statOf } from './disk';
import { FORKER_SCRIPT } from './forker-script';

const PERL = '/usr/bin/perl';
/** setsid, pidfd_open, close, dup3, clock_gettime, clone and execve. */
const SYSTEM_CALLS: Partial<Record<string, number[]>> = {
  x64: [112, 434, 3, 292, 228, 56, 59],
  arm64: [157, 434, 57, 24, 113, 220, 221],
};
const HEAD = 5;
const EMPTY = Buffer.alloc(0);

/** The last frame of a run is "F", or "lost" if the forker has gone. */
type OnFrame = (kind: string, body: Buffer) => void;

const idle: Forker[] = [];
let usable: boolean | undefined;

export async function hasForker(): Promise<boolean> {
  if (usable === undefined) (await takeForker())?.release();
  return usable === true;
}

/** It is the caller's for one run. Undefined on a system that can have none. */
export async function takeForker(): Promise<Forker | undefined> {
  return idle.pop() ?? (await startForker());
}

async function startForker(): Promise<Forker | undefined> {
  const calls = process.platform === 'linux' && !process.env.RETAKE_NO_FORKER && SYSTEM_CALLS[process.arch];
  const forker = calls && statOf(PERL) ? new Forker(calls.map(String)) : undefined;
  usable = (await forker?.started) ?? false;
  return usable ? forker : undefined;
}

/** A resident Perl that starts programs. `FORKER_SCRIPT` describes its frames. */
export class Forker {
  readonly started: Promise<boolean>;
  private readonly requests: Socket;
  private readonly answers: Socket;
  private listener: OnFrame | undefined;
  private unread: Buffer = EMPTY;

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
      if (idle.includes(this)) idle.splice(idle.indexOf(this), 1);
      this.listener?.('lost', EMPTY);
    });
    this.started = new Promise((resolve) => (this.listener = (kind) => resolve(kind === 'Y')));
  }

  run(fields: string, input: Buffer = EMPTY, listener: OnFrame): void {
    this.listener = listener;
    this.answers.ref();
    this.send('R', Buffer.concat([headOf('', input), input, Buffer.from(fields)]));
  }

  send(kind: string, body: Buffer = EMPTY): void {
    this.requests.write(Buffer.concat([headOf(kind, body), body]));
  }

  release(): void {
    this.listener = undefined;
    this.answers.unref();
    idle.push(this);
  }

  private read(chunk: Buffer): void {
    const bytes = this.unread.length > 0 ? Buffer.concat([this.unread, chunk]) : chunk;
    let start = 0;
    while (start + HEAD <= bytes.length) {
      const end = start + HEAD + bytes.readUInt32BE(start + 1);
      if (end > bytes.length) break;
      const kind = String.fromCharCode(bytes[start] ?? 0);
      this.listener?.(kind, bytes.subarray(start + HEAD, end));
      if (kind === 'F') this.release();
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
