import { groupBy } from '../base/group-by';
import { MAX_FILE_BYTES, mebibytes } from '../base/limits';
import type { Message } from '../model/message';
import { PROXY } from '../model/traffic';
import type { Placeholders } from '../project/placeholders';
import type { Caller, Line, Logged } from './line';
import type { Matcher } from './matcher';
import { protocolOf } from './protocols';
import { storedMessage } from './stored';

/** One message on its way into a recording. */
export interface Entry {
  /** As `performance.now()` gave it. */
  atMs: number;
  opens: boolean;
  /** Its event, once the run is over. Undefined if it has become part of another. */
  event(): { kind: string; data: object } | undefined;
}

interface Exchange {
  peer: string;
  logged: Logged[];
  /** How many exchanges had been opened at its latest message. */
  reach: number;
  /** That of the step in which it was opened. */
  listener?: (entry: Entry) => void;
}

/** The traffic of a recording, in the order in which it happened. */
export class Log {
  private readonly exchanges: Exchange[] = [];
  private readonly early: Entry[] = [];
  private listener: ((entry: Entry) => void) | undefined;
  private latest: Exchange | undefined;
  private bytes = 0;
  private ids: Map<Exchange, number> | undefined;

  constructor(
    private readonly placeholders: Placeholders,
    private readonly fail: (why: string) => void,
    private readonly tidy: (peer: string, exchanges: readonly Logged[][]) => void,
    private readonly matcherOf: (peer: string) => Matcher,
  ) {}

  /** Entries that came earlier, as from `setup`, are handed over at once. */
  listen(listener: (entry: Entry) => void): void {
    this.listener = listener;
    for (const entry of this.early.splice(0)) listener(entry);
  }

  gaveInput(): void {
    this.latest = undefined;
  }

  /** Opens an exchange through `dial`, and logs all that passes after `redact` has seen it. */
  tap(
    peer: string,
    opening: Message,
    caller: Caller,
    dial: (caller: Caller) => Line,
    redact: (message: Message) => Message,
  ): Line {
    const exchange: Exchange = { peer, logged: [], reach: 0, listener: this.listener };
    const state = { hungUp: false };
    this.exchanges.push(exchange);
    this.add(exchange, redact(opening));
    const line = dial({
      deliver: (message) => {
        if (state.hungUp) return;
        this.add(exchange, redact(message));
        caller.deliver(message);
      },
      refuse: (reason) => caller.refuse(reason),
    });
    return {
      send: (message) => {
        this.add(exchange, redact(message));
        line.send(message);
      },
      hangUp: () => {
        state.hungUp = true;
        line.hangUp();
      },
    };
  }

  private add(exchange: Exchange, message: Message): void {
    if ((this.bytes += (message.bytes?.length ?? 0) + 100) > MAX_FILE_BYTES) {
      this.fail(`the traffic passed the limit of ${mebibytes(MAX_FILE_BYTES)}. Record a shorter session.`);
      return;
    }
    const logged: Logged = { atMs: performance.now(), message, adjacent: this.latest === exchange };
    const opens = exchange.logged.push(logged) === 1;
    this.latest = exchange;
    exchange.reach = this.exchanges.length;
    const entry = { atMs: logged.atMs, opens, event: () => this.eventOf(exchange, logged) };
    const listener = exchange.listener ?? this.listener;
    if (listener) listener(entry);
    else this.early.push(entry);
  }

  private eventOf(exchange: Exchange, logged: Logged): ReturnType<Entry['event']> {
    if (!this.ids) {
      this.ids = new Map(overlapping(this.exchanges).map((each, at) => [each, at + 1]));
      for (const each of this.exchanges) this.compact(each.logged);
      for (const [peer, ofPeer] of groupBy(this.exchanges, (each) => each.peer))
        this.tidy(
          peer,
          ofPeer.map((each) => each.logged),
        );
    }
    if (!logged.message) return undefined;
    const opens = exchange.logged.find(({ message }) => message) === logged;
    const message = storedMessage(logged.message, this.placeholders);
    const { kind, ...data } = message;
    const id = this.ids.get(exchange);
    if (!opens) return { kind, data: { id, ...data } };
    const { checked, headers } = this.matcherOf(exchange.peer).recordedHeaders(message);
    // What names the call comes before its headers, and its content after them.
    const entries = Object.entries(data);
    const at = entries.findIndex(([key]) => key === 'headers');
    const head = Object.fromEntries(at < 0 ? entries : entries.slice(0, at));
    const peer = exchange.peer === PROXY ? undefined : exchange.peer;
    return { kind, data: { peer, id, ...head, checked, ...data, headers } };
  }

  private compact(logged: readonly Logged[]): void {
    const [opening, answer] = logged;
    // An "accept" without headers says nothing.
    if (answer?.message?.event === 'accept' && !answer.message.headers) answer.message = undefined;
    if (opening?.message) protocolOf(opening.message.kind).compact?.(logged, this.placeholders);
  }
}

/** Those that need an id, since a reader takes an event without one for the latest exchange's. */
function overlapping(exchanges: readonly Exchange[]): Exchange[] {
  let reach = 0;
  return exchanges.filter((exchange, index) => {
    const overlaps = index < reach || exchange.reach > index + 1;
    reach = Math.max(reach, exchange.reach);
    return overlaps;
  });
}
