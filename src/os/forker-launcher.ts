import { constants } from 'node:os';
import { Writable } from 'node:stream';
import { getSystemErrorName } from 'node:util';
import type { Stream } from '../model/channels';
import type { Exit } from '../model/exit';
import { takeForker, type Forker } from './forker';
import { signalGroup, type Launched, type Launcher } from './launch';
import { exitOf } from './signals';
import { currentUmask } from './umask';

/** What nobody follows as it happens is gathered this long, so that a short run is one message. */
const GATHER_MS = { withInput: 10, awaitingInput: 4 };
const LOST = 'the process that starts programs died. Run it again; if it dies again, check free memory.';

/** Several times as quick as Node, where `hasForker` says so. */
export const forkerLauncher: Launcher = {
  async launch({ executable, argv0 = executable, args, cwd, env }, { input, followed }) {
    const fields = [cwd, executable, String(args.length + 1), argv0, ...args];
    for (const name in env) if (env[name] !== undefined) fields.push(`${name}=${env[name]}`);
    if (fields.some((field) => field.includes('\0'))) throw systemError(constants.errno.EINVAL);
    const gatherMs = followed ? 0 : input ? GATHER_MS.withInput : GATHER_MS.awaitingInput;
    const terms = [gatherMs / 1000, input ? 1 : 0, currentUmask()];
    const forker = await takeForker();
    if (!forker) throw new Error(LOST);
    return new Promise((resolve, reject) => {
      let program: ForkedProgram | undefined;
      forker.run(`${terms.join('\0')}\0${fields.join('\0')}\0`, input, (kind, body) => {
        if (kind === 'P') resolve((program = new ForkedProgram(forker, body.toString())));
        else if (program) program.take(kind, body);
        else if (kind !== 'F') reject(kind === 'E' ? systemError(Number(body.toString())) : new Error(LOST));
      });
    });
  },
};

/** One program's streams and exit, as frames tell of them. */
class ForkedProgram implements Launched {
  readonly guarded = true;
  readonly pid: number;
  readonly stdinId: string;
  private onExit?: { resolve(exit: Exit): void; reject(error: Error): void };
  readonly exit = new Promise<Exit>((resolve, reject) => (this.onExit = { resolve, reject }));
  private onClosed?: () => void;
  private readonly closed = new Promise<void>((resolve) => (this.onClosed = resolve));
  private openStreams = 2;
  private readonly unread: [Stream, Buffer][] = [];
  private onOutput = (stream: Stream, chunk: Buffer): void => void this.unread.push([stream, chunk]);
  private input?: Writable;
  private onWritten?: (error?: Error) => void;
  private state: 'running' | 'finished' | 'lost' = 'running';

  constructor(
    private readonly forker: Forker,
    identity: string,
  ) {
    const [pid, inode = ''] = identity.split(' ');
    [this.pid, this.stdinId] = [Number(pid), `pipe:[${inode}]`];
  }

  /** Made when first needed: most programs get their input whole. */
  get stdin(): Writable {
    return (this.input ??= new Writable({
      write: (bytes: Buffer, _, done) => {
        if (this.state !== 'running') done(systemError(constants.errno.EPIPE));
        else if (bytes.length === 0) done();
        else {
          this.onWritten = done;
          this.forker.send('I', bytes);
        }
      },
      final: (done) => {
        if (this.state === 'running') this.forker.send('C');
        done();
      },
    }).on('error', () => undefined));
  }

  read(onOutput: (stream: Stream, chunk: Buffer) => void): Promise<void> {
    this.onOutput = onOutput;
    for (const [stream, chunk] of this.unread.splice(0)) onOutput(stream, chunk);
    return this.closed;
  }

  end(): void {
    // A forker that has finished has ended the group itself.
    if (this.state !== 'finished') signalGroup(this.pid, 'SIGKILL');
    if (this.state === 'running') this.forker.send('X');
    this.onOutput = () => undefined;
    this.input?.destroy();
  }

  take(kind: string, body: Buffer): void {
    if (kind === '1' || kind === '2') {
      if (body.length > 0) this.onOutput(kind === '1' ? 'stdout' : 'stderr', body);
      else if (--this.openStreams === 0) this.onClosed?.();
    } else if (kind === 'S') this.onExit?.resolve(exitOf(Number(body.toString())));
    else {
      if (kind !== 'W') this.state = kind === 'F' ? 'finished' : 'lost';
      const done = this.onWritten;
      this.onWritten = undefined;
      done?.(body.toString() === '1' ? undefined : systemError(constants.errno.EPIPE));
      if (kind === 'lost') this.onExit?.reject(new Error(LOST));
    }
  }
}

function systemError(errno: number): Error {
  const code = getSystemErrorName(-errno);
  return Object.assign(new Error(code), { code });
}
