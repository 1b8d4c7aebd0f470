import picocolors from 'picocolors';
import { visible } from '../base/display';
import { plain, type Colours } from '../engine/report/diff-text';
import { EXIT } from './exit-status';

/** picocolors would also turn colour on wherever CI is set, and so colour a redirected report. */
export function coloursFor(stream: NodeJS.WriteStream): Colours {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const wanted = FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY && TERM !== 'dumb';
  return wanted && !NO_COLOR ? picocolors.createColors(true) : plain;
}

export function printError(message: string): void {
  process.stderr.write(`retake: ${visible(message)}\n`);
}

const REDRAW_MS = 80;

const LOG_MS = 30_000;

/** One line on stderr that is rewritten in place. Where that is no terminal, as in CI, a long run prints it now and then. */
export class ProgressLine {
  private readonly enabled = process.stderr.isTTY && process.env.TERM !== 'dumb';
  private text = '';
  private timer: NodeJS.Timeout | undefined;

  show(text: string): void {
    this.text = text;
    if (this.timer) return;
    if (this.enabled) this.draw();
    this.timer = this.enabled
      ? setInterval(() => this.draw(), REDRAW_MS)
      : setInterval(() => printLines([this.text], process.stderr), LOG_MS);
  }

  clear(): void {
    if (this.timer && this.enabled) process.stderr.write('\r\x1b[K');
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private draw(): void {
    process.stderr.write(`\r${this.text.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
  }
}

/** Says why the call cannot succeed, and returns the status for that. */
export function refuse(why: string): number {
  printError(why);
  return EXIT.errored;
}

export function printLines(lines: readonly string[], stream: NodeJS.WriteStream = process.stdout): void {
  stream.write(lines.map((line) => `${line}\n`).join(''));
}

export function printDocument(document: object): void {
  printLines([JSON.stringify(document, undefined, 2)]);
}
