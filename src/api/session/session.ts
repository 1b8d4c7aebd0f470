import { encodeBytes } from '../../base/bytes';
import { commandLine, counted, excerpt, visible } from '../../base/display';
import type { ProxiedCall, Reply, Request } from '../../engine/replies/reply';
import { recordedOutput } from '../../model/channels';
import { recordedExit } from '../../model/exit';
import { stepAt } from '../../model/fixture';
import { printScreenshot } from '../../player/export/screenshot';
import type { Input } from '../../record/user-link';
import { inputForKey } from './keys';
import { Lifetime } from './lifetime';
import { describeMatcher, findIn, holds } from './matchers';
import {
  readLaunchOptions,
  readSaveCall,
  readScreenOptions,
  readSignal,
  readSize,
  readWaitOptions,
} from './options';
import type { Program, Wait } from './program';
import { textOfView, viewOfOutput } from './screen';
import { startRecording, type Launched } from './start';
import type { LaunchOptions, Matcher, SaveOptions, Session, SessionExit, WaitOptions } from './types';

export async function startSession(given: LaunchOptions): Promise<Session> {
  return new LiveSession(await startRecording('launch', readLaunchOptions(given)));
}

class LiveSession implements Session {
  readonly #launched: Launched;
  readonly #program: Program;
  readonly #given = new Set<Request>();
  readonly #lifetime: Lifetime;
  #lastInput: Promise<unknown> = Promise.resolve();
  #stdinClosed = false;

  constructor(launched: Launched) {
    this.#launched = launched;
    this.#program = launched.program;
    this.#lifetime = new Lifetime(launched);
  }

  get stdout(): string {
    return this.#program.output.textOf('stdout');
  }

  get stderr(): string {
    return this.#program.output.textOf('stderr');
  }

