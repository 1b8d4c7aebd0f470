import { setTimeout as delay } from 'node:timers/promises';
import type { ProcessContext } from '../../os/context';
import { signalGroup, type Command } from '../../os/launch';
import { sleepToken, threadsOf } from '../../os/process-table';
import { HAS_PROC_FOLDER } from '../../os/platform';
import { supervise, type Finished, type Live, type Supervision } from '../../os/supervise';

/** For a program that has been asked to end, to save its files. */
const GRACE_MS = 2000;

/** A program that runs beside a flow until it is stopped. */
export class Background {
  /** Set once it has ended. */
  finished: Finished | undefined;
  readonly done: Promise<Finished>;
  private live: Live | undefined;
  private readonly kill = new AbortController();

  constructor(
    command: Command,
    options: Pick<Supervision, 'onOutput' | 'leftovers'>,
    context: ProcessContext,
  ) {
    const drive = (live: Live) => Promise.resolve(void (this.live = live));
    const signal = AbortSignal.any([context.signal, this.kill.signal]);
    this.done = supervise(command, { ...options, drive }, { ...context, signal }).then(
      (finished) => (this.finished = finished),
    );
  }

  /** Whether any of its threads is running. */
  get isBusy(): boolean {
    const { live } = this;
    return (
      HAS_PROC_FOLDER &&
      live !== undefined &&
      !live.ended.aborted &&
      sleepToken(threadsOf(live.pid)) === undefined
    );
  }

  printed(stream: 'stdout' | 'stderr'): string {
    return this.live?.printed(stream).toString() ?? '';
  }

  async stop(): Promise<Finished> {
    if (this.live && !this.live.ended.aborted) {
      signalGroup(this.live.pid, 'SIGTERM');
      await delay(GRACE_MS, undefined, { signal: this.live.ended }).catch(() => undefined);
    }
    if (!this.live?.ended.aborted) this.kill.abort();
    return this.done;
  }
}
