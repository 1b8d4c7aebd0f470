import { decodeBytes, unfinishedTailLength } from '../base/bytes';
import type { Redactor } from './redactor';
import { findCredentials, startOfOpenCredential } from './well-known';

/** Enough to hold the telling start of any credential. */
const CONTEXT_LENGTH = 32;

/**
 * Passes a stream on as it comes, without its secrets. An end that may be the start of one waits for the next
 * chunk, and so does a well-known credential, which whoever shows it can hide only if it comes in one piece.
 */
export class Echo {
  private bytes: Buffer = Buffer.alloc(0);
  private maybeSecret = '';
  private maybeCredential = '';
  private lastShown = '';

  constructor(
    private readonly redactor: Redactor,
    private readonly show: (text: string) => void,
  ) {}

  /** The end that waits for the next chunk. It may be the start of a secret, so it is not for showing. */
  get held(): string {
    return this.maybeCredential + this.redactor.hide(this.maybeSecret);
  }

  write(chunk: Buffer): void {
    const bytes = Buffer.concat([this.bytes, chunk]);
    const whole = bytes.length - unfinishedTailLength(bytes);
    this.bytes = bytes.subarray(whole);
    const text = this.maybeSecret + decodeBytes(bytes.subarray(0, whole));
    const cut = this.redactor.safeEndOf(text);
    this.maybeSecret = text.slice(cut);
    this.pass(text.slice(0, cut), false);
  }

  end(): void {
    this.pass(this.maybeSecret + decodeBytes(this.bytes), true);
  }

  private pass(more: string, isLast: boolean): void {
    const start = this.lastShown.length;
    const text = this.lastShown + this.maybeCredential + this.redactor.hide(more);
    const end = isLast ? text.length : Math.max(start, startOfOpenCredential(text));
    this.maybeCredential = text.slice(end);
    if (end === start) return;
    // Its first letters were shown, since a prompt may end in them, and without them nobody else can tell the rest.
    const [begun] = findCredentials(text.slice(0, end)).filter(
      ({ offset, value }) => offset < start && offset + value.length > start,
    );
    const shown = begun
      ? `‹${begun.kind}›${text.slice(begun.offset + begun.value.length, end)}`
      : text.slice(start, end);
    this.lastShown = (this.lastShown + shown).slice(-CONTEXT_LENGTH);
    this.show(shown);
  }
}
