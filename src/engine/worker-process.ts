import { fork, type ChildProcess } from 'node:child_process';
import { accessSync, constants, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Result } from '../compare/result';
import type { Debuggee, FromDebugger } from '../model/debugging';
import type { FromPeers, ToPeers } from '../model/replies';
import type { Serving } from '../model/serving';
import { signalGroup } from '../os/launch';
import { HAS_PROCESS_GROUPS } from '../os/platform';
import { removeFolder } from '../os/scratch';
import type { Setting } from '../project/project';
import type { Input, Notice } from '../record/user-link';
import type { FromWorker, Job, JobEnd, StepProgress, ToWorker } from '../worker/protocol';

export interface JobListener {
  signal: AbortSignal;
  /** The job does not keep this process alive. */
  inBackground?: boolean;
  onOutput?(text: string): void;
  onResult?(result: Result): void;
  onStep?(step: StepProgress): void;
  onNotice?(notice: Notice): void;
  onServing?(serving: Serving): void;
  onPeers?(message: FromPeers): void;
  onDebuggee?(debuggee: Debuggee): void;
  /** The job has been handed over. Now `send` reaches its program, `tellPeers` its peers, and `tellDebugging` a debugged run. */
  onHandedOver?(
    send: (input: Input) => void,
    tellPeers: (message: ToPeers) => void,
    tellDebugging: (message: FromDebugger) => void,
  ): void;
}

/** How long a cancelled worker has to stop by itself. One that is deep in a diff does not hear the request. */
const CANCEL_GRACE_MS = 1000;

/** It throws if the temporary folder cannot be written. */
export function nameScratchFolder(): string {
  const temp = realpathSync.native(tmpdir());
  accessSync(temp, constants.W_OK);
  // Always of one length, since a program may pad the path that it prints.
  return path.join(temp, `retake-${Math.random().toString(36).slice(2, 12).padEnd(10, '0')}`);
}

/** One worker, and all that has to be cleaned up after it, however it ends. */
export class WorkerProcess {
  alive = true;
  private readonly child: ChildProcess;
  private readonly scratch: string;
  private readonly gone: Promise<void>;
  private readonly groups = new Set<number>();
  private lastSetting: Setting | undefined;
  private held: { listener: JobListener; end(end: JobEnd): void } | undefined;

  private readonly extraCertificates = process.env.NODE_EXTRA_CA_CERTS;

  /** Loading extra certificates can triple the start of Node, and only a worker that `records` needs them. */
  constructor(
    script: string,
    private readonly records: boolean,
  ) {
    // The worker makes it, so that it never exists with nobody to remove it after a kill.
    const scratch = (this.scratch = nameScratchFolder());
    // Detached, so that Ctrl-C reaches the engine alone, which then cancels in good order.
    this.child = fork(
      script,
      [scratch, ...(this.extraCertificates === undefined ? [] : [this.extraCertificates])],
      {
        env: records ? process.env : { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
        // On Windows, a hidden console of its own does that.
        ...(HAS_PROCESS_GROUPS ? { detached: true } : { windowsHide: true }),
        execArgv: [],
        serialization: 'advanced',
        stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      },
    );
    this.child.on('message', (messages: FromWorker[]) =>
      messages.forEach((message) => this.receive(message)),
    );
    this.gone = new Promise<string>((resolve) => {
      this.child.on('error', (error) => resolve(error.message));
      this.child.once('exit', (code, signal) => setImmediate(resolve, signal ?? `exit ${code ?? 0}`));
    }).then((cause) => {
      this.alive = false;
      for (const pid of this.groups) signalGroup(pid, 'SIGKILL');
      removeFolder(scratch);
      this.held?.end({
        ok: false,
        why: `the worker process died (${cause}). Run it again; if it dies again, check free memory.`,
      });
    });
  }

  suits(job: Job): boolean {
    return this.alive && (this.records || job.kind !== 'record' || !this.extraCertificates);
  }

  /** Always settles. */
  async perform(job: Job, listener: JobListener): Promise<JobEnd> {
    this.ref();
    let timer: NodeJS.Timeout | undefined;
    const cancel = () => {
      this.ref();
      this.send({ type: 'cancel' });
      timer = setTimeout(() => {
        this.alive = false;
        this.child.kill('SIGKILL');
      }, CANCEL_GRACE_MS);
    };
    listener.signal.addEventListener('abort', cancel);
    if (listener.inBackground) this.unref();
    const end = await new Promise<JobEnd>((resolve) => {
      this.held = { listener, end: resolve };
      const sameSetting = 'setting' in job && job.setting === this.lastSetting;
      if ('setting' in job) this.lastSetting = job.setting;
      this.send({
        type: 'start',
        job: sameSetting ? Object.assign({}, job, { setting: undefined }) : job,
        sameSetting,
      });
      listener.onHandedOver?.(
        (input) => this.send({ type: 'input', input }),
        (message) => this.send({ type: 'peers', message }),
        (message) => this.send({ type: 'debugger', message }),
      );
    });
    this.held = undefined;
    clearTimeout(timer);
    listener.signal.removeEventListener('abort', cancel);
    return end;
  }

  /** Killing is safe at any moment, and quicker than asking: its groups and its folder are cleaned up from here. */
  stop(): Promise<void> {
    // First, since this process may itself be killed before it hears of the exit.
    if (!this.held) removeFolder(this.scratch);
    this.child.kill('SIGKILL');
    this.ref();
    return this.gone;
  }

  /** Until its next job or its stop, it does not keep this process alive. */
  unref(): void {
    this.child.unref();
    this.child.channel?.unref();
  }

  private ref(): void {
    this.child.ref();
    this.child.channel?.ref();
  }

  private send(message: ToWorker): void {
    // A failure to send means that the worker is dead, which its exit reports.
    if (this.child.connected) this.child.send(message, () => undefined);
  }

  private receive(message: FromWorker): void {
    switch (message.type) {
      case 'group':
        if (message.running) this.groups.add(message.pid);
        else this.groups.delete(message.pid);
        break;
      case 'output':
        this.held?.listener.onOutput?.(message.text);
        break;
      case 'result':
        this.held?.listener.onResult?.(message.result);
        break;
      case 'step':
        this.held?.listener.onStep?.(message.step);
        break;
      case 'notice':
        this.held?.listener.onNotice?.(message.notice);
        break;
      case 'peers':
        this.held?.listener.onPeers?.(message.message);
        break;
      case 'debuggee':
        this.held?.listener.onDebuggee?.(message.debuggee);
        break;
      case 'serving':
        this.held?.listener.onServing?.(message.serving);
        break;
      case 'end':
        this.held?.end(message.end);
    }
  }
}
