import { screenLike } from '../../compare/screens';
import { typedText } from '../../model/channels';
import { storedText, type EventOf, type FixtureEvent } from '../../model/fixture';
import { splitKeys } from '../../model/keys';
import type { InputMismatch } from '../../model/run';
import type { EventData } from '../../model/schema';
import { finalScreen, isInput, type InputEvent } from '../../model/terminal';
import { mayContinue } from '../../model/terminal-screens';
import type { Activity } from '../../os/activity';
import { looksLikeQuestion, promptIn } from '../../record/prompts';
import { longestRecordingMs } from '../../record/watchdog';
import type { StepRun } from '../replay';
import { Expectation, waitTest } from './expectation';
import { hasArrived, isReading, Pacer, WaitLimit, type Pace, type ScriptedMessage } from './pace';
import type { Screen } from './render';
import type { Look, Tty } from './tty';

/** Told of each event as it happens again. */
export interface Audience {
  onScreen(screen: Screen): void;
  onLook?(look: Look): void;
  onEvent?(event: InputEvent | EventOf<'wait'>): void;
  /** True ends the playing before this input. */
  stopsAt?(event: EventOf<'stdin'>): boolean;
  /** The program talks to live systems, which may take far longer than they did. */
  live?: boolean;
}

/** Why the events could not all be played. */
export type Halt =
  /** `typed` is the part of the event's input that the program lived to get. */
  | { kind: InputMismatch['kind']; event?: FixtureEvent; typed?: EventData<'stdin'> }
  | { kind: 'timeout'; activity: Activity };

/** The terminal turns these into signals, so a program need not be reading. */
export const SIGNAL_KEYS = ['\x03', '\x1a', '\x1c'];
/** Between the keys of one step, a program that shows nothing of them is not waited for long. */
export const KEY_DELIVERY_MS = 15;
const DEAF_MS = 3000;
const LIVE_SLACK_MS = 3000;
/** A longer scrollback is compared only when the program pauses, or drawing it would take all the time. */
const MOST_ROWS_IN_MOTION = 500;

/** Gives a program on a terminal its recorded input, at the program's own pace. */
export class Playback {
  /** Time that counts towards the timeout. Waiting to see whether a screen has settled does not. */
  private clockMs = 0;
  /** On that clock. A live run that prints is making progress, and gets its time anew. */
  private progressMs = 0;
  private timedOut: Activity | undefined;
  private previous: InputEvent | undefined;
  private lastKey = '';
  /** What is known of the program since its last input. */
  private pace: Pace = 'wait';
  private hasExpected = false;
  /** The screen that the next may continue. */
  private before = '';

  constructor(
    private readonly run: StepRun,
    private readonly tty: Tty,
    private readonly audience: Audience,
  ) {}

  /** Plays all but the screen at exit. */
  async play(): Promise<Halt | undefined> {
    const atExit = finalScreen(this.run.fixture);
    const events = this.run.step.events.filter(
      (event) => event !== atExit && (isInput(event) || event.kind === 'screen' || event.kind === 'wait'),
    );
    for (const [position, event] of events.entries()) {
      let halt: Halt | undefined;
      if (event.kind === 'screen') await this.reach(event, events[position + 1]);
      else if (event.kind === 'wait') halt = await this.waitFor(event);
      else if (event.kind === 'stdin' && this.audience.stopsAt?.(event)) return undefined;
      else if (isInput(event)) halt = await this.give(event);
      if (this.timedOut) return { kind: 'timeout', activity: this.timedOut };
      if (halt) return halt;
    }
    return undefined;
  }

  /** Waits for the exit of a program that has had all its input. */
  async finish(): Promise<Halt | undefined> {
    const waitLimit = new WaitLimit(this.recordedMsUntil(this.run.step.events.at(-1)));
    for (let look = await this.look(); look; look = await this.look()) {
      if (waitLimit.hasRunOut(look, () => this.asks(), true)) return { kind: 'unanswered' };
    }
    if (this.timedOut) return { kind: 'timeout', activity: this.timedOut };
    // Input is read in order, so whatever is left includes the end of the last.
    const last = this.run.step.events.findLast((event) => event.kind === 'stdin');
    return this.tty.leftInput && !last?.data.ahead ? { kind: 'unasked', event: last } : undefined;
  }

