import type { Look } from './tty';

/** What must hold before the next thing happens. */
export interface ScriptedMessage {
  /** Whether the fixture says what the screen is to show by then. */
  expects: boolean;
  /** What comes next is input that the program has to ask for. Otherwise it comes whatever the program does. */
  asked: boolean;
  /** How long the program took to get here when it was recorded. It is only ever a bound. */
  recordedMs: number;
  /** The last key was Escape, which a program tells from the start of a sequence by the pause after it. */
  afterEscape: boolean;
}

export type Pace =
  | 'wait'
  /** The screen is as expected. */
  | 'shown'
  /** The program has come to rest at some other screen, or goes round in circles. */
  | 'settled'
  /** It has come to rest, and does not read its terminal. */
  | 'deaf';

/** Input reaches a program a moment after it is written, so until then it only seems to be waiting for more. */
const DELIVERY_MS = 60;
/** The longest pause after Escape that programs are known to need is 500 ms. */
const ESCAPE_MS = 700;
/** A program may print that it is ready just before it installs its handler. */
const HANDLER_MS = 250;
/** How long a screen must rest: if nothing but input can wake the program, if a timer or a server can, and if it does not read. */
const REST_MS = { certain: 200, likely: 1200, deaf: 3000 };
const RESTLESS_MS = 3000;
const SLOWER_MACHINE = 2;

/** Whether the program waits for its terminal. Where the system does not tell, silence has to stand for that. */
export function isReading({ activity, still, quietMs }: Look): boolean {
  return still && (activity.kind === 'input' || (activity.kind === 'unknown' && quietMs >= DELIVERY_MS));
}

/** Whether the last input has surely reached the program. */
export function hasArrived({ reacted, quietMs }: Look, withinMs = DELIVERY_MS): boolean {
  return reacted || quietMs >= withinMs;
}

/** Whether a program that got Escape so long ago may still take the next key for the rest of a sequence. */
export function mayAwaitSequence({ activity }: Look, sinceMs: number): boolean {
  const mayBeTiming = activity.kind === 'unknown' || (activity.kind === 'input' && activity.timed === true);
  return mayBeTiming && sinceMs < ESCAPE_MS;
}

/** How long a screen must rest before it is taken for all that the program has to show. */
export function restNeeded({ activity }: Look): number {
  if (activity.kind === 'input')
    return activity.timed || activity.connected ? REST_MS.likely : REST_MS.certain;
  return activity.kind === 'unknown' ? REST_MS.likely : REST_MS.deaf;
}

/**
 * Decides, look by look, when the moment for one input has come. Only time in which the program sleeps counts towards giving up on
 * the expected screen, so a slow machine changes no verdict.
 */
export class Pacer {
  private wallMs = 0;
  private idleMs = 0;
  private restMs = 0;
  private readings = 0;
  /** How often the expected screen has come, and when it first did. */
  private showings = 0;
  private firstShownMs = 0;
  private wasShown = false;

  constructor(private readonly scripted: ScriptedMessage) {}

  look(look: Look, shown: boolean): Pace {
    const idle = look.activity.kind !== 'busy';
    this.wallMs += look.passedMs;
    if (idle) this.idleMs += look.passedMs;
    this.restMs = Math.min(this.restMs + (idle ? look.passedMs : 0), look.quietMs);
    // Processes are read one after another, so at one look all may seem asleep while work passes between them.
    this.readings = isReading(look) ? this.readings + 1 : 0;
    if (shown && !this.wasShown && this.showings++ === 0) this.firstShownMs = this.wallMs;
    this.wasShown = shown;

    if (!hasArrived(look) || (this.scripted.afterEscape && mayAwaitSequence(look, this.idleMs)))
      return 'wait';
    if (this.isShown(look, shown)) return 'shown';
    return this.scripted.asked ? this.whenAsked(look) : this.whenUnasked(look);
  }

  private isShown(look: Look, shown: boolean): boolean {
    if (this.showings === 0) return false;
    if (!this.scripted.asked)
      return (
        !shown ||
        (look.still && look.activity.kind !== 'busy') ||
        this.wallMs - this.firstShownMs >= HANDLER_MS
      );
    // A screen that comes again is a frame of an animation, and one that only passes by is not the end of the story.
    return shown && (this.readings >= 2 || (this.showings >= 2 && look.activity.kind === 'input'));
  }

  private whenAsked(look: Look): Pace {
    const { recordedMs } = this.scripted;
    const restMs = restNeeded(look);
    if (this.restMs >= restMs && this.idleMs >= recordedMs + restMs)
      return isReading(look) ? 'settled' : 'deaf';
    const circles = look.activity.kind === 'input' || look.activity.kind === 'unknown';
    return circles && this.idleMs >= recordedMs * SLOWER_MACHINE + RESTLESS_MS ? 'settled' : 'wait';
  }

  private whenUnasked(look: Look): Pace {
    const { recordedMs, expects } = this.scripted;
    const restMs = expects ? Math.min(restNeeded(look), REST_MS.likely) : REST_MS.certain;
    if (this.restMs >= restMs && this.idleMs >= (expects ? recordedMs : 0) + restMs) return 'settled';
    return this.wallMs >= recordedMs * SLOWER_MACHINE + RESTLESS_MS ? 'settled' : 'wait';
  }
}

/** Tells when a program that has had all its input, or has yet to show what is waited for, waits for more in vain. */
export class WaitLimit {
  private readingMs = 0;
  private restMs = 0;

  constructor(private readonly recordedMs: number) {}

  /** `asks`: the screen ends in a question, which is all there is to go by where the system does not tell. */
  hasRunOut(look: Look, asks: () => boolean, whileMoving: boolean): boolean {
    const { activity, passedMs, quietMs } = look;
    const reads = activity.kind === 'input' || (activity.kind === 'unknown' && asks());
    if (reads) this.readingMs += passedMs;
    this.restMs = Math.min(this.restMs + (reads ? passedMs : 0), quietMs);
    if (!reads) return false;
    const restMs = restNeeded(look) === REST_MS.certain ? REST_MS.likely : REST_MS.deaf;
    if (this.restMs >= restMs && this.readingMs >= this.recordedMs + restMs) return true;
    return whileMoving && this.readingMs >= this.recordedMs * SLOWER_MACHINE + 2 * RESTLESS_MS;
  }
}
