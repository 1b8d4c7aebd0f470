import { availableParallelism } from 'node:os';
import path from 'node:path';
import pLimit from 'p-limit';
import type { LimitFunction } from 'p-limit';
import { unlessThrown } from '../base/unless-thrown';
import { describeSystemError } from '../os/disk';
import type { Job, JobEnd } from '../worker/protocol';
import { WorkerProcess, type JobListener } from './worker-process';

/** `__dirname` is the folder of the bundle that this ends up in. */
export const WORKER_SCRIPT = path.join(__dirname, 'worker.js');

const CANCELLED: JobEnd = { ok: false, why: 'the run was cancelled' };

/** Runs jobs in up to `size` worker processes, started as needed and replaced when they die. */
export class Pool {
  private readonly workers = new Set<WorkerProcess>();
  private readonly idle: WorkerProcess[] = [];
  private readonly limit: LimitFunction;
  private closed = false;

  constructor(
    private readonly script: string,
    size = availableParallelism(),
  ) {
    this.limit = pLimit(size);
  }

  get size(): number {
    return this.limit.concurrency;
  }

  /** Jobs that are under way go on. */
  resize(size = availableParallelism()): void {
    this.limit.concurrency = size;
  }

  /** A job that is cancelled while it waits for a worker ends at once. */
  perform(job: Job, listener: JobListener): Promise<JobEnd> {
    const { signal } = listener;
    if (signal.aborted) return Promise.resolve(CANCELLED);
    return new Promise((resolve) => {
      const leave = () => resolve(CANCELLED);
      signal.addEventListener('abort', leave);
      void this.limit(async () => {
        signal.removeEventListener('abort', leave);
        resolve(this.closed || signal.aborted ? CANCELLED : await this.handOver(job, listener));
      });
    });
  }

  /** Has a worker start while the caller still looks for its work. If it cannot start, its first job reports that. */
  startEarly(): void {
    unlessThrown(() => this.idle.push(this.startWorker(false)));
  }

  /** Lets this process end before `close`, unless a worker gets a job. Each then cleans up after itself. */
  unref(): void {
    for (const worker of this.idle) worker.unref();
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all(Array.from(this.workers, (worker) => worker.stop()));
  }

  private async handOver(job: Job, listener: JobListener): Promise<JobEnd> {
    try {
      const worker = this.takeWorker(job);
      const end = await worker.perform(job, listener);
      this.idle.push(worker);
      return end;
    } catch (error) {
      return {
        ok: false,
        why: `cannot start a worker: ${describeSystemError(error)}. Check the temporary folder (TMPDIR).`,
      };
    }
  }

  private takeWorker(job: Job): WorkerProcess {
    for (let worker = this.idle.pop(); worker; worker = this.idle.pop()) {
      if (worker.suits(job)) return worker;
      const unsuited = worker;
      void unsuited.stop().then(() => this.workers.delete(unsuited));
    }
    return this.startWorker(job.kind === 'record');
  }

  private startWorker(records: boolean): WorkerProcess {
    const worker = new WorkerProcess(this.script, records);
    this.workers.add(worker);
    return worker;
  }
}

export async function withPool<T>(jobs: number | undefined, use: (pool: Pool) => Promise<T>): Promise<T> {
  const pool = new Pool(WORKER_SCRIPT, jobs);
  try {
    return await use(pool);
  } finally {
    await pool.close();
  }
}
