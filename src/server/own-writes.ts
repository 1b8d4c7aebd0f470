/** A person may save during a few runs in a row. Past that, the runs are the likely cause. */
const MAX_IN_A_ROW = 3;
/** File events arrive late, but not by more runs than this. */
const RUNS_REMEMBERED = 8;

interface Span {
  number: number;
  start: number;
  end: number;
}

/** Tells when sources keep changing only because each run writes among them, which would never come to rest. */
export class OwnWrites {
  private runs: Span[] = [];
  private inARow = 0;
  private readonly byHand = new Set<string>();
  private readonly written = new Map<string, { run: number; isOutput: boolean }>();

  async during<T>(work: () => Promise<T>): Promise<T> {
    const run = { number: (this.runs.at(-1)?.number ?? 0) + 1, start: Date.now(), end: Infinity };
    this.runs = [...this.runs.slice(1 - RUNS_REMEMBERED), run];
    try {
      return await work();
    } finally {
      run.end = Date.now();
    }
  }

  /** A file that is open in the editor is a person's, whenever it is saved. */
  noteOpen(file: string): void {
    this.byHand.add(file);
  }

  /** Takes note of a change, and says whether the runs make it: two in a row did, and it never changed between runs. */
  isOutput(file: string, time: number): boolean {
    const [run, last] = [this.runAt(time)?.number, this.written.get(file)];
    if (run === undefined) this.byHand.add(file);
    if (run === undefined || this.byHand.has(file)) return false;
    const isOutput = last !== undefined && (last.isOutput || last.run === run - 1);
    this.written.set(file, { run, isOutput });
    return isOutput;
  }

  /** Takes note of when sources changed together, and says whether that is worth another run. */
  shouldRunAgain(times: readonly number[]): boolean {
    this.inARow = times.every((time) => this.runAt(time)) ? this.inARow + 1 : 0;
    return this.inARow <= MAX_IN_A_ROW;
  }

  private runAt(time: number): Span | undefined {
    return this.runs.findLast(({ start, end }) => start <= time && time <= end);
  }
}
