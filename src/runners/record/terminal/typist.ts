import type { Placeholders } from '../../../project/placeholders';
import { decodeBytes, encodeBytes } from '../../../session/bytes';
import { isPrintable } from '../../../session/keys';
import type { Screen } from '../../terminal/render';
import type { Tty } from '../../terminal/tty';
import { Passwords } from '../passwords';
import { endsPassword, isText, passwordIn, retouchPrompt, secrecyOf } from './secrecy';
import type { Secrecy } from './secrecy';
import type { Step, TerminalTape } from './tape';

interface View {
  screen: Screen;
  /** The cursor's line, up to the cursor. */
  line: string;
}

interface OpenStep {
  step: Step;
  keys: string[];
  secrecy: Secrecy;
  /** Before its first key, and before its latest. */
  first: View;
  latest: View;
}

/** What a key did to the screen. */
type Effect = 'none' | 'echo' | 'more';

const BACKSPACES = ['\x7f', '\b'];
const ENTERS = ['\r', '\n'];
/** A key that comes again this soon is held down. */
const REPEAT_MS = 100;
/** Of a line that shows typing: a program may draw a few keys at once. */
const MOST_ECHOED = 4;

/** Types keys and puts them on tape, gathered into steps: a step goes on for as long as its keys are only echoed. */
export class Typist {
  private open: OpenStep | undefined;
  private lastKey = '\r';
  /** A password was cut short by something other than a key, and goes on. */
  private midPassword = false;
  private readonly passwords: Passwords;

  constructor(
    private readonly tty: Tty,
    private readonly tape: TerminalTape,
    private readonly placeholders: Placeholders,
  ) {
    this.passwords = new Passwords(placeholders);
  }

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
    if (open.step.ahead !== ahead || !this.tape.isLast(open.step)) return false;
    if (key === lastKey && /^.[[O]/.test(key) && !isText(key))
      return tty.elapsedMs - tty.lastInputMs < REPEAT_MS;
    const edits = (each: string) => isPrintable(each) || BACKSPACES.includes(each);
    return (
      edits(lastKey) && (edits(key) || ENTERS.includes(key)) && effectOf(open.latest, this.view()) !== 'more'
    );
  }

  press(key: string, ahead: boolean): void {
    const { tty, tape } = this;
    const view = this.view();
    const open = (this.continuesStep(key, ahead) && this.open) || this.begin(key, ahead, view);
    tape.waitedMs += tty.elapsedMs - Math.max(tty.lastInputMs, tty.lastOutputMs);
    open.keys.push(key);
    open.latest = view;
    open.step.timeMs = Math.round(tty.elapsedMs);
    this.lastKey = key;
    tty.type(key);
    if (open.secrecy !== 'no' && endsPassword(key, view.screen.alternate)) this.close();
  }

  /** Ends the step, before something else goes on tape. */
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
      return;
    }
    const password = passwordIn(ending ? keys.slice(0, -1) : keys);
    this.passwords.take(encodeBytes(password));
    const placeholder = decodeBytes(this.passwords.finish());
    step.text = placeholder + ending;
    if (password !== '') this.tape.addRetouch(retouchPrompt(first.screen, password, placeholder));
  }

  private begin(key: string, ahead: boolean, view: View): OpenStep {
    const { tty, tape } = this;
    this.close();
    tape.addScreen(view.screen);
    let secrecy: Secrecy = this.midPassword ? 'sure' : 'no';
    if (secrecy === 'no' && isText(key)) {
      secrecy = secrecyOf({
        mode: tty.pty.lineMode(),
        beforeCursor: tty.emulator.beforeCursor(),
        alternate: view.screen.alternate,
        startsLine: ENTERS.includes(this.lastKey),
      });
    }
    return (this.open = { step: tape.addStep(ahead), keys: [], secrecy, first: view, latest: view });
  }

  /** A password field hides the first key. An editor shows it, or takes it for a command. */
  private settleSecrecy(open: OpenStep): void {
    if (open.secrecy !== 'maybe' || open.keys.length !== 1) return;
    const [now, [key = '']] = [this.view(), open.keys];
    const isShown = now.line !== open.first.line && now.line.endsWith(key);
    if (isShown || effectOf(open.first, now) === 'more') open.secrecy = 'no';
  }

  /** A screen taken in the middle of a secret would hold a part of it, which no placeholder stands for. */
  private continuesSecret(typed: string): boolean {
    return this.placeholders.secretSpellings().some((secret) => {
      const start = typed.lastIndexOf(secret.slice(0, 2));
      return start !== -1 && secret.startsWith(typed.slice(start));
    });
  }

  private view(): View {
    const { emulator } = this.tty;
    return { screen: emulator.screen(), line: emulator.beforeCursor().split('\n').at(-1) ?? '' };
  }
}

function effectOf(before: View, after: View): Effect {
  const [old, now] = [before.screen, after.screen];
  if (old.cursor[0] !== now.cursor[0] || old.alternate !== now.alternate) return 'more';
  if (
    before.line !== after.line &&
    (after.line.startsWith(before.line) || before.line.startsWith(after.line))
  )
    return Math.abs(after.line.length - before.line.length) <= MOST_ECHOED ? 'echo' : 'more';
  if (old.text === now.text) return 'none';
  // A program that draws its own cursor leaves the terminal's elsewhere.
  const [oldLines, lines] = [old.text.split('\n'), now.text.split('\n')];
  const changed = lines.flatMap((line, row) =>
    line === oldLines[row] ? [] : [line.length - (oldLines[row]?.length ?? 0)],
  );
  const [growth = 0] = changed;
  return changed.length === 1 && growth !== 0 && Math.abs(growth) <= MOST_ECHOED ? 'echo' : 'more';
}
