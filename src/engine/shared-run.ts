import type { Result } from '../compare/result';
import type { Setting } from '../project/project';
import type { Projects } from '../project/projects';
import { builder, type Build } from './builds';
import { Pool, WORKER_SCRIPT } from './pool';
import { collectResults } from './run';

/**
 * A run whose fixtures are asked for one by one, and perhaps not all. They share their builds and a pool, which
 * start with the first. The workers end after the last, and until then do not keep the process alive.
 */
export class SharedRun {
  private readonly signal = new AbortController().signal;
  private readonly unasked: Set<string>;
  private running = 0;
  private shared: { pool: Pool; build: (setting: Setting) => Promise<Build> } | undefined;

  constructor(
    fixtures: readonly string[],
    private readonly projects: Projects,
  ) {
    this.unasked = new Set(fixtures);
  }

  async replay(fixture: string): Promise<Result> {
    const { pool, build } = (this.shared ??= this.start());
    this.unasked.delete(fixture);
    this.running++;
    try {
      const listener = { signal: this.signal, lean: true, build };
      const [result] = await collectResults([fixture], this.projects, pool, listener);
      if (!result) throw new Error(`the run gave no result for ${fixture}`);
      return result;
    } finally {
      pool.unref();
      if (--this.running === 0 && this.unasked.size === 0) {
        // A runner that tries a case again gets a new pool.
        this.shared = undefined;
        await pool.close();
      }
    }
  }

  private start(): NonNullable<SharedRun['shared']> {
    const pool = new Pool(WORKER_SCRIPT);
    return { pool, build: builder(pool, { signal: this.signal }) };
  }
}
