import { eventsIn } from '../session/fixture';
import type { Fixture } from '../session/fixture';
import { isPast } from './calls';
import type { Call, Cue } from './calls';

const POLL_MS = 10;
/** Added to the recorded time, which may be from a faster machine or made up. */
const SLACK_MS = 2000;
/** For a request that was made at the same time when recorded, and may now wait for this answer. */
const OVERLAP_MS = 250;

const INPUTS = ['stdin', 'signal', 'resize'];

type Hold =
  | { kind: 'input' }
  /** Another exchange has just been answered, and the program is to deal with that first. */
  | { kind: 'turn' }
  | { kind: 'own' | 'other'; awaited: Cue };

export interface Pacing {
  serve(cue: Cue): void;
  /** The program has waited for an answer that is due only after `awaited`. */
  onStall(awaited: Cue): void;
  isBusy(): boolean;
}

/** Sends each recorded answer as soon as what came before it has happened again. Recorded time is only a bound. */
export class Pacer {
  private readonly open = new Set<Call>();
  /** Those that no longer wait for other exchanges. */
  private readonly released = new Set<Call | Cue>();
  private readonly waitedMs = new Map<Call, number>();
  /** The indexes of the input events that are still to come. The next is last. */
  private readonly inputs: number[];
  /** From an ordinal to a later one, before which all cues are past. */
  private readonly skips = new Map<number, number>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly fixture: Fixture,
    /** By ordinal. */
    private readonly cues: readonly Cue[],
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
        let cue = call.answers.at(-1);
        cue && !call.hungUp && !this.holdOn(cue);
        cue = call.answers.at(-1)
      ) {
        call.answers.pop();
        cue.done = true;
        this.waitedMs.clear();
        this.pacing.serve(cue);
      }
      if (call.hungUp || call.answers.length === 0) this.open.delete(call);
    }
    if (this.open.size > 0) this.timer ??= setTimeout(() => this.look(), POLL_MS);
  }

  /** The first cue from that ordinal on of which something will still come. */
  firstPending(from: number): Cue | undefined {
    const passed: number[] = [];
    let at = from;
    for (let cue = this.cues[at]; cue && isPast(cue); cue = this.cues[at]) {
      passed.push(at);
      at = this.skips.get(at) ?? at + 1;
    }
    for (const each of passed) this.skips.set(each, at);
    return this.cues[at];
  }

  stop(): void {
    this.open.clear();
    clearTimeout(this.timer);
  }

  private holdOn(cue: Cue): Hold | undefined {
    const { call, ordinal, previous = cue } = cue;
    if ((this.inputs.at(-1) ?? Infinity) < cue.event.index) return { kind: 'input' };
    const own = call.awaited.at(-1);
    if (own && own.ordinal < ordinal) return { kind: 'own', awaited: own };
    if (this.released.has(call) || (call.anyOrder && previous === call.opening)) return undefined;
    const awaited = this.firstPending(previous.ordinal + 1);
    if (awaited && awaited.ordinal < ordinal) return { kind: 'other', awaited };
    const followsAnswer = previous.ordinal + 1 < ordinal && this.cues[ordinal - 1]?.direction === 'in';
    return followsAnswer && !this.released.has(cue) ? { kind: 'turn' } : undefined;
  }

  /** Only time in which the program sleeps counts as waiting, so a slow machine changes no verdict. */
  private look(): void {
    this.timer = undefined;
    const held = [...this.open].flatMap(({ answers }) => {
      const cue = answers.at(-1);
      const hold = cue && this.holdOn(cue);
      return hold && hold.kind !== 'input' ? [{ cue, hold }] : [];
    });
    const busy = held.length > 0 && this.pacing.isBusy();
    for (const { cue, hold } of held) {
      if (busy && hold.kind !== 'turn') continue;
      const waitedMs = (this.waitedMs.get(cue.call) ?? 0) + POLL_MS;
      this.waitedMs.set(cue.call, waitedMs);
      if (hold.kind === 'turn') {
        if (!busy || waitedMs >= OVERLAP_MS) this.released.add(cue);
      } else if (waitedMs >= this.patienceMs(cue, hold.awaited)) {
        if (hold.kind === 'own') this.pacing.onStall(hold.awaited);
        else this.released.add(cue.call);
      }
    }
    this.advance();
  }

  private patienceMs(cue: Cue, { call, event, ordinal }: Cue): number {
    const before = this.cues[ordinal - 1]?.event ?? eventsIn(this.fixture)[0] ?? event;
    const isFirstAnswer = call !== cue.call && cue.previous === cue.call.opening;
    return Math.max(0, event.timeMs - before.timeMs) + (isFirstAnswer ? OVERLAP_MS : SLACK_MS);
  }
}
