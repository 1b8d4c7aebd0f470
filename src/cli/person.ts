import { spawnSync } from 'node:child_process';
import { openSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Writable, type Readable } from 'node:stream';
import { isatty, ReadStream } from 'node:tty';
import { stripVTControlCharacters } from 'node:util';
import { encodeBytes } from '../base/bytes';
import { excerpt, visible } from '../base/display';
import type { Keyboard, Person, WatchdogNotice } from '../engine/record/person';
import type { Stream } from '../model/channels';
import { LONGEST_LINE_BYTES } from '../os/line-mode';
import { HAS_POSIX_TERMINAL, QUIT_SIGNALS, withStoredLineEnds } from '../os/platform';
import { hideCredentials } from '../secrets/well-known';
import { EXIT } from './exit-status';
import { coloursFor } from './output';
import { enterRawMode } from './raw-terminal';
import { shownPath } from './targets';

const RECORDED_SIGNALS = { SIGINT: 'interrupt', SIGTERM: 'terminated' } as const;
const NO_STTY =
  'The program asks for a password, and "stty", which hides what you type, is missing or fails. Put one on the PATH: it is part of coreutils and of busybox.';
const CUT_LINE = `Your terminal cut that line at ${LONGEST_LINE_BYTES} bytes, so it was not sent. Type it in shorter parts with Ctrl-D after each, or pipe it in.`;
const colours = coloursFor(process.stderr);

/** The person at this process's terminal, or the script that stands in for one. */
export class ConsolePerson implements Person {
  readonly attends = isatty(0);
  private readonly cancel = new AbortController();
  readonly signal = this.cancel.signal;
  private keyboard: Keyboard | undefined;
  private atLineStart = true;
  private typingHidden = false;
  private raw = false;

  /** With `passesEnd`, the end of this process's stdin is the end of the program's. */
  constructor(private readonly passesEnd: boolean) {
    for (const [name, recorded] of Object.entries(RECORDED_SIGNALS)) {
      process.on(name, () => {
        // A terminal has echoed "^C".
        this.atLineStart &&= !this.attends;
        if (!this.keyboard?.signal(recorded)) this.cancel.abort();
      });
    }
    // For a program that ignores Ctrl-C.
    for (const name of QUIT_SIGNALS) process.on(name, () => this.cancel.abort());
    // Node aborts, with a core dump, if it exits normally and cannot restore a terminal that is gone.
    process.once('SIGHUP', () =>
      process.once('exit', () => process.removeAllListeners('SIGHUP').kill(process.pid, 'SIGHUP')),
    );
  }

  nameOf = shownPath;

  say(line: string): void {
    this.writeLine(visible(line));
  }

  /** Says why the call cannot succeed, and returns the status for that. */
  refuse(why: string): number {
    this.say(`retake: ${why}`);
    return EXIT.errored;
  }

  show(stream: Stream, text: string): void {
    // A person may need the token that their program has just made. A log does not.
    process[stream].write(encodeBytes(process[stream].isTTY ? text : hideCredentials(text)));
    const shown = stripVTControlCharacters(text);
    if (shown !== '' && (stream === 'stderr' || process.stdout.isTTY))
      this.atLineStart = shown.endsWith('\n');
  }

  alert({ kind, text }: WatchdogNotice, file: string): void {
    const bell = kind === 'PROMPT' && process.stderr.isTTY ? '\x07' : '';
    this.writeLine(`${colours.yellow(kind)} ${visible(shownPath(file))}: ${excerpt(text, 400)}${bell}`);
  }

  ask(question: string, draft = ''): Promise<string | undefined> {
    return this.readLine(question, draft, false);
  }

  askSecret(question: string): Promise<string | undefined> {
    return this.readLine(question, '', true);
  }

  /** Node has no way to turn the echo off and leave line editing on. It restores the terminal when it exits. */
  hideTyping(hidden: boolean): void {
    if (hidden === this.typingHidden || !HAS_POSIX_TERMINAL) return;
    this.typingHidden = hidden;
    const { status } = spawnSync('stty', hidden ? ['-echo', 'echonl'] : ['echo', '-echonl'], {
      stdio: ['inherit', 'ignore', 'ignore'],
    });
    if (status === 0 || !hidden) return;
    this.say(NO_STTY);
    this.cancel.abort();
  }

  connect(keyboard: Keyboard): () => void {
    this.keyboard = keyboard;
    const input = this.attends ? openTerminal() : process.stdin;
    const { terminal } = keyboard;
    const restore =
      terminal && input instanceof ReadStream
        ? enterRawMode(input, (size) => void keyboard.send({ kind: 'resize', size }))
        : undefined;
    this.raw = restore !== undefined;
    const end = () => (this.attends || this.passesEnd) && void keyboard.send({ kind: 'end' });
    input.on('end', end).on('error', end);
    input.on('data', (bytes: Buffer) => {
      if (this.raw && terminal?.cancels(bytes.toString())) {
        this.cancel.abort();
        return;
      }
      this.atLineStart ||= this.attends && !this.raw;
      // A terminal hands over one line at a time.
      if (this.attends && !this.raw && HAS_POSIX_TERMINAL && bytes.length > LONGEST_LINE_BYTES) {
        this.say(CUT_LINE);
        return;
      }
      // In raw mode the keys that abandon a recording have to be read, whatever the program leaves unread.
      if (!this.raw) input.pause();
      const isTypedLine = this.attends && !this.raw;
      const given = isTypedLine ? Buffer.from(withStoredLineEnds(bytes.toString('latin1')), 'latin1') : bytes;
      void keyboard.send({ kind: 'bytes', bytes: given }).then(() => input.resume());
    });
    return () => {
      this.keyboard = undefined;
      input.removeAllListeners('data').off('end', end);
      restore?.();
      this.raw = false;
      release(input);
    };
  }

  private async readLine(question: string, draft: string, hidden: boolean): Promise<string | undefined> {
    if (!this.attends || this.signal.aborted) return undefined;
    this.endLine();
    const input = openTerminal();
    const lines = createInterface({
      input,
      ...(hidden
        ? { output: new Writable({ write: (_chunk, _encoding, done) => done() }), terminal: true }
        : { output: process.stderr }),
      prompt: visible(question),
      signal: this.signal,
    });
    lines.on('SIGINT', () => this.cancel.abort());
    const answer = new Promise<string | undefined>((resolve) =>
      lines.once('line', resolve).once('close', () => resolve(undefined)),
    );
    if (hidden) process.stderr.write(visible(question));
    lines.prompt();
    if (draft !== '') lines.write(draft);
    this.atLineStart = (await answer) !== undefined && !hidden;
    lines.close();
    release(input);
    return answer;
  }

  private writeLine(line: string): void {
    this.endLine();
    process.stderr.write(line + this.newline());
  }

  private newline(): string {
    return this.raw && process.stderr.isTTY ? '\r\n' : '\n';
  }

  private endLine(): void {
    if (!this.atLineStart) process.stderr.write(this.newline());
    this.atLineStart = true;
  }
}

/** A stream of its own for each use, since Ctrl-D ends a stream for good though the terminal lives on. */
function openTerminal(): Readable {
  try {
    return new ReadStream(openSync('/dev/stdin', 'r'));
  } catch {
    return process.stdin;
  }
}

function release(input: Readable): void {
  if (input === process.stdin && isatty(0)) input.pause();
  else input.destroy();
}