  private async reach(event: EventOf<'screen'>, next: FixtureEvent | undefined): Promise<void> {
    const { rules, placeholders } = this.run;
    const { emulator } = this.tty;
    const recorded = storedText(event);
    const expectation = new Expectation(recorded, rules, (text) =>
      mayContinue(this.run.fixture)
        ? screenLike(recorded, placeholders.restore(this.before), placeholders.restore(text), rules)
        : placeholders.restore(text),
    );
    // A blank screen is also what there is before a program has drawn anything.
    const expects = recorded !== '';
    const isShown = ({ still }: Look) =>
      (still || emulator.rowCount <= MOST_ROWS_IN_MOTION) &&
      expectation.isMetBy(emulator.screen()) &&
      expects;
    await this.awaitCue(event, { expects, asked: this.mustBeAsked(next) }, isShown);
    this.hasExpected = expects && expectation.isMetBy(emulator.screen());
    const matched = this.pace === 'shown' ? expectation.match : undefined;
    const screen = matched ?? expectation.nearestTo(emulator.screen());
    if (!event.data.alternate) this.before = screen.text;
    this.audience.onScreen(screen);
    if (!next || !isInput(next)) this.pace = 'wait';
  }

  private async waitFor(event: EventOf<'wait'>): Promise<Halt | undefined> {
    const test = waitTest(event.data);
    const isShown = () => test(this.run.placeholders.restore(this.tty.emulator.screen().text));
    const waitLimit = new WaitLimit(this.recordedMsUntil(event));
    for (;;) {
      const look = await this.look(true);
      if ((!look || hasArrived(look)) && isShown()) break;
      if (!look || waitLimit.hasRunOut(look, () => this.asks(), false)) return { kind: 'unseen', event };
    }
    [this.pace, this.hasExpected] = ['wait', true];
    this.audience.onEvent?.(event);
    return undefined;
  }

  private async give(event: InputEvent): Promise<Halt | undefined> {
    const { tty } = this;
    const asked = this.mustBeAsked(event);
    const expects = this.hasExpected;
    if (this.pace === 'wait') await this.awaitCue(event, { expects, asked }, () => expects);
    // One that polls its terminal is never seen to read. If it shows what it should, it gets its input all the same.
    if (this.pace === 'wait' || (this.pace === 'deaf' && !expects)) return { kind: 'unasked', event };
    const paced = asked && this.pace !== 'deaf';
    [this.previous, this.pace, this.hasExpected, this.lastKey] = [event, 'wait', false, ''];
    this.audience.onEvent?.(event);
    if (event.kind === 'resize') tty.resize(event.data);
    else if (event.kind === 'signal') tty.signal(event.data.signal);
    else {
      const typed = await this.type(event, paced);
      if (typed) return { kind: 'unasked', event, typed };
    }
    if (this.run.traffic) await this.awaitArrival();
    this.run.traffic?.gaveInput(event.index);
    return undefined;
  }

  /** A terminal delivers input a moment later, and a response that waited for that input must not overtake it. */
  private async awaitArrival(): Promise<void> {
    let look = await this.look();
    while (look && !hasArrived(look)) look = await this.look();
  }

  /**
   * Key by key, since programs take what comes in one piece for a paste, or drop all but its first key.
   * If the program ends part of the way, it returns that part.
   */
  private async type({ data }: EventOf<'stdin'>, paced: boolean): Promise<EventData<'stdin'> | undefined> {
    const typed = data.keys?.map(
      (key) => () => typedText({ keys: [key] }, this.tty.emulator.applicationCursor),
    );
    const keys =
      typed ?? splitKeys(this.run.placeholders.expand(typedText(data, false))).map((key) => () => key);
    let sent = '';
    for (const [index, spell] of keys.entries()) {
      if (index > 0 && paced && !(await this.awaitReading(SIGNAL_KEYS.includes(spell()))))
        return data.keys
          ? { keys: data.keys.slice(0, index) }
          : { text: this.startOf(typedText(data, false), sent) };
      this.lastKey = spell();
      this.tty.type(this.lastKey);
      sent += this.lastKey;
    }
    return undefined;
  }

