import { EventEmitter, once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { lastLines, messageOf, visible } from '../../base/display';
import type { Keyboard, Person } from '../../engine/record/person';
import { recordedExit } from '../../model/exit';
import { stepAt, type Fixture } from '../../model/fixture';
import type { View } from '../../model/terminal';
import type { Input, Notice } from '../../record/user-link';
import { causeWithoutSecrets } from '../../secrets/cause';
import { hideWrapped } from '../../secrets/wrapped';
import { Lines } from './lines';
import { Output } from './output';
import { textOfView } from './screen';

export interface Wait<T> {
  /** The method that waits. */
  call: string;
  /** Completes "while waiting for". */
  what: string;
  timeoutMs: number;
  /** Undefined until the wait is over. */
  find(): T | undefined;
  hint?(): string | false;
  /** It is over even if the session has failed since. Input may be what led to that, and the next call tells of it. */
  isInput?: boolean;
}

const OUTPUT_LINES_SHOWN = 30;

/** What is known of a session's program, and waiting for that to change. */
export class Program {
  readonly output = new Output();
  readonly lines = new Lines();
  readonly oscs = new Lines();
  /** A flow's answers that have not been read yet. */
  readonly acted: Extract<Notice, { kind: 'acted' }>[] = [];
  /** What the recording has to say about its fixture. */
  readonly remarks: string[] = [];
  /** Only on a terminal. */
  view: View | undefined;
  /** Takes the run's secrets out of a message, which may quote the test's own text. */
  hide = (text: string) => text;
  /** Once it has ended: its run, or why there is none. */
  end: Fixture | string | undefined;
  /** Of a reply or a listener. After it, every call fails. */
  private failure: { error: unknown; thrown: boolean } | undefined;
  private readonly cancel = new AbortController();
  private readonly changes = new EventEmitter().setMaxListeners(0);
  private due: NodeJS.Immediate | undefined;
  private keyboard: Keyboard | undefined;
  private readonly inputs = { sent: 0, taken: 0 };
  private doing = '';
  readonly started = once(this.changes, 'start');

  /** The test's code, as the recorder sees it. */
  readonly person: Person = {
    attends: true,
    signal: this.cancel.signal,
    say: (line) => this.remarks.push(line.replace(/^Warning: /, '')),
    observe: (notice) => this.observe(notice),
    connect: (keyboard) => {
      this.keyboard = keyboard;
      return () => (this.keyboard = undefined);
    },
    ask: () => Promise.resolve(undefined),
    nameOf: (file) => file,
    show: () => undefined,
    alert: () => undefined,
    hideTyping: () => undefined,
  };

  /** What the program of a flow prints is not told. */
  constructor(private readonly isFlow: boolean) {}

  /** Once it has ended, if it was whole. */
  get run(): Fixture | undefined {
    return typeof this.end === 'object' ? this.end : undefined;
  }

  get closed(): boolean {
    return this.cancel.signal.aborted;
  }

  get failed(): boolean {
    return this.failure !== undefined;
  }

  /** Returns a test of whether the program has been handed it. */
  send(input: Input): () => boolean {
    const number = ++this.inputs.sent;
    if (input.kind === 'signal') this.keyboard?.signal(input.signal);
    else void this.keyboard?.send(input);
    return () => this.inputs.taken >= number;
  }

  ended(end: Fixture | string): void {
    this.end = end;
    this.guard(() => this.lines.end());
    this.changed();
  }

  close(): void {
    this.cancel.abort();
    this.changed();
  }

  fail(error: unknown): void {
    this.failure ??= { error, thrown: false };
    this.changed();
  }

  /** The failure, unless a call has thrown it already. */
  takeFailure(): { error: unknown } | undefined {
    if (!this.failure || this.failure.thrown) return undefined;
    this.failure.thrown = true;
    return this.failure;
  }

  throwIfFailed(): void {
    this.takeFailure();
    if (this.failure) throw this.failure.error;
  }

  /** Waits look again once for all that has come in one turn, so a flood of output costs few searches. */
  changed(): void {
    this.due ??= setImmediate(() => {
      this.due = undefined;
      this.changes.emit('change');
    });
  }

  async until<T>(wait: Wait<T>): Promise<T> {
    const state = { late: false };
    const timer = setTimeout(() => {
      state.late = true;
      this.changed();
    }, wait.timeoutMs);
    try {
      for (;;) {
        const found = wait.find();
        if (found === undefined || !wait.isInput) this.throwIfFailed();
        if (found !== undefined) return found;
        const why = this.describeEnd() ?? (state.late ? `timed out after ${wait.timeoutMs} ms` : undefined);
        if (why !== undefined) throw this.error(`${wait.call}: while waiting for ${wait.what}, ${why}`, wait);
        await once(this.changes, 'change');
      }
    } finally {
      clearTimeout(timer);
    }
  }

  /** Undefined while it runs. */
  describeEnd(): string | undefined {
    if (this.closed && typeof this.end !== 'object') return 'the session was closed';
    if (typeof this.end !== 'object') return this.end?.replace(/\.$/, '');
    if (this.isFlow) return 'the flow has ended';
    const { code, signal } = recordedExit(stepAt(this.end, -1));
    return signal ? `the program was ended by ${signal}` : `the program exited with code ${code ?? 0}`;
  }

  /** With what the program is doing, and what it shows. */
  error(message: string, wait?: Pick<Wait<unknown>, 'hint'>): Error {
    const doing = this.describeEnd() === undefined && this.doing && `${this.doing}.`;
    const sentences = [`${this.hide(message)}.`, doing, wait?.hint?.(), !this.isFlow && this.show()];
    return new Error(visible(sentences.filter(Boolean).join(' ')));
  }

  /** The screen or the output, with no credential and nothing that may be the start of a secret. */
  safeText(): string {
    return this.view
      ? hideWrapped(textOfView(this.view))
      : stripVTControlCharacters(this.output.merged(true));
  }

  private show(): string {
    const { view } = this;
    const lines = lastLines(this.safeText(), view?.size.rows ?? OUTPUT_LINES_SHOWN);
    if (lines !== '') return `${view ? 'The screen' : 'Its last output'}:${lines}`;
    return view ? 'The screen is blank.' : 'It has printed nothing.';
  }

  private observe(notice: Notice): void {
    if (notice.kind === 'started') this.changes.emit('start');
    else if (notice.kind === 'taken') this.inputs.taken++;
    else if (notice.kind === 'doing') this.doing = notice.text;
    else if (notice.kind === 'acted') this.acted.push(notice);
    else if (notice.kind === 'view') this.view = notice.view;
    else if (notice.kind === 'osc') this.guard(() => this.oscs.add(`${notice.content}\n`), 'onOsc');
    else if (notice.kind === 'held') this.output.hold(notice.stream, notice.text);
    else if (notice.kind === 'printed') {
      this.output.add(notice.stream, notice.text);
      if (notice.stream === 'stdout') this.guard(() => this.lines.add(notice.text));
    }
    this.changed();
  }

  private guard(callListeners: () => void, call = 'onLine'): void {
    try {
      callListeners();
    } catch (error) {
      this.fail(
        new Error(
          `${call}: a listener threw: ${visible(this.hide(messageOf(error)))}`,
          causeWithoutSecrets(error, this.hide),
        ),
      );
    }
  }
}
