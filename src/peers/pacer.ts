import { eventsIn, type Fixture } from '../model/fixture';
import { isPast, type Call, type ScriptedMessage } from './calls';

const POLL_MS = 10;
/** Added to the recorded time, which may be from a faster machine or made up. */
const SLACK_MS = 2000;
/** For a request that was made at the same time when recorded, and may now wait for this answer. */
const OVERLAP_MS = 250;

const INPUTS = ['stdin', 'signal', 'resize', 'action'];

type Hold =
  | { kind: 'input' }
  /** Another exchange has just been answered, and the program is to deal with that first. */
  | { kind: 'turn' }
  | { kind: 'own' | 'other'; awaited: ScriptedMessage };

export interface Pacing {
  serve(scripted: ScriptedMessage): void;
  /** The program has waited for an answer that is due only after `awaited`. */
  onStall(awaited: ScriptedMessage): void;
  isBusy(): boolean;
}

/** Sends each recorded answer as soon as what came before it has happened again. Recorded time is only a bound. */
export class Pacer {
  private readonly open = new Set<Call>();
  /** Those that no longer wait for other exchanges. */
  private readonly released = new Set<Call | ScriptedMessage>();
  private readonly waitedMs = new Map<Call, number>();
  /** The indexes of the input events that are still to come. The next is last. */
  private readonly inputs: number[];
  /** From an ordinal to a later one, before which all messages are past. */
  private readonly skips = new Map<number, number>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly fixture: Fixture,
    /** By ordinal. */
    private readonly scriptedMessages: readonly ScriptedMessage[],
    private readonly pacing: Pacing,
  ) {
    this.inputs = eventsIn(fixture)
      .flatMap(({ kind, index }) => (INPUTS.includes(kind) ? [index] : []))
      .reverse();
  }

  /** The program has sent something on `call`. */
  heard(call: Call): void {
    this.open.add(call);
    this.waitedMs.clear();
    this.advance();
  }

  gaveInput(eventIndex: number): void {
    while ((this.inputs.at(-1) ?? Infinity) <= eventIndex) this.inputs.pop();
    this.advance();
  }

  advance(): void {
    for (const call of this.open) {
      for (
        let scripted = call.answers.at(-1);
        scripted && !call.hungUp && !this.holdOn(scripted);
        scripted = call.answers.at(-1)
      ) {
        call.answers.pop();
        scripted.done = true;
        this.waitedMs.clear();
        this.pacing.serve(scripted);
      }
      if (call.hungUp || call.answers.length === 0) this.open.delete(call);
    }
    if (this.open.size > 0) this.timer ??= setTimeout(() => this.look(), POLL_MS);
  }

  /** The first message from that ordinal on of which something will still come. */
  firstPending(from: number): ScriptedMessage | undefined {
    const passed: number[] = [];
    let at = from;
    for (
      let scripted = this.scriptedMessages[at];
      scripted && isPast(scripted);
      scripted = this.scriptedMessages[at]
    ) {
      passed.push(at);
      at = this.skips.get(at) ?? at + 1;
    }
    for (const each of passed) this.skips.set(each, at);
    return this.scriptedMessages[at];
  }

  stop(): void {
    this.open.clear();
    clearTimeout(this.timer);
  }

  private holdOn(scripted: ScriptedMessage): Hold | undefined {
    const { call, ordinal, previous = scripted } = scripted;
    if ((this.inputs.at(-1) ?? Infinity) < scripted.event.index) return { kind: 'input' };
    const own = call.awaited.at(-1);
    if (own && own.ordinal < ordinal) return { kind: 'own', awaited: own };
    if (this.released.has(call) || (call.anyOrder && previous === call.opening)) return undefined;
    const awaited = this.firstPending(previous.ordinal + 1);
    if (awaited && awaited.ordinal < ordinal) return { kind: 'other', awaited };
    const followsAnswer =
      previous.ordinal + 1 < ordinal && this.scriptedMessages[ordinal - 1]?.direction === 'in';
    return followsAnswer && !this.released.has(scripted) ? { kind: 'turn' } : undefined;
  }

  /** Only time in which the program sleeps counts as waiting, so a slow machine changes no verdict. */
  private look(): void {
    this.timer = undefined;
    const held = [...this.open].flatMap(({ answers }) => {
      const scripted = answers.at(-1);
      const hold = scripted && this.holdOn(scripted);
      return hold && hold.kind !== 'input' ? [{ scripted, hold }] : [];
    });
    const busy = held.length > 0 && this.pacing.isBusy();
    for (const { scripted, hold } of held) {
      if (busy && hold.kind !== 'turn') continue;
      const waitedMs = (this.waitedMs.get(scripted.call) ?? 0) + POLL_MS;
      this.waitedMs.set(scripted.call, waitedMs);
      if (hold.kind === 'turn') {
        if (!busy || waitedMs >= OVERLAP_MS) this.released.add(scripted);
      } else if (waitedMs >= this.waitLimitMs(scripted, hold.awaited)) {
        if (hold.kind === 'own') this.pacing.onStall(hold.awaited);
        else this.released.add(scripted.call);
      }
    }
    this.advance();
  }

  private waitLimitMs(scripted: ScriptedMessage, { call, event, ordinal }: ScriptedMessage): number {
    const before = this.scriptedMessages[ordinal - 1]?.event ?? eventsIn(this.fixture)[0] ?? event;
    const isFirstAnswer = call !== scripted.call && scripted.previous === scripted.call.opening;
    return Math.max(0, event.timeMs - before.timeMs) + (isFirstAnswer ? OVERLAP_MS : SLACK_MS);
  }
}
