import { encodeBytes } from '../../base/bytes';
import type { Exit } from '../../model/exit';
import { signalName } from '../../model/signals';
import type { Size } from '../../model/terminal';
import { readActivity, type Activity } from '../../os/activity';
import { signalGroup } from '../../os/launch';
import { LONGEST_LINE_BYTES } from '../../os/line-mode';
import type { Pty } from '../../os/pty';
import type { Emulator } from './emulator';

/** How a program stands at one moment, with all that it had printed by then drawn. */
export interface Look {
  /** On the clock of `elapsedMs`. */
  atMs: number;
  activity: Activity;
  /** It printed nothing while its activity was read, so the screen is not one that it is half-way through. */
  still: boolean;
  /** It has printed something since its last input. */
  reacted: boolean;
  /** Since its last output or input. */
  quietMs: number;
  /** Since the look before. */
  passedMs: number;
}

const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [1, 25];
/** A longer gap between looks means that this process was held up, and the program may have been too. */
const LONGEST_COUNTED_MS = 100;

/** Enter, Ctrl-C, Ctrl-D and Ctrl-U. */
export const EMPTIES_LINE = [0x0a, 0x0d, 0x03, 0x04, 0x15];
const BACKSPACE = 0x7f;

/** A running program together with the terminal that it draws on. */
export class Tty {
  exit: Exit | undefined;
  printedBytes = 0;
  /** On the clock of `elapsedMs`. */
  lastOutputMs = 0;
  lastInputMs = 0;
  /** A line was typed that was too long for the terminal to collect. */
  cutLine = false;
  private lineBytes = 0;
  private readonly started = performance.now();
  private readonly answers = new Set<string>();
  private bytesAtInput = 0;
  private lastLookMs = 0;
  private endPause: (() => void) | undefined;

  constructor(
    readonly pty: Pty,
    readonly emulator: Emulator,
    /** Aborts when there is no point in going on. */
    readonly stopped: AbortSignal,
  ) {}

  get elapsedMs(): number {
    return performance.now() - this.started;
  }

  /** Whether the program ended with input unread. What the terminal itself answered is none. */
  get leftInput(): boolean {
    return [...this.answers].reduce((rest, answer) => rest.replaceAll(answer, ''), this.pty.unread) !== '';
  }

  printed(chunk: Buffer): void {
    this.printedBytes += chunk.length;
    this.lastOutputMs = this.elapsedMs;
    this.emulator.write(chunk);
  }

  answer(text: string): void {
    this.answers.add(text);
    this.pty.write(Buffer.from(text));
  }

  /** Undefined once the program has ended, or the run is stopped. It pauses first, the longer the less happens. */
  async look(longestPauseMs = LONGEST_PAUSE_MS): Promise<Look | undefined> {
    const pauseMs = (this.elapsedMs - this.lastInputMs) / 8;
    await new Promise<void>((resolve) => {
      this.endPause = resolve;
      setTimeout(resolve, Math.min(Math.max(pauseMs, SHORTEST_PAUSE_MS), longestPauseMs));
    });
    await this.draw();
    const before = this.printedBytes;
    const activity = readActivity(this.pty.pid, this.pty.device);
    await this.draw();
    if (this.pty.hasEnded) await this.end();
    if (this.exit || this.stopped.aborted) return undefined;
    const now = this.elapsedMs;
    const passedMs = Math.min(now - this.lastLookMs, LONGEST_COUNTED_MS);
    this.lastLookMs = now;
    return {
      atMs: now,
      activity,
      still: this.printedBytes === before,
      reacted: this.printedBytes > this.bytesAtInput,
      quietMs: now - Math.max(this.lastOutputMs, this.lastInputMs),
      passedMs,
    };
  }

  /** Cuts the pause before a look short. */
  hurry(): void {
    this.endPause?.();
  }

  type(key: string): void {
    this.noteInput();
    const bytes = encodeBytes(key);
    this.measureLine(bytes);
    this.pty.write(bytes);
  }

  resize(size: Size): void {
    this.noteInput();
    this.emulator.resize(size);
    this.pty.resize(size);
  }

  signal(signal: string): void {
    this.noteInput();
    signalGroup(this.pty.pid, signalName(signal) ?? 'SIGINT');
  }

  /** Waits for the exit and the last output. */
  async end(): Promise<void> {
    this.exit = await this.pty.exit;
    await this.emulator.caughtUp();
  }

  private draw(): Promise<void> {
    this.pty.drain();
    return this.emulator.caughtUp();
  }

  private measureLine(bytes: Buffer): void {
    let isTooLong = false;
    for (const byte of bytes) {
      if (EMPTIES_LINE.includes(byte)) this.lineBytes = 0;
      else if (byte === BACKSPACE) this.lineBytes = Math.max(0, this.lineBytes - 1);
      else if (++this.lineBytes > LONGEST_LINE_BYTES) [isTooLong, this.lineBytes] = [true, 0];
    }
    // A program that takes each key as it comes gets them all.
    this.cutLine ||= isTooLong && this.pty.device !== undefined && this.pty.lineMode()?.canonical !== false;
  }

  private noteInput(): void {
    this.bytesAtInput = this.printedBytes;
    this.lastInputMs = this.elapsedMs;
  }
}
