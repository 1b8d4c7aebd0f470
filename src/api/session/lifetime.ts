import { commandLine, messageOf } from '../../base/display';
import { watchOpenSession } from './left-open';
import type { Launched } from './start';

/** Ends a session or a flow: when it is closed, or when this process is about to end without having closed it. */
export class Lifetime {
  /** Keeps this process alive for a while after each call, for a test that awaits a promise of its own. */
  private readonly grace: NodeJS.Timeout;
  private readonly unwatch: () => void;

  constructor(private readonly launched: Launched) {
    this.grace = setTimeout(() => undefined, launched.timeoutMs);
    this.unwatch = watchOpenSession((isIdle) => this.abandon(isIdle));
    void launched.gone.then(() => {
      clearTimeout(this.grace);
      if (!launched.program.failed) this.unwatch();
    });
  }

  /** To be called after each call. */
  extend(): void {
    if (this.launched.program.end === undefined) this.grace.refresh();
  }

  async close(): Promise<void> {
    const { program, gone } = this.launched;
    this.unwatch();
    // What the program's death does to its calls is no failure of the test.
    const failure = program.takeFailure();
    program.close();
    await gone;
    if (failure) throw failure.error;
  }

  private abandon(isIdle: boolean): string | undefined {
    const { program, args } = this.launched;
    const failure = program.takeFailure();
    const unclosed =
      isIdle &&
      program.end === undefined &&
      program.error(
        `the session of "${commandLine(args)}" was still open when this process had nothing left to do. End each session with close(), or "await using"`,
      ).message;
    void this.close();
    return failure ? messageOf(failure.error) : unclosed || undefined;
  }
}
