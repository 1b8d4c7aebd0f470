import { isDeepStrictEqual } from 'node:util';
import { excerpt, visible } from '../base/display';
import type { Keyboard, Person, WatchdogNotice } from '../engine/record/person';
import type { Stream } from '../model/channels';
import { usableSize, type Size } from '../model/terminal';
import { LineEditor, type Typed } from './line-editor';
import type { TerminalEvent } from './protocol';

/** The person at one of the editor's terminals. */
export class TerminalPerson implements Person {
  readonly attends = true;
  readonly signal: AbortSignal;
  private readonly cancel = new AbortController();
  private readonly editor = new LineEditor(
    (text) => this.write(text),
    (typed) => this.deliver(typed),
  );
  private keyboard: Keyboard | undefined;
  private answer: ((line: string | undefined) => void) | undefined;
  private takeSecret: ((value: string | undefined) => void) | undefined;
  private takeFitted: ((size?: Size) => void) | undefined;
  private atLineStart = true;
  /** Set once their terminal has been resized. */
  private size: Size | undefined;

  /** `closed` aborts when they close the terminal. */
  constructor(
    private readonly emit: (event: TerminalEvent) => void,
    readonly nameOf: (file: string) => string,
    closed: AbortSignal,
  ) {
    this.signal = AbortSignal.any([closed, this.cancel.signal]);
    this.signal.addEventListener('abort', () =>
      [this.answer, this.takeSecret, this.takeFitted].forEach((wait) => wait?.(undefined)),
    );
  }

  press(keys: string): void {
    const { keyboard } = this;
    // Keys that were meant for the password box must not be echoed, or reach the program later.
    if (this.takeSecret && keys !== '\x03') return;
    if (!keyboard?.terminal) this.editor.press(keys);
    else if (keyboard.terminal.cancels(keys)) this.cancel.abort();
    else void keyboard.send({ kind: 'bytes', bytes: Buffer.from(keys) });
  }

  resize({ cols, rows }: Size): void {
    const size = usableSize(cols, rows);
    if (!size) return;
    this.size = size;
    if (this.keyboard?.terminal) void this.keyboard.send({ kind: 'resize', size });
  }

  say(line: string): void {
    this.write(`${this.atLineStart ? '' : '\n'}${visible(line)}\n`);
  }

  show(_stream: Stream, text: string): void {
    this.write(text.toWellFormed(), this.keyboard?.terminal !== undefined);
  }

  alert({ kind, text }: WatchdogNotice, file: string): void {
    const line = `${this.nameOf(file)}: ${excerpt(text, 400)}`;
    this.say(`${kind} ${line}`);
    if (kind === 'PROMPT') this.emit({ kind: 'attention', text: visible(line) });
  }

  async ask(question: string, draft = ''): Promise<string | undefined> {
    if (this.signal.aborted) return undefined;
    this.write(`${this.atLineStart ? '' : '\n'}${visible(question)}`);
    const answered = new Promise<string | undefined>((resolve) => (this.answer = resolve));
    this.editor.press(draft);
    try {
      return await answered;
    } finally {
      this.answer = undefined;
    }
  }

  /** In a password box, since a terminal is where the program reads too. Cancelling it cancels the recording. */
  async askSecret(question: string): Promise<string | undefined> {
    if (this.signal.aborted) return undefined;
    const value = await new Promise<string | undefined>((resolve) => {
      this.takeSecret = resolve;
      this.emit({ kind: 'secret', question: visible(question) });
    });
    this.takeSecret = undefined;
    if (value === undefined) this.cancel.abort();
    return value;
  }

  giveSecret(value: string | undefined): void {
    this.takeSecret?.(value);
  }

  /** Has their terminal take the size of the program's, before the program draws on it. */
  async fit(needed: Size): Promise<void> {
    if (this.signal.aborted) return;
    const size = await new Promise<Size | undefined>((resolve) => {
      this.takeFitted = resolve;
      this.emit({ kind: 'needs', size: { cols: needed.cols, rows: needed.rows } });
    });
    if (size && (needed.cols > size.cols || needed.rows > size.rows))
      this.say(`It runs at ${needed.cols}×${needed.rows}, and may look wrong in this smaller terminal.`);
  }

  noteFitted(size: Size): void {
    this.takeFitted?.(size);
  }

  hideTyping(hidden: boolean): void {
    this.editor.hidden = hidden;
  }

  connect(keyboard: Keyboard): () => void {
    this.keyboard = keyboard;
    if (this.size && !isDeepStrictEqual(this.size, keyboard.terminal?.size)) this.resize(this.size);
    return () => (this.keyboard = undefined);
  }

  private deliver(typed: Typed): void {
    if (typed.kind === 'interrupt') {
      if (!this.keyboard?.signal('interrupt')) this.cancel.abort();
    } else if (this.answer) {
      this.answer('text' in typed ? typed.text : undefined);
    } else if ('text' in typed) {
      void this.keyboard?.send({
        kind: 'bytes',
        bytes: Buffer.from(typed.kind === 'line' ? `${typed.text}\n` : typed.text),
      });
    } else {
      void this.keyboard?.send({ kind: 'end' });
    }
  }

  /** A program with a terminal of its own has already put a return where it wants one. */
  private write(text: string, raw = false): void {
    if (text === '') return;
    this.atLineStart = text.endsWith('\n');
    this.emit({ kind: 'text', text: raw ? text : text.replace(/\r?\n/g, '\r\n') });
  }
}
