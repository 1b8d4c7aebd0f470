import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import type { IPty, spawn } from '@lydell/node-pty';
import type { Exit } from '../model/exit';
import type { Size } from '../model/terminal';
import { errorCode } from './disk';
import { signalGroup, unwrapped, type Command } from './launch';
import { endLeftovers } from './leftovers';
import { readLineMode, type LineMode } from './line-mode';
import { isAlive } from './process-table';
import { exitOf } from './signals';
import { startOnConsole } from './windows/console';

/** What the library has besides its declared interface, except on Windows. */
interface UnixPty extends IPty {
  fd: number;
  ptsName: string;
  setEncoding(encoding: BufferEncoding): void;
}

const END_OF_INPUT = '\x04';
const POLL_MS = 5;
const READ_BYTES = 65536;
/** More than the system buffers, so it bounds only the reading of a program that goes on printing. */
const MOST_READS = 64;

/**
 * A program on a pseudo-terminal. The program's end of it is held open here too: if that closes while output is
 * unread, Node loses the output.
 */
export class Pty {
  readonly pid: number;
  /** The terminal's path. */
  readonly device: string | undefined;
  /** Settles after the last output. */
  readonly exit: Promise<Exit>;
  /** Input that the program left in the terminal when it ended. */
  unread = '';
  /** The names of the children that were still running then. */
  leftovers: string[] | undefined;
  /** As the program left it. */
  lastLineMode: LineMode | undefined;
  private readonly pty: IPty;
  private readonly timer: NodeJS.Timeout;
  private ends: { ours: number; theirs: number } | undefined;
  private unsent = Buffer.alloc(0);
  private ended = false;
  private muted = false;

  constructor(
    start: typeof spawn,
    command: Command,
    size: Size,
    /** The run's scratch folder. */
    private readonly work: string | undefined,
    private readonly onOutput: (chunk: Buffer) => void,
  ) {
    const { executable, argv0, args, cwd, env: all } = unwrapped(command);
    const env = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
    const isUnix = process.platform !== 'win32';
    // The library has no argv0, and finds a bare name on the same PATH.
    this.pty = isUnix
      ? start(argv0 ?? executable, [...args], { ...size, cwd, env })
      : startOnConsole(start, { executable, args, cwd, env }, size);
    this.pid = this.pty.pid;
    if (isUnix) {
      const pty = this.pty as UnixPty;
      // Started as UTF-8, so that the terminal erases whole characters, and read as bytes.
      pty.setEncoding('latin1');
      this.device = pty.ptsName;
      const theirs = openSync(pty.ptsName, constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK);
      this.ends = { ours: pty.fd, theirs };
    }
    this.pty.onData((text) => {
      if (!this.muted) onOutput(Buffer.from(text, isUnix ? 'latin1' : 'utf8'));
    });
    // The library tells of an exit only once the terminal has closed, or 200 ms later with output thrown away.
    this.timer = setInterval(() => (isAlive(this.pid) ? this.send() : this.finish()), POLL_MS);
    this.exit = new Promise((resolve) => {
      this.pty.onExit(({ exitCode, signal }) => {
        this.release();
        resolve(signal ? exitOf(signal) : { code: exitCode });
      });
    });
  }

  get hasEnded(): boolean {
    return this.ended || !isAlive(this.pid);
  }

  /** Hands over, now, all that the program has written so far. */
  drain(): void {
    if (this.ends) readAll(this.ends.ours, this.onOutput);
  }

  write(bytes: Buffer): void {
    if (this.ended) return;
    if (!this.ends) {
      this.pty.write(bytes.toString());
      return;
    }
    this.unsent = Buffer.concat([this.unsent, bytes]);
    this.send();
  }

  resize({ cols, rows }: Size): void {
    if (!this.ended) this.pty.resize(cols, rows);
  }

  /** Undefined where the system does not tell. */
  lineMode(): LineMode | undefined {
    return this.ends && this.device !== undefined ? readLineMode(this.device) : undefined;
  }

  /** A shell on a terminal gives each job a group of its own, so the whole session is ended. */
  kill(): void {
    const { hasEnded } = this;
    const names = endLeftovers({ pid: this.pid, work: this.work });
    if (hasEnded) this.leftovers ??= names;
    signalGroup(this.pid, 'SIGKILL');
    try {
      // Just after its start it has no session yet.
      if (!this.ended && this.ends) process.kill(this.pid, 'SIGKILL');
    } catch {
      // It has ended.
    }
  }

  /** The library's own write blocks this process for as long as the program does not read. */
  private send(): void {
    if (!this.ends || this.unsent.length === 0) return;
    try {
      this.unsent = this.unsent.subarray(writeSync(this.ends.ours, this.unsent));
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN') this.unsent = Buffer.alloc(0);
    }
  }

  private finish(): void {
    this.ended = true;
    this.drain();
    this.kill();
    this.lastLineMode = this.lineMode();
    if (this.ends) this.unread = this.takeBackInput(this.ends.theirs);
    this.release();
  }

  /** The terminal gives up a line only once it is ended, and the echo of that is not the program's. */
  private takeBackInput(theirs: number): string {
    if (this.unsent.length > 0) return this.unsent.toString();
    [this.muted, this.unsent] = [true, Buffer.from('\n')];
    this.send();
    const chunks: Buffer[] = [];
    // An unread Ctrl-D reads as an end of file, but unlike a closed terminal it has that newline after it.
    for (let ends = 0; ends < MOST_READS; ends++) {
      if (readAll(theirs, (chunk) => chunks.push(chunk)) === 'ended') continue;
      if (ends > 0 && chunks.length > 0) return END_OF_INPUT;
      break;
    }
    return Buffer.concat(chunks)
      .toString()
      .replace(/[\r\n]$/, '');
  }

  private release(): void {
    this.ended = true;
    clearInterval(this.timer);
    if (this.ends) closeSync(this.ends.theirs);
    this.ends = undefined;
  }
}

function readAll(descriptor: number, onChunk: (chunk: Buffer) => void): 'ended' | 'drained' {
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  for (let reads = 0; reads < MOST_READS; reads++) {
    let length: number;
    try {
      length = readSync(descriptor, buffer);
    } catch {
      // There is nothing more for now, or ever.
      return 'drained';
    }
    if (length === 0) return 'ended';
    onChunk(Buffer.from(buffer.subarray(0, length)));
  }
  return 'drained';
}
