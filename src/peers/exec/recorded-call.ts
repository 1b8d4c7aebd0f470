import { spawn, type ChildProcessByStdio } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { encodeBytes } from '../../base/bytes';
import type { Exit } from '../../model/exit';
import { readActivity } from '../../os/activity';
import { signalGroup } from '../../os/launch';
import { exitOf } from '../../os/signals';
import type { Caller, Line, PeerContext } from '../line';
import { readFrames, writeFrame } from './frames';
import type { Relay, RelayListener } from './relay';
import { RUNNER_SCRIPT } from './runner-script';

export interface RealProgram {
  perl: string;
  file: string;
  env: NodeJS.ProcessEnv;
}

/**
 * Output waits until the child has neither read nor printed for this long. Then input that the caller wrote without
 * waiting for an answer is recorded before the answer, and a filter's call has one input and one output.
 */
const QUIET_MS = 25;
/** For a child that never pauses. */
const MOST_HELD = { ms: 1000, bytes: 4 << 20 };
const LOOK_MS = 100;
const NEWLINE = 0x0a;

/** One call in a recording: it runs the real program, and puts what passes on the line. */
export class RecordedCall implements RelayListener {
  private readonly runner: ChildProcessByStdio<Writable, Readable, null>;
  /** What stdin holds, as far as the child has been offered it. */
  private offered: Buffer = Buffer.alloc(0);
  /** Read by the child, and not yet on the line. */
  private input: Buffer[] = [];
  private output: { event: 'stdout' | 'stderr'; chunks: Buffer[] }[] = [];
  private held = { sinceMs: 0, bytes: 0 };
  private timer: NodeJS.Timeout | undefined;
  private watch: NodeJS.Timeout | undefined;
  /** The child has read all the input so far, and it is not yet known what follows. */
  private mayEndInput = false;
  private hasExited = false;
  private isOver = false;

  constructor(
    private readonly relay: Relay,
    { perl, file, env }: RealProgram,
    private readonly line: Line,
    private readonly caller: Caller,
    private readonly context: PeerContext,
  ) {
    const { args, cwd, umask, terminal = '' } = relay.invocation;
    const { name } = context;
    this.runner = spawn(perl, ['-e', RUNNER_SCRIPT], {
      env: {},
      cwd: '/',
      detached: true,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    const onLost = () => {
      if (!this.isOver && !this.hasExited)
        context.fail(`the real "${name}" was lost while it ran. Record again.`);
    };
    this.runner.on('error', onLost).on('close', onLost);
    this.runner.stdin.on('error', () => undefined);
    readFrames(this.runner.stdout, (kind, body) => this.hear(kind, body));
    const variables = Object.entries(env).flatMap(([key, value]) =>
      value === undefined ? [] : `${key}=${value}`,
    );
    const fields = [file, cwd, umask, terminal, args.length + 1, name, ...args, ...variables];
    writeFrame(this.runner.stdin, 'R', encodeBytes(fields.map((field) => `${field}\0`).join('')));
    if (terminal === '') relay.peek();
    else this.watch = setInterval(() => this.lookForPrompt(terminal), LOOK_MS);
  }

  onInput(bytes: Buffer): void {
    if (this.isOver) return;
    this.offered = bytes;
    this.mayEndInput = false;
    writeFrame(this.runner.stdin, bytes.length > 0 ? 'I' : 'C', bytes);
    if (bytes.length > 0) return;
    this.sendInput();
    this.line.send({ kind: 'exec', event: 'close' });
  }

  onSignal(signal: string): void {
    if (this.isOver) return;
    this.flush();
    this.line.send({ kind: 'exec', event: 'signal', signal });
    writeFrame(this.runner.stdin, 'K', signal.slice('SIG'.length));
  }

  onBroken(stream: string): void {
    writeFrame(this.runner.stdin, 'B', stream);
  }

  onGone(): void {
    if (!this.hasExited && this.runner.pid !== undefined) signalGroup(this.runner.pid, 'SIGKILL');
    this.end();
    this.runner.stdout.destroy();
    this.line.hangUp();
  }

  private hear(kind: string, body: Buffer): void {
    if (this.isOver) return;
    if (kind === 'S') {
      this.onExit(exitOf(Number(body.toString())));
      return;
    }
    if (kind === 'T') this.take(Number(body.toString()));
    else this.hold(kind === '1' ? 'stdout' : 'stderr', body);
    clearTimeout(this.timer);
    if (this.output.length === 0) return;
    const { sinceMs, bytes } = this.held;
    if (bytes > MOST_HELD.bytes || performance.now() - sinceMs > MOST_HELD.ms) this.flush();
    else this.timer = setTimeout(() => this.flush(), QUIET_MS);
  }

  /**
   * Two things may follow at once. The end of stdin, for a child that stops at the end of a document. And the death of
   * the relay, since Retake kills both when a step ends: that is no exit that the caller saw.
   */
  private onExit(exit: Exit): void {
    this.hasExited = true;
    clearTimeout(this.timer);
    if (this.mayEndInput || exit.signal === 'SIGKILL')
      this.timer = setTimeout(() => this.exit(exit), LOOK_MS);
    else this.exit(exit);
  }

  private take(count: number): void {
    this.mayEndInput = count === this.offered.length;
    this.input.push(this.offered.subarray(0, count));
    this.offered = this.offered.subarray(count);
    this.relay.take(count);
    this.relay.peek();
  }

  private hold(event: 'stdout' | 'stderr', chunk: Buffer): void {
    const last = this.output.at(-1);
    if (!last) this.held = { sinceMs: performance.now(), bytes: 0 };
    this.held.bytes += chunk.length;
    if (last?.event === event) last.chunks.push(chunk);
    else this.output.push({ event, chunks: [chunk] });
  }

  private flush(): void {
    // While more is on offer, a cut within a line might go through a path or a secret.
    this.sendInput(this.offered.length > 0 && !this.isOver);
    for (const { event, chunks } of this.output.splice(0))
      this.caller.deliver({ kind: 'exec', event, bytes: Buffer.concat(chunks) });
    this.relay.pace(this.runner.stdout);
  }

  private sendInput(wholeLines = false): void {
    const bytes = Buffer.concat(this.input);
    const end = wholeLines ? bytes.lastIndexOf(NEWLINE) + 1 : bytes.length;
    this.input = [bytes.subarray(end)];
    if (end > 0) this.line.send({ kind: 'exec', event: 'stdin', bytes: bytes.subarray(0, end) });
  }

  private exit(exit: Exit): void {
    if (this.relay.invocation.peekConsumes && this.offered.length > 0)
      this.context.fail(
        `"${this.context.name}" left a pipe on its stdin unread, and on this system its stand-in cannot put that back. Start it with </dev/null, or record on Linux.`,
      );
    this.end();
    this.caller.deliver({ kind: 'exec', event: 'exit', ...exit });
  }

  private end(): void {
    this.isOver = true;
    clearTimeout(this.timer);
    clearInterval(this.watch);
    this.flush();
  }

  private lookForPrompt(terminal: string): void {
    if (readActivity(this.runner.pid ?? 0, terminal).kind !== 'input') return;
    clearInterval(this.watch);
    this.context.warn(
      `the real "${this.context.name}" read from the terminal. Its stand-in will not, so in a replay those keys go to the program. Give it its input by an option or a pipe.`,
    );
  }
}