  /** As much of `stored` as has been sent. The start of a secret is left out, since no placeholder stands for it. */
  private startOf(stored: string, sent: string): string {
    const restored = this.run.placeholders.restore(sent);
    let length = 0;
    while (length < restored.length && restored[length] === stored[length]) length++;
    return stored.slice(0, length).toWellFormed();
  }

  private async awaitReading(orSleep: boolean): Promise<boolean> {
    if (this.lastKey === '\x1b') {
      await this.awaitCue(undefined, { expects: true, asked: !orSleep }, () => true);
      const isReady = this.pace !== 'wait';
      this.pace = 'wait';
      return isReady;
    }
    let deafMs = 0;
    for (let look = await this.look(); look; look = await this.look()) {
      const idle = look.activity.kind !== 'busy';
      if (hasArrived(look, KEY_DELIVERY_MS) && (isReading(look) || (orSleep && idle))) return true;
      if (idle && (deafMs += look.passedMs) >= DEAF_MS) return true;
    }
    return false;
  }

  /** Leaves the pace at "wait" if the program ends first. */
  private async awaitCue(
    event: FixtureEvent | undefined,
    scripted: Pick<ScriptedMessage, 'expects' | 'asked'>,
    isShown: (look: Look) => boolean,
  ): Promise<void> {
    // The time of an input is mostly that of a person thinking, so only a screen's says what the program needed.
    const recordedMs = event?.kind === 'screen' || !scripted.asked ? this.recordedMsUntil(event) : 0;
    const pacer = new Pacer({ ...scripted, recordedMs, afterEscape: this.lastKey === '\x1b' });
    this.pace = 'wait';
    for (let look = await this.look(); look; look = await this.look()) {
      const isDue = !event || this.run.traffic?.isConsumedBefore(event.index) !== false;
      const shown = isShown(look) && isDue;
      this.pace = pacer.look(look, shown);
      // A live run may just be slow, and to drop its recorded answers would leave the questions to the watchdog.
      if (this.pace === 'deaf' && this.audience.live && !shown) this.pace = 'wait';
      if (this.pace !== 'shown' && scripted.expects && this.mayBeStarting(look)) this.pace = 'wait';
      if (this.pace !== 'wait') return;
    }
  }

  /** Where the system does not tell a slow start from a program that waits, only its first text does. The timeout bounds this. */
  private mayBeStarting({ activity }: Look): boolean {
    return activity.kind === 'unknown' && !this.previous && this.tty.emulator.screen().text.trim() === '';
  }

  private mustBeAsked(event: FixtureEvent | undefined): boolean {
    if (event?.kind !== 'stdin' || event.data.ahead) return false;
    return !SIGNAL_KEYS.includes(typedText(event.data, false).charAt(0));
  }

  private recordedMsUntil(event: FixtureEvent | undefined): number {
    const recordedMs = Math.max(0, (event?.timeMs ?? 0) - (this.previous?.timeMs ?? 0));
    const waitsOnServer = this.audience.live && this.run.traffic;
    return Math.min(recordedMs, this.run.timeoutMs) + (waitsOnServer ? LIVE_SLACK_MS : 0);
  }

  private asks(): boolean {
    return looksLikeQuestion(promptIn(this.tty.emulator.beforeCursor()));
  }

  private async look(countsReading = false): Promise<Look | undefined> {
    await this.run.context.debug?.whileHeld();
    const { elapsedMs: before, printedBytes } = this.tty;
    const look = this.timedOut ? undefined : await this.tty.look();
    if (look && (countsReading || look.activity.kind !== 'input'))
      this.clockMs += this.tty.elapsedMs - before;
    if (look) this.audience.onLook?.(look);
    if (this.audience.live && this.tty.printedBytes > printedBytes) this.progressMs = this.clockMs;
    const { timeoutMs } = this.run;
    if (this.clockMs - this.progressMs >= timeoutMs || this.clockMs >= longestRecordingMs(timeoutMs))
      this.timedOut ??= look?.activity;
    return this.timedOut ? undefined : look;
  }
}
