import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import path from 'node:path';

type Step = () => Promise<void> | void;

// Editors put sockets in these folders, and macOS's own temporary folder leaves too little room for their names.
const temporaryRoot = process.platform === 'darwin' ? '/tmp' : tmpdir();

const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Owns processes and folders, and ends them in reverse order: on close, on a signal, or at exit. */
export class Scope {
  private static readonly open = new Set<Scope>();
  private readonly steps: Step[] = [];
  private closing: Promise<void> | undefined;

  constructor() {
    if (Scope.open.size === 0) Scope.listen('on');
    Scope.open.add(this);
  }

  get isClosing(): boolean {
    return this.closing !== undefined;
  }

  defer(step: Step): void {
    this.steps.unshift(step);
  }

  temporaryFolder(prefix: string, parent = temporaryRoot): string {
    mkdirSync(parent, { recursive: true });
    const folder = realpathSync(mkdtempSync(path.join(parent, prefix)));
    this.defer(() => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
    return folder;
  }

  close(): Promise<void> {
    return (this.closing ??= this.unwind());
  }

  private async unwind(): Promise<void> {
    const errors: unknown[] = [];
    for (let step = this.steps.shift(); step; step = this.steps.shift()) {
      try {
        await step();
      } catch (error) {
        errors.push(error);
      }
    }
    Scope.open.delete(this);
    if (Scope.open.size === 0) Scope.listen('off');
    if (errors.length > 0) throw new AggregateError(errors, `Could not clean up: ${errors.join('; ')}`);
  }

  private static listen(action: 'on' | 'off'): void {
    for (const signal of signals) process[action](signal, Scope.onSignal);
    process[action]('exit', Scope.onExit);
  }

  private static readonly onSignal = (signal: NodeJS.Signals): void => {
    // Ctrl-C under npm arrives more than once, and a repeat must not cut the clean-up short.
    process.on(signal, () => undefined);
    const closed = [...Scope.open].map((scope) => scope.close());
    void Promise.allSettled(closed).then(() => process.exit(128 + constants.signals[signal]));
  };

  // Nothing can be awaited at exit, so a step must do what matters before its first await.
  private static readonly onExit = (): void => {
    for (const scope of Scope.open) for (const step of scope.steps.splice(0)) void step();
  };
}