  get requests(): readonly Request[] {
    return [...this.#launched.replies.requests];
  }

  get proxiedCalls(): readonly ProxiedCall[] {
    return [...this.#launched.replies.proxiedCalls];
  }

  async type(text: string): Promise<void> {
    if (typeof text !== 'string') throw new Error('type: give it a string.');
    const bytes = encodeBytes(this.#program.view ? text.replace(/\r?\n/g, '\r') : text);
    await this.#give('type', { kind: 'bytes', bytes });
  }

  async press(...keys: string[]): Promise<void> {
    if (keys.length === 0) throw new Error('press: name a key, such as "Enter".');
    await this.#give('press', ...keys.map((key) => inputForKey(key, this.#program.view !== undefined)));
  }

  async write(data: string | Uint8Array): Promise<void> {
    if (typeof data !== 'string' && !ArrayBuffer.isView(data))
      throw new Error('write: give it a string or a Uint8Array.');
    await this.#give('write', {
      kind: 'bytes',
      bytes: typeof data === 'string' ? encodeBytes(data) : Buffer.from(data),
    });
  }

  async closeStdin(): Promise<void> {
    await this.#give('closeStdin', { kind: 'end' });
  }

  async resize(size: { cols: number; rows: number }): Promise<void> {
    if (!this.#program.view)
      throw new Error('resize: a program on pipes has no size. Launch it with "terminal".');
    await this.#give('resize', { kind: 'resize', size: readSize(size) });
  }

  async signal(name: string): Promise<void> {
    await this.#give('signal', { kind: 'signal', signal: readSignal(name) });
  }

  async waitFor(matcher: Matcher, options?: WaitOptions): Promise<string[]> {
    const { output } = this.#program;
    const hint = () => {
      if (typeof matcher === 'function') return false;
      if (output.hasPrinted(matcher)) return 'It was printed before the end of the last match.';
      return this.#findOnScreen(matcher) !== undefined && 'It is on the screen: use waitForScreen().';
    };
    const what = describeMatcher('waitFor', matcher, this.#program.hide);
    return await this.#until({ call: 'waitFor', what, find: () => output.take(matcher), hint }, options);
  }

  async waitForScreen(matcher: Matcher, options?: WaitOptions): Promise<string[]> {
    const what = describeMatcher('waitForScreen', matcher, this.#program.hide);
    return await this.#until(
      { call: 'waitForScreen', what, find: () => this.#findOnScreen(matcher) },
      options,
    );
  }

  async waitForRequest(matcher?: Matcher<Request>, options?: WaitOptions): Promise<Request> {
    const what =
      matcher === undefined ? 'a request' : describeMatcher('waitForRequest', matcher, this.#program.hide);
    const find = () => {
      const found = this.requests.find(
        (request) => !this.#given.has(request) && (matcher === undefined || holds(request, matcher)),
      );
      if (found) this.#given.add(found);
      return found;
    };
    const hint = () => {
      const { requests } = this;
      const last =
        requests.length > 0 ? ` The last was ${excerpt(JSON.stringify(requests.at(-1)), 300)}.` : '';
      return `It made ${counted(requests.length, 'request')}, and earlier waits took ${this.#given.size}.${last}`;
    };
    return await this.#until({ call: 'waitForRequest', what, find, hint }, options);
  }

  onLine(listener: (line: string) => void): void {
    if (typeof listener !== 'function') throw new Error('onLine: give it a function.');
    this.#program.lines.listen(listener);
  }

  onOsc(listener: (content: string) => void): void {
    if (typeof listener !== 'function') throw new Error('onOsc: give it a function.');
    this.#program.oscs.listen(listener);
  }

  screen(options?: { safe?: boolean }): string {
    if (readScreenOptions(options).safe) return visible(this.#program.safeText());
    const { view, output } = this.#program;
    return view ? textOfView(view) : output.merged();
  }

  screenshot(): string {
    const { view, output } = this.#program;
    return printScreenshot(commandLine(this.#launched.args), view ?? viewOfOutput(output.merged()));
  }

  setReply(peer: string, reply: Reply): void {
    this.#launched.replies.set(peer, reply);
  }

  async exit(options?: WaitOptions): Promise<SessionExit> {
    const step = stepAt(
      await this.#until({ call: 'exit', what: 'the exit', find: () => this.#program.run }, options),
      -1,
    );
    const { code, signal } = recordedExit(step);
    return { ...(signal ? { signal } : { code }), files: Object.fromEntries(recordedOutput(step).files) };
  }

  async save(file: string, given?: SaveOptions): Promise<string> {
    const { allowEmpty = true, onWarning } = readSaveCall(file, given);
    this.#program.throwIfFailed();
    const { run } = this.#program;
    if (run) return await this.#launched.save(run, file, { allowEmpty, onWarning });
    const why = this.#program.describeEnd();
    throw new Error(
      `save: ${why === undefined ? 'the program is still running' : `there is no whole run, since ${why}`}. A fixture needs its exit: have the program end, and await exit() first.`,
    );
  }

  close(): Promise<void> {
    return this.#lifetime.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #describeHeld(): string | false {
    const [held] = this.#launched.replies.unanswered;
    return (
      held !== undefined && `The reply for "${held.peer}" has not answered yet. If it is held, release it.`
    );
  }

  #findOnScreen(matcher: Matcher): string[] | undefined {
    const { view } = this.#program;
    const withPrompt = () => view && typeof matcher !== 'function' && findIn(textOfView(view, true), matcher);
    return (findIn(this.screen(), matcher) ?? (withPrompt() || undefined))?.parts;
  }

  async #until<T>(wait: Omit<Wait<T>, 'timeoutMs'>, options?: WaitOptions): Promise<T> {
    const { timeoutMs = this.#launched.timeoutMs } = readWaitOptions(wait.call, options);
    try {
      return await this.#program.until({
        ...wait,
        timeoutMs,
        hint: () => this.#describeHeld() || (wait.hint?.() ?? false),
      });
    } finally {
      this.#lifetime.extend();
    }
  }

  /** One at a time, so that inputs keep their order even where the caller awaits none. */
  async #give(call: string, ...inputs: Input[]): Promise<void> {
    const program = this.#program;
    const given = this.#lastInput.then(async () => {
      for (const input of inputs) {
        program.throwIfFailed();
        const isForStdin = input.kind === 'bytes' || input.kind === 'end';
        const why = program.describeEnd() ?? (isForStdin && this.#stdinClosed && 'stdin was closed');
        if (why) throw program.error(`${call}: it is too late, since ${why}`);
        this.#stdinClosed ||= input.kind === 'end';
        const isTaken = program.send(input);
        await this.#until({
          call,
          what: 'the program to take it',
          isInput: true,
          find: () => isTaken() || undefined,
        });
      }
    });
    this.#lastInput = given.catch(() => undefined);
    await given;
  }
}
