import type { Stream } from '../../model/channels';
import { readIfPresent } from '../../os/disk';
import { threadsOf } from '../../os/process-table';

/** A replay sends a signal once the output before it has appeared, and the program has had this long to settle. */
const SETTLED_MS = 400;
/** So many pieces of output within this time leave a replay no gap to aim for. */
const RAPID = { pieces: 8, withinMs: 200 };

/** Watches for a signal whose moment no output marks, which a replay therefore cannot find. */
export class SignalMoment {
  private lastSwitches: string | undefined;
  private lastLookMs = 0;
  private printedMs: number[] = [];
  private hasStdout = false;
  /** Since its last output or input, it has done something that a replay would not wait for. */
  private worked = false;
  private found: 'rapid' | 'silent' | undefined;
  private after = '';

  /** `quietMs` is the time since the last output, input or traffic. */
  look(pid: number, quietMs: number): void {
    const threads = quietMs < SETTLED_MS ? [] : threadsOf(pid);
    const switches = threads?.map(({ folder }) => readIfPresent(`${folder}/schedstat`)).join();
    const isSettled = quietMs >= SETTLED_MS && quietMs > this.lastLookMs && this.lastLookMs >= SETTLED_MS;
    // Where the system does not tell, it may have.
    this.worked = isSettled && (this.worked || switches === undefined || switches !== this.lastSwitches);
    [this.lastSwitches, this.lastLookMs] = [switches, quietMs];
  }

  printed(stream: Stream, chunk: Buffer, atMs: number): void {
    this.hasStdout ||= stream === 'stdout';
    this.worked = false;
    if (stream === 'stdout' && this.found && this.after.length < 1000) this.after += chunk.toString();
    // Unbuffered, one line may come in several writes.
    if (atMs - (this.printedMs.at(-1) ?? -Infinity) > 2)
      this.printedMs = [...this.printedMs.slice(1 - RAPID.pieces), atMs];
  }

  signalled(atMs: number): void {
    const isRapid =
      this.printedMs.length === RAPID.pieces && atMs - (this.printedMs[0] ?? 0) < RAPID.withinMs;
    this.found ??= isRapid ? 'rapid' : this.worked ? 'silent' : undefined;
  }

  /** A server that polls in silence, and then says a word of farewell, prints the same at any moment. */
  warning(writesFiles: boolean): string | undefined {
    if (this.found === 'rapid')
      return 'the program was printing without a pause when the signal came, so a replay may stop it some lines later, and fail. Have it stop by itself, as after a count.';
    if (!this.found || (this.hasStdout && !writesFiles && !/\d|\n/.test(this.after.trim()))) return undefined;
    return (
      'the program was working without printing when the signal came. A replay goes by output, so it sends the signal earlier, and may fail or check less. ' +
      'Many programs hold their output back on pipes: record it as a terminal session (--terminal), or have it flush each line.'
    );
  }
}
