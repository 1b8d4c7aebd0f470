import { decodeBytes, encodeBytes } from '../../../base/bytes';
import { isPrintable } from '../../../model/keys';
import type { Placeholders } from '../../../project/placeholders';
import type { Passwords } from '../../../record/passwords';
import { promptIn } from '../../../record/prompts';
import { SIGNAL_KEYS } from '../play';
import type { Tty } from '../tty';
import { effectOf, plainLines, wasCommand, type View } from './effects';
import {
  endsPassword,
  hidesLine,
  isText,
  passwordIn,
  retouchPrompt,
  secrecyOf,
  wasStarred,
  type Secrecy,
} from './secrecy';
import type { TerminalLog, TypedKeys } from './terminal-log';

interface OpenKeys {
  step: TypedKeys;
  keys: string[];
  secrecy: Secrecy;
  /** The config does not rule a password out at its prompt. */
  mayBeSecret: boolean;
  /** Before its first key, and before its latest. */
  first: View;
  latest: View;
}

const BACKSPACES = ['\x7f', '\b'];
const ENTERS = ['\r', '\n'];
/** A key that comes again this soon is held down. */
const REPEAT_MS = 100;

/** Types keys and logs them, gathered into events: an event goes on for as long as its keys are only echoed. */
export class KeyRecorder {
  lastKey = '\r';
  private open: OpenKeys | undefined;
  /** A password was cut short by something other than a key, and goes on. */
  private midPassword = false;

  constructor(
    private readonly tty: Tty,
    private readonly eventLog: TerminalLog,
    private readonly placeholders: Placeholders,
    private readonly passwords: Passwords,
  ) {}

  /** Whether the program has shown the last key and done no more, as one does that waits for the rest of a line. */
  get awaitsEnter(): boolean {
    const effect = this.open && effectOf(this.open.latest, this.view());
    return effect === 'echo' || (effect === 'none' && this.tty.pty.lineMode()?.canonical === true);
  }

  continuesStep(key: string, ahead: boolean): boolean {
    const { open, lastKey, tty } = this;
    if (!open) return false;
    this.settleSecrecy(open);
    if (open.secrecy !== 'no') return true;
    if (this.continuesSecret(open.keys.join('') + key)) return true;
    if (open.step.ahead !== ahead || !this.eventLog.isLast(open.step)) return false;
    if (key === lastKey && /^.[[O]/.test(key) && !isText(key))
      return tty.elapsedMs - tty.lastInputMs < REPEAT_MS;
    const edits = (each: string) => isPrintable(each) || BACKSPACES.includes(each);
    if (!edits(lastKey) || !(edits(key) || ENTERS.includes(key))) return false;
    const effect = effectOf(open.latest, this.view());
    // A program may begin to read a password without a word.
    return effect === 'echo' || (effect === 'none' && !(open.mayBeSecret && hidesLine(tty.pty.lineMode())));
  }

  press(key: string, ahead: boolean): void {
    const { tty, eventLog } = this;
    const view = this.view();
    const open = (this.continuesStep(key, ahead) && this.open) || this.begin(key, ahead, view);
    eventLog.waitedMs += tty.elapsedMs - Math.max(tty.lastInputMs, tty.lastOutputMs);
    open.keys.push(key);
    open.latest = view;
    open.step.timeMs = Math.round(tty.elapsedMs);
    this.lastKey = key;
    tty.type(key);
    if (open.secrecy !== 'no' && endsPassword(key, view.screen.alternate)) this.close();
  }

  /** Ends the event, before something else is logged. */
  close(): void {
    const { open } = this;
    if (!open) return;
    this.settleSecrecy(open);
    this.open = undefined;
    const { step, keys, first } = open;
    const ending = endsPassword(this.lastKey, first.screen.alternate) ? this.lastKey : '';
    this.midPassword = open.secrecy !== 'no' && ending === '';
    if (open.secrecy === 'no') {
      step.text = keys.join('');
      this.placeholders.redactor.noteInput(encodeBytes(step.text));
      return;
    }
    const password = passwordIn(ending ? keys.slice(0, -1) : keys);
    this.passwords.take(encodeBytes(password));
    const placeholder = decodeBytes(this.passwords.finish());
    step.text = placeholder + ending;
    if (password !== '') this.eventLog.addRetouch(retouchPrompt(first.screen, password, placeholder));
  }

  private begin(key: string, ahead: boolean, view: View): OpenKeys {
    const { tty, eventLog } = this;
    this.close();
    eventLog.addScreen(view.screen);
    let secrecy: Secrecy = this.midPassword ? 'sure' : 'no';
    const beforeCursor = tty.emulator.beforeCursor();
    const mayBeSecret = this.midPassword || this.passwords.mayBeAskedBy(promptIn(beforeCursor).line);
    if (secrecy === 'no' && mayBeSecret && isText(key)) {
      secrecy = secrecyOf({
        mode: tty.pty.lineMode(),
        beforeCursor,
        cursorLineHasWords: /\p{L}/u.test(plainLines(view.screen)[view.screen.cursor[0]] ?? ''),
        alternate: view.screen.alternate,
        startsLine: ENTERS.includes(this.lastKey),
      });
    }
    return (this.open = {
      step: eventLog.addStep(ahead && !SIGNAL_KEYS.includes(key)),
      keys: [],
      secrecy,
      mayBeSecret,
      first: view,
      latest: view,
    });
  }

  /** A password field hides its keys. An editor shows them, or takes the first for a command. */
  private settleSecrecy(open: OpenKeys): void {
    if (!open.mayBeSecret) return;
    if (open.secrecy === 'no' && wasStarred(open.first.line, open.latest.line, open.keys.join('')))
      open.secrecy = 'sure';
    if (open.secrecy !== 'maybe') return;
    const now = this.view();
    const isShown = /[\p{L}\p{N}]/u.test(this.lastKey) && now.line === open.latest.line + this.lastKey;
    if (isShown || (open.keys.length === 1 && wasCommand(open.first.screen, now.screen))) open.secrecy = 'no';
  }

  /** A screen taken in the middle of a secret would hold a part of it, which no placeholder stands for. */
  private continuesSecret(typed: string): boolean {
    return this.placeholders.redactor.spellings().some((secret) => {
      const start = typed.lastIndexOf(secret.slice(0, 2));
      return start !== -1 && secret.startsWith(typed.slice(start));
    });
  }

  private view(): View {
    const { emulator } = this.tty;
    return { screen: emulator.screen(), line: emulator.beforeCursor().split('\n').at(-1) ?? '' };
  }
}
