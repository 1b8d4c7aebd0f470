import { availableParallelism } from 'node:os';
import { describeSystemError } from '../os/disk';
import type { Job, JobEnd } from '../worker/protocol';
import { WorkerProcess } from './worker-process';
import type { JobListener } from './worker-process';

/** Runs jobs in up to `size` worker processes, started as needed and replaced when they die. */
export class Pool {
  private readonly workers = new Set<WorkerProcess>();
  private readonly idle: WorkerProcess[] = [];
  private readonly waiting = new Set<() => void>();
  private busy = 0;
  private closed = false;

  constructor(
    private readonly script: string,
    readonly size = availableParallelism(),
  ) {}

  async perform(job: Job, listener: JobListener): Promise<JobEnd> {
    const cancelled: JobEnd = { ok: false, why: 'the run was cancelled' };
    if (!(await this.takeTurn(listener.signal))) return cancelled;
    try {
      if (this.closed || listener.signal.aborted) return cancelled;
      const worker = this.takeWorker(job);
      const end = await worker.perform(job, listener);
      this.idle.push(worker);
      return end;
    } catch (error) {
      return {
        ok: false,
        why: `cannot start a worker: ${describeSystemError(error)}. Check the temporary folder (TMPDIR).`,
      };
    } finally {
      this.passTurn();
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all(Array.from(this.workers, (worker) => worker.stop()));
  }

  /** False if `signal` aborts first. */
  private takeTurn(signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return Promise.resolve(false);
    if (this.busy < this.size) {
      this.busy++;
      return Promise.resolve(true);
    }
    return new Promise((resolve) => {
      const leaveQueue = () => {
        this.waiting.delete(leaveQueue);
        signal.removeEventListener('abort', leaveQueue);
        resolve(!signal.aborted);
      };
      this.waiting.add(leaveQueue);
      signal.addEventListener('abort', leaveQueue);
    });
  }

  private passTurn(): void {
    const [next] = this.waiting;
    if (next) next();
    else this.busy--;
  }

  private takeWorker(job: Job): WorkerProcess {
    for (let worker = this.idle.pop(); worker; worker = this.idle.pop()) {
      if (worker.suits(job)) return worker;
      const unsuited = worker;
      void unsuited.stop().then(() => this.workers.delete(unsuited));
    }
    const worker = new WorkerProcess(this.script, job.kind === 'record');
    this.workers.add(worker);
    return worker;
  }
}
