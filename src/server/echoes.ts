import { statOf, upFrom } from '../project/disk';

/** A person may save during a few runs in a row. Past that, the runs are the likely cause. */
const MAX_IN_A_ROW = 3;
/** File events arrive late, but not by more runs than this. */
const RUNS_REMEMBERED = 8;

/** Tells when sources keep changing only because each run writes among them, which would never come to rest. */
export class Echoes {
  private runs: { start: number; end: number }[] = [];
  private inARow = 0;

  async during<T>(work: () => Promise<T>): Promise<T> {
    const run = { start: Date.now(), end: Infinity };
    this.runs = [...this.runs.slice(1 - RUNS_REMEMBERED), run];
    try {
      return await work();
    } finally {
      run.end = Date.now();
    }
  }

  /** Takes note of sources that changed together, and says whether they are worth another run. */
  callForRun(files: readonly string[]): boolean {
    const inRun = (time: number) => this.runs.some(({ start, end }) => start <= time && time <= end);
    this.inARow = files.map(changedAt).every(inRun) ? this.inARow + 1 : 0;
    return this.inARow <= MAX_IN_A_ROW;
  }
}

/** The removal of a file shows in the time of its folder. */
function changedAt(file: string): number {
  return Math.floor(upFrom(file).map(statOf).find(Boolean)?.ctimeMs ?? 0);
}
