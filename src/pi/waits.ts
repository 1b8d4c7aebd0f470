import type { Session } from '../api/index';
import type { Log } from './log';
import type { ExtensionError } from './reports';
import type { WaitOptions } from './types';

export interface Wait<T> {
  /** The method that waits. */
  call: string;
  /** Completes "while waiting for". */
  what: string;
  /** Undefined until the wait is over. */
  find(): T | undefined;
  /** An extension's error is left for a later wait of the same call, so that the call leaves Pi idle. */
  outlastsErrors?: boolean;
  hint?(): string;
}

/** The session names the wait's function, without secrets, and then says why it failed. */
const FAILED_WAIT = /^waitForScreen: while waiting for (.*?), ((?:timed out|the program|the session) .*)/s;
const EVENTS_SHOWN = 6;
/** From here on, a status is Pi's answer to a signal. */
const SIGNAL_STATUS = 128;

/** Waits on the session, which fails them if Pi exits or a reply fails, and words those failures for Pi. */
export class Waits {
  /** A wait has failed because Pi had exited. */
  private toldOfExit = false;

  constructor(
    private readonly session: Session,
    private readonly log: Log,
  ) {}

  async until<T>(wait: Wait<T>, options?: WaitOptions): Promise<T> {
    const state: { found?: T } = {};
    const isOver = () => {
      if (!wait.outlastsErrors && this.log.errors.length > 0) return true;
      state.found = wait.find();
      return state.found !== undefined;
    };
    try {
      await this.session.waitForScreen(Object.assign(isOver, { toString: () => wait.what }), options);
    } catch (error) {
      throw this.reworded(error, wait);
    }
    if (state.found === undefined) throw new Error(`${wait.call}: ${this.takeErrors()}`);
    return state.found;
  }

  /** Each error of an extension is thrown once, so that the next case can use the same Pi. */
  throwErrors(call: string): void {
    if (this.log.errors.length > 0) throw new Error(`${call}: ${this.takeErrors()}`);
  }

  /** An error in an extension's timer ends Pi, perhaps while nothing waits. To be called once the session has ended. */
  async throwCrash(call: string): Promise<void> {
    const { code = 0 } = await this.session.exit().catch(() => ({ code: 0 }));
    if (code === 0 || code >= SIGNAL_STATUS) return;
    // The wait fails at once, with Pi's last output.
    if (call !== 'close' || !this.toldOfExit)
      await this.until({ call, what: 'a clean exit', find: () => undefined });
  }

  private takeErrors(): string {
    return this.log.errors.splice(0).map(describeError).join('\n');
  }

  private reworded(error: unknown, wait: Wait<unknown>): unknown {
    const [, what = '', rest] = FAILED_WAIT.exec(error instanceof Error ? error.message : '') ?? [];
    if (rest === undefined) return error;
    this.toldOfExit ||= rest.startsWith('the program exited');
    const { dialogs, events } = this.log;
    const last = events.map(({ type }) => type).filter((type, index, all) => type !== all[index - 1]);
    // Of the output in RPC mode, only what is not an event is worth reading.
    const shown = rest.replace(/\n {2}\{".*/g, '').replace(/ Its last output:$/, '');
    const lines = [
      `${wait.call}: while waiting for ${what}, ${shown.replace('the program', 'Pi')}`,
      this.takeErrors(),
      wait.hint?.(),
      ...[...dialogs.values()].map(
        ({ kind, title }) =>
          `The ${kind} dialog ${JSON.stringify(title)} is open. Answer it through waitForDialog().`,
      ),
      last.length > 0 && `The last events: ${last.slice(-EVENTS_SHOWN).join(', ')}.`,
    ];
    return new Error(lines.filter(Boolean).join('\n'));
  }
}

function describeError({ extensionPath, event, error }: ExtensionError): string {
  if (event === 'command')
    return `the command ${extensionPath?.replace(/^command:/, '/') ?? ''} threw: ${error}`;
  return `${extensionPath === undefined ? 'an extension' : `the extension ${extensionPath}`} threw in its "${event}" handler: ${error}`;
}
