import type { Recording } from './recording';

/** Each has a worker, and perhaps a browser. */
const MOST_OPEN = 4;

interface Entry {
  started: Promise<Recording>;
  /** Calls take turns, since a client may make several at once. */
  lastCall: Promise<unknown>;
}

/** The recordings that are open, by their numbers. */
export class Recordings {
  private readonly open = new Map<number, Entry>();
  private readonly fates = new Map<number, string>();
  private count = 0;

  /** Returns its number. */
  async add(start: () => Promise<Recording>): Promise<number> {
    if (this.open.size >= MOST_OPEN)
      throw new Error(
        `${MOST_OPEN} recordings are open already: ${this.numbers()}. Save or discard one first.`,
      );
    const [number, started] = [++this.count, start()];
    this.open.set(number, { started, lastCall: Promise.resolve() });
    try {
      await started;
      return number;
    } catch (error) {
      this.open.delete(number);
      throw error;
    }
  }

  /** A cancelled call discards the recording, since its client cannot know what went into it. */
  async use<T>(number: number, signal: AbortSignal, call: (recording: Recording) => Promise<T>): Promise<T> {
    const entry = this.find(number);
    const cancel = () => void this.end(number, 'was discarded, since a call on it was cancelled');
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    const done = entry.lastCall.then(async () => call(await this.find(number).started));
    entry.lastCall = done.catch(() => undefined);
    try {
      return await done;
    } finally {
      signal.removeEventListener('abort', cancel);
    }
  }

  /** It does not wait for its turn, so it also ends a call that hangs. */
  discard(number: number): Promise<void> {
    this.find(number);
    return this.end(number, 'has been discarded');
  }

  /** `fate` completes a sentence about it, for whoever names it later. */
  async end(number: number, fate: string): Promise<void> {
    const entry = this.open.get(number);
    if (!entry) return;
    this.open.delete(number);
    this.fates.set(number, fate);
    // It is gone, whatever was wrong with it.
    await entry.started.then((recording) => recording.close()).catch(() => undefined);
  }

  async discardAll(): Promise<void> {
    await Promise.all(Array.from(this.open.keys(), (number) => this.discard(number)));
  }

  private find(number: number): Entry {
    const entry = this.open.get(number);
    if (entry) return entry;
    const others = this.open.size > 0 ? `Use one that is open (${this.numbers()}), or call` : 'Call';
    throw new Error(
      `Recording ${number} ${this.fates.get(number) ?? 'does not exist'}. ${others} start_recording.`,
    );
  }

  private numbers(): string {
    return [...this.open.keys()].join(', ');
  }
}
