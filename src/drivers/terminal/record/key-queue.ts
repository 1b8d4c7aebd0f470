import { decodeBytes, unfinishedTailLength } from '../../../base/bytes';
import { splitKeys } from '../../../model/keys';
import { hasArrived, isReading, restNeeded } from '../pace';
import { KEY_DELIVERY_MS, SIGNAL_KEYS } from '../play';
import type { Look } from '../tty';

interface Queued {
  key: string;
  /** Set if it was given by name. What it sends then depends on the terminal's mode when it leaves. */
  name?: string;
  /** When it was typed. */
  atMs: number;
  onTaken?: () => void;
}

/** The longest that a person's key is held back from a program that does not read, and from one that is drawing. */
const HOLD_MS = { deaf: 1000, drawing: 150 };
const DRAWN_MS = 30;
/** Piped input goes to a program that reads but never comes to rest, such as one with a spinner beside its prompt. */
const RESTLESS_MS = 5000;

/** Whether input that has been held so long need not wait any more for the program to finish its screen. */
export function hasDrawn({ quietMs }: Look, heldMs: number): boolean {
  return quietMs >= DRAWN_MS || heldMs >= HOLD_MS.drawing;
}

/**
 * Holds keys until the program asks for them, as a replay will. A person's keys go after a moment in any case.
 * Piped ones go only when asked for, and each newline among them is Enter.
 */
export class KeyQueue {
  private readonly queued: Queued[] = [];
  private bytes = Buffer.alloc(0);
  /** The last key went unasked, and the program has not been seen to read since. */
  private deaf = false;
  private readingMs = 0;
  private readings = 0;
  private lastTakenMs = 0;

  constructor(private readonly typed: boolean) {}

  get isEmpty(): boolean {
    return this.queued.length === 0;
  }

  /** `onTaken` is called when the last of them leaves. */
  add(chunk: Uint8Array, atMs: number, onTaken?: () => void, name?: string): void {
    const bytes = Buffer.concat([this.bytes, chunk]);
    const whole = bytes.length - unfinishedTailLength(bytes);
    this.bytes = bytes.subarray(whole);
    const text = decodeBytes(bytes.subarray(0, whole));
    const keys = splitKeys(this.typed ? text : text.replace(/\r?\n/g, '\r'));
    keys.forEach((key, index) =>
      this.queued.push({ key, name, atMs, onTaken: index === keys.length - 1 ? onTaken : undefined }),
    );
    if (keys.length === 0) onTaken?.();
  }

  /** The key that is due at this look, if any. `ahead`: the program has not asked for it. */
  take(
    look: Look,
    nowMs: number,
    continuesStep: (key: string) => boolean,
  ): { key: string; name?: string; ahead: boolean } | undefined {
    const reads = look.activity.kind === 'input' || isReading(look);
    if (reads) [this.deaf, this.readingMs] = [false, this.readingMs + look.passedMs];
    this.readings = isReading(look) ? this.readings + 1 : 0;
    const [next] = this.queued;
    if (!next) return undefined;
    const asked = isReading(look) && hasArrived(look, KEY_DELIVERY_MS);
    const isDue =
      (asked && (continuesStep(next.key) || this.hasRested(look, nowMs - next.atMs))) ||
      this.isOverdue(next, nowMs, reads);
    if (!isDue) return undefined;
    this.queued.shift();
    [this.deaf, this.readingMs, this.readings] = [!reads, 0, 0];
    this.lastTakenMs = nowMs;
    next.onTaken?.();
    return { key: next.key, name: next.name, ahead: !reads };
  }

  private hasRested(look: Look, heldMs: number): boolean {
    if (this.typed) return hasDrawn(look, heldMs);
    return this.readings >= 2 && (look.quietMs >= restNeeded(look) || this.readingMs >= RESTLESS_MS);
  }

  private isOverdue({ atMs }: Queued, nowMs: number, reads: boolean): boolean {
    if (!this.typed) return false;
    if (this.deaf || (!reads && this.queued.some(({ key }) => SIGNAL_KEYS.includes(key)))) return true;
    // A long paste is still on its way after that time, and the program is busy with it.
    return nowMs - atMs >= HOLD_MS.deaf && nowMs - this.lastTakenMs >= HOLD_MS.deaf;
  }
}
