import { encodeBytes } from '../../base/bytes';
import { contentOf, type Message } from '../../model/message';
import type { Call } from '../calls';
import type { Comparison } from '../faults';
import type { Line, PeerContext } from '../line';
import { nearest } from '../nearest';
import { exec, type ExecMessage } from './protocol';
import type { Relay, RelayListener } from './relay';

/** How much of stdin is still to be read for one message: so many lines and then so many bytes, or all of it. */
interface Reading {
  lines: number;
  bytes: number;
  /** It stands for the end of stdin, and anything else is too much. */
  isClose?: boolean;
  chunks: Buffer[];
}

const NEWLINE = 0x0a;
const POLL_MS = 50;
/** Added to the recorded time, which may be from a faster machine or made up. */
const SLACK_MS = 2000;
/** A call that was not recorded is refused. Its stdin is read only for the report, and for a call that amend may add. */
const UNRECORDED_MS = 250;
const OF_STDIN = ['text', 'json', 'open'];

/** One call in a replay. It reads as much of stdin as the real program did, and leaves the rest to others. */
export class ReplayedCall implements RelayListener {
  private line: Line | undefined;
  private reading: Reading | undefined;
  /** They wait for input that the caller wrote before it sent them. */
  private readonly signals: string[] = [];
  private timer: NodeJS.Timeout | undefined;
  private waitedMs = 0;
  private isOver = false;

  constructor(
    private readonly relay: Relay,
    private readonly opening: ExecMessage,
    private readonly context: PeerContext,
  ) {
    const likely = likelyCall(opening, context);
    const [first, second] = likely?.scriptedMessages ?? [];
    const limitMs = first ? (second ?? first).event.timeMs - first.event.timeMs + SLACK_MS : UNRECORDED_MS;
    this.timer = setInterval(() => {
      if (!context.isBusy() && (this.waitedMs += POLL_MS) >= limitMs) this.finishReading(false);
    }, POLL_MS);
    this.read(first?.message.open ? this.extentOf(first.message) : { lines: Infinity, bytes: 0 });
  }

  onInput(bytes: Buffer): void {
    const { reading } = this;
    if (!reading) return;
    let end = 0;
    while (reading.lines > 0 && end < bytes.length) {
      const at = reading.lines === Infinity ? -1 : bytes.indexOf(NEWLINE, end);
      end = at === -1 ? bytes.length : at + 1;
      if (at !== -1) reading.lines--;
    }
    const rest = Math.min(reading.bytes, bytes.length - end);
    reading.bytes -= rest;
    reading.chunks.push(bytes.subarray(0, end + rest));
    this.relay.take(end + rest);
    this.waitedMs = 0;
    if (bytes.length === 0 || reading.isClose || reading.lines + reading.bytes === 0)
      this.finishReading(bytes.length === 0);
    else this.relay.peek();
  }

  onSignal(signal: string): void {
    this.signals.push(signal);
    this.sendSignals();
  }

  onGone(): void {
    this.signals.length = 0;
    // A call that was killed before it had its input is a call all the same.
    if (!this.line) this.finishReading(false);
    this.isOver = true;
    this.line?.hangUp();
  }

  private extentOf(recorded: Message): Omit<Reading, 'chunks'> {
    const lines = contentOf(recorded).split('\n');
    return {
      lines: lines.length - 1,
      bytes: encodeBytes(this.context.placeholders.expand(lines.at(-1) ?? '')).length,
    };
  }

  private read(extent: Omit<Reading, 'chunks'>): void {
    this.reading = { ...extent, chunks: [] };
    if (extent.lines + extent.bytes > 0 && this.relay.invocation.terminal === undefined) this.relay.peek();
    // The line may not be there yet.
    else queueMicrotask(() => this.finishReading(false));
  }

  private finishReading(hasEnded: boolean): void {
    const { reading, line } = this;
    if (!reading) return;
    this.reading = undefined;
    clearInterval(this.timer);
    const bytes = Buffer.concat(reading.chunks);
    if (!line) this.dial(bytes, hasEnded);
    else if (reading.isClose && bytes.length === 0) line.send({ kind: 'exec', event: 'close' });
    else line.send({ kind: 'exec', event: 'stdin', bytes });
    this.sendSignals();
  }

  private dial(bytes: Buffer, hasEnded: boolean): void {
    this.line = this.context.dial(
      { ...this.opening, open: hasEnded ? undefined : true, bytes },
      {
        deliver: (message) => this.deliver(message),
        refuse: (reason) => {
          this.isOver = true;
          this.relay.refuse(reason);
        },
      },
    );
  }

  /** One of the program's own messages says what the fixture waits for next. */
  private deliver(message: Message): void {
    if (message.event === 'stdin') this.read(this.extentOf(message));
    else if (message.event === 'close') this.read({ lines: 1, bytes: 0, isClose: true });
    else if (message.event !== 'signal') this.relay.play(message);
    if (message.event === 'exit') this.isOver = true;
  }

  private sendSignals(): void {
    while (this.line && !this.reading && !this.isOver && this.signals.length > 0)
      this.line.send({ kind: 'exec', event: 'signal', signal: this.signals.shift() });
  }
}

/** The recorded call that this one will turn out to be, as far as that shows before stdin is read. */
function likelyCall(opening: ExecMessage, context: PeerContext): Call | undefined {
  const namesakes: Comparison[] = [];
  for (const { scripted, differences: all } of context.compareUnmade(opening)) {
    const differences = all.filter(({ path }) => !OF_STDIN.includes(String(path[0])));
    if (differences.length === 0) return scripted.call;
    if (scripted.call.name === exec.callName(opening)) namesakes.push({ scripted, differences });
  }
  return nearest(namesakes)?.scripted.call;
}
