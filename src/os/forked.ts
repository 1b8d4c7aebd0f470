import { constants } from 'node:os';
import { Readable, Writable } from 'node:stream';
import type { Exit } from '../model/exit';
import { identityOf, LOST, systemError, takeForker } from './forker';
import type { Command, Launched } from './launch';
import { exitOf } from './signals';

/** What nobody follows as it happens is gathered this long, so that a short run is one message. */
const GATHER_MS = 4;

/** Undefined on a system where that cannot be done, and then nothing has been started. */
export async function launchByForker(command: Command, followed: boolean): Promise<Launched | undefined> {
  const forker = await takeForker();
  if (!forker) return undefined;
  return new Promise((resolve, reject) => {
    const program = new Program((kind, body) => forker.send(kind, body));
    forker.run(command, { gatherMs: followed ? 0 : GATHER_MS }, (kind, body) => {
      if (kind === 'P') resolve(program.start(identityOf(body)));
      else if (kind === 'E') reject(systemError(Number(body.toString())));
      else program.take(kind, body);
      if (kind === 'lost') reject(new Error(LOST));
      if (kind === 'F') forker.release();
    });
  });
}

/** One program's streams and exit, as frames tell of them. */
class Program {
  private finished = false;
  private onWritten: ((error?: Error) => void) | undefined;
  private settle: { resolve(exit: Exit): void; reject(error: Error): void } | undefined;
  private readonly stdout = new Readable({ read: () => undefined });
  private readonly stderr = new Readable({ read: () => undefined });

  constructor(private readonly sendFrame: (kind: string, body?: Buffer) => void) {}

  start(identity: Pick<Launched, 'pid' | 'stdinId'>): Launched {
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
    // Something that the program left behind may hold its pipes for ever.
    const letGo = () => {
      if (!this.finished) this.sendFrame('X');
    };
    return { ...identity, stdin, stdout, stderr, exit, guarded: true, letGo };
  }

  take(kind: string, body: Buffer): void {
    if (kind === '1' || kind === '2')
      (kind === '1' ? this.stdout : this.stderr).push(body.length > 0 ? body : null);
    else if (kind === 'S') this.settle?.resolve(exitOf(Number(body.toString())));
    else if (kind !== 'L') {
      this.finished ||= kind !== 'W';
      const done = this.onWritten;
      this.onWritten = undefined;
      done?.(body.toString() === '1' ? undefined : systemError(constants.errno.EPIPE));
      if (kind === 'lost') this.settle?.reject(new Error(LOST));
    }
  }
}
