import { spawn } from 'node:child_process';
import { Socket } from 'node:net';
import { constants } from 'node:os';
import { Readable, Writable } from 'node:stream';
import { getSystemErrorName } from 'node:util';
import { statOf } from '../project/disk';
import type { Exit } from '../session/exit';
import { FORKER_SCRIPT } from './forker-script';
import type { Command, Launched } from './launch';

const PERL = '/usr/bin/perl';
/** setsid, pidfd_open and close. */
const SYSTEM_CALLS: Partial<Record<string, string[]>> = {
  x64: ['112', '434', '3'],
  arm64: ['157', '434', '57'],
};
/** What nobody follows as it happens is gathered this long, so that a short run is one message. */
const GATHER_SECONDS = 0.004;
const HEAD = 5;

const idle: Forker[] = [];
let usable: boolean | undefined;

/** Undefined on a system where that cannot be done, and then nothing has been started. */
export async function launchByForker(command: Command, followed: boolean): Promise<Launched | undefined> {
  const calls = systemCalls();
  if (!calls) return undefined;
  const launched = await (idle.pop() ?? new Forker(calls)).run(command, followed);
  usable = launched !== undefined;
  return launched;
}

/** Starts a forker that will remove `folder` when this process has gone. False where there can be none. */
export async function guardFolder(folder: string): Promise<boolean> {
  const calls = systemCalls();
  return calls !== undefined && new Forker(calls, folder).standBy();
}

function systemCalls(): string[] | undefined {
  usable ??= process.platform === 'linux' && !process.env.RETAKE_NO_FORKER && statOf(PERL) !== undefined;
  return usable ? SYSTEM_CALLS[process.arch] : undefined;
}

/** It runs one program at a time. */
class Forker {
  private readonly requests: Socket;
  private readonly answers: Socket;
  private unread: Buffer = Buffer.alloc(0);
  private ready = false;
  private onFrame: (kind: string, body: Buffer) => void = () => undefined;

  constructor(calls: readonly string[], folder = '') {
    // In a session of its own, so that it outlives whatever ends this process's group, and cleans up.
    const child = spawn(PERL, ['-e', FORKER_SCRIPT, ...calls, folder], {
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
      this.onFrame('lost', Buffer.alloc(0));
    });
  }

  /** Whether it has started. */
  standBy(): Promise<boolean> {
    return new Promise((resolve) => {
      this.onFrame = (kind) => {
        resolve((this.ready = kind === 'Y'));
        if (this.ready) this.rest();
      };
    });
  }

  run(
    { executable, argv0 = executable, args, cwd, env }: Command,
    followed: boolean,
  ): Promise<Launched | undefined> {
    const umask = process.umask(0o022);
    process.umask(umask);
    const variables = Object.entries(env).flatMap(([name, value]) =>
      value === undefined ? [] : [name, value],
    );
    const fields = [
      followed ? 0 : GATHER_SECONDS,
      umask,
      cwd,
      executable,
      args.length + 1,
      argv0,
      ...args,
      ...variables,
    ];
    const request = `${fields.join('\0')}\0`;
    if (request.split('\0').length !== fields.length + 1)
      throw new Error('an argument holds a NUL character');
    this.answers.ref();
    this.send('R', Buffer.from(request));

    return new Promise((resolve, reject) => {
      const program = new Program((kind, body) => this.send(kind, body));
      this.onFrame = (kind, body) => {
        if (kind === 'Y') this.ready = true;
        else if (kind === 'P') resolve(program.start(body.toString()));
        else if (kind === 'E') reject(systemError(Number(body.toString())));
        else if (kind === 'lost' && !this.ready) resolve(undefined);
        else program.take(kind, body);
        if (kind === 'lost') reject(new Error(LOST));
        if (kind === 'F') this.rest();
      };
    });
  }

  private rest(): void {
    this.onFrame = () => undefined;
    this.answers.unref();
    idle.push(this);
  }

  private send(kind: string, body: Buffer = Buffer.alloc(0)): void {
    const head = Buffer.allocUnsafe(HEAD);
    head.writeUInt32BE(body.length, head.write(kind));
    this.requests.write(Buffer.concat([head, body]));
  }

  private read(chunk: Buffer): void {
    let bytes = this.unread.length > 0 ? Buffer.concat([this.unread, chunk]) : chunk;
    while (bytes.length >= HEAD && bytes.length >= HEAD + bytes.readUInt32BE(1)) {
      const end = HEAD + bytes.readUInt32BE(1);
      this.onFrame(bytes.toString('latin1', 0, 1), bytes.subarray(HEAD, end));
      bytes = bytes.subarray(end);
    }
    this.unread = bytes;
  }
}

const LOST = 'the process that starts programs died. Run it again; if it dies again, check free memory.';

/** One program's streams and exit, as frames tell of them. */
class Program {
  private finished = false;
  private onWritten: ((error?: Error) => void) | undefined;
  private settle: { resolve(exit: Exit): void; reject(error: Error): void } | undefined;
  private readonly stdout = this.output();
  private readonly stderr = this.output();

  constructor(private readonly sendFrame: (kind: string, body?: Buffer) => void) {}

  start(identity: string): Launched {
    const [pid, inode = ''] = identity.split(' ');
    const stdin = new Writable({
      write: (bytes: Buffer, _, done) => {
        if (this.finished || bytes.length === 0)
          done(this.finished ? systemError(constants.errno.EPIPE) : undefined);
        else {
          this.onWritten = done;
          this.sendFrame('I', bytes);
        }
      },
      final: (done) => {
        if (!this.finished) this.sendFrame('C');
        done();
      },
    });
    const exit = new Promise<Exit>((resolve, reject) => (this.settle = { resolve, reject }));
    exit.catch(() => undefined);
    const { stdout, stderr } = this;
    return { pid: Number(pid), stdin, stdinId: `pipe:[${inode}]`, stdout, stderr, exit, guarded: true };
  }

  take(kind: string, body: Buffer): void {
    if (kind === '1' || kind === '2')
      (kind === '1' ? this.stdout : this.stderr).push(body.length > 0 ? body : null);
    else if (kind === 'S') this.settle?.resolve(exitOf(Number(body.toString())));
    else {
      this.finished ||= kind !== 'W';
      const done = this.onWritten;
      this.onWritten = undefined;
      done?.(body.toString() === '1' ? undefined : systemError(constants.errno.EPIPE));
      if (kind === 'lost') this.settle?.reject(new Error(LOST));
    }
  }

  private output(): Readable {
    const stream: Readable = new Readable({
      read: () => undefined,
      destroy: (error, done) => {
        // Something that the program left behind may hold the pipe for ever.
        if (!this.finished && !stream.readableEnded) this.sendFrame('X');
        done(error);
      },
    });
    return stream;
  }
}

function exitOf(status: number): Exit {
  const number = status & 0x7f;
  if (number === 0) return { code: status >> 8 };
  return {
    signal: Object.entries(constants.signals).find(([, each]) => each === number)?.[0] ?? `SIG${number}`,
  };
}

function systemError(errno: number): Error {
  const code = getSystemErrorName(-errno);
  return Object.assign(new Error(code), { code });
}
