import { setTimeout as delay } from 'node:timers/promises';
import type { Session } from '../api/index';
import type { Recording } from './recording';
import type { Action } from './schemas';
import { endOf, indented } from './text';
import { messageOf, type Answer } from './tool';

/** The keys that each action needs, which are also all that it takes. */
const KEYS: Partial<Record<Action['do'], readonly (keyof Action)[]>> = {
  type: ['value'],
  press: ['key'],
  wait: ['text'],
  close_stdin: [],
  signal: ['signal'],
  resize: ['cols', 'rows'],
};

const POLL_MS = 20;
/** A screen has settled when it has stood still this long, or the longer time if it has not changed at all. */
const STILL_MS = 250;
const UNCHANGED_MS = 1000;
const LONGEST_SETTLING_MS = 5000;
const EXIT_MS = 5000;
const NEVER = { timeoutMs: 2 ** 31 - 1 };

/** A program on pipes or on a terminal. */
export class SessionRecording implements Recording {
  /** Once the program has ended, a sentence that says how. */
  private ending: string | undefined;
  private readonly ended: Promise<unknown>;
  /** On pipes, how much of the output has been shown. */
  private shown = 0;

  constructor(
    private readonly session: Session,
    private readonly onTerminal: boolean,
  ) {
    this.ended = session
      .exit(NEVER)
      .then(({ code, signal }) => `The program ${signal ? `was ended by ${signal}` : `exited ${code ?? 0}`}.`)
      .catch((error: unknown) => `The recording has failed, so discard it. ${messageOf(error)}`)
      .then((ending) => (this.ending = ending));
  }

  async act(action: Action): Promise<void> {
    checkKeys(action);
    const before = action.do === 'wait' ? undefined : this.session.screen();
    await this.give(action);
    await this.settle(before);
  }

  async show({ again }: { again?: boolean }): Promise<Answer['parts']> {
    if (again) await this.settle();
    return [this.describeScreen(), this.ending ?? 'The program is still running.'];
  }

  async save(...[file, options]: Parameters<Recording['save']>): Promise<string> {
    // On a terminal that would be one more key, which the program may take for something else.
    if (!this.onTerminal) await this.session.closeStdin().catch(() => undefined);
    await Promise.race([this.ended, delay(EXIT_MS, undefined, { ref: false })]);
    if (this.ending === undefined)
      throw new Error(
        'Nothing was saved, since the program is still running and a fixture needs its exit. Have it quit with act, by its own keys or by {"do": "signal", "signal": "SIGINT"}, and save again.',
      );
    return this.session.save(file, options);
  }

  close(): Promise<void> {
    return this.session.close();
  }

  /** Waits for the screen to stand still. If it still is as it was `before`, the program gets longer to answer. */
  async settle(before?: string): Promise<void> {
    const started = performance.now();
    let [screen, since] = [this.session.screen(), started];
    while (this.ending === undefined && performance.now() - started < LONGEST_SETTLING_MS) {
      await delay(POLL_MS);
      const now = this.session.screen();
      if (now !== screen) [screen, since] = [now, performance.now()];
      if (performance.now() - since >= (screen === before ? UNCHANGED_MS : STILL_MS)) return;
    }
  }

  private give({ do: verb, value, key = '', text = '', signal = '', cols = 0, rows = 0 }: Action) {
    const { session, onTerminal } = this;
    switch (verb) {
      case 'type':
        return session.type(value as string);
      case 'press':
        return session.press(key);
      case 'wait':
        return onTerminal ? session.waitForScreen(text) : session.waitFor(text);
      case 'signal':
        return session.signal(signal);
      case 'resize':
        return session.resize({ cols, rows });
      default:
        // A terminal takes more keys after this one.
        return onTerminal ? session.press('Ctrl+D') : session.closeStdin();
    }
  }

  private describeScreen(): string {
    const screen = this.session.screen({ safe: true });
    if (this.onTerminal) return screen === '' ? 'The screen is blank.' : `The screen:\n${indented(screen)}`;
    const fresh = screen.slice(this.shown);
    // A line that is not finished, such as a prompt, is shown again with its end.
    this.shown = screen.lastIndexOf('\n') + 1;
    return fresh === '' ? 'It has printed nothing new.' : `Its new output:\n${indented(endOf(fresh))}`;
  }
}

function checkKeys(action: Action): void {
  const keys = KEYS[action.do];
  if (!keys)
    throw new Error(
      `pipes and a terminal have no "${action.do}". Use one of ${Object.keys(KEYS).join(', ')}.`,
    );
  const lacking = keys.find((key) => action[key] === undefined);
  if (lacking) throw new Error(`"${action.do}" needs "${lacking}". Add it.`);
  const stray = Object.keys(action).find((key) => !['do', ...keys].includes(key));
  if (stray) throw new Error(`"${stray}" means nothing for "${action.do}" here. Remove it.`);
}
