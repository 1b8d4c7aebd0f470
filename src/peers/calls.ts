import type { Parsed } from '../base/source';
import { exchangesOf, type ExchangeEvent } from '../model/exchanges';
import type { Fixture } from '../model/fixture';
import type { Message } from '../model/message';
import { callName, readMessage } from '../model/traffic';
import type { Config } from '../project/config';
import { peersOfCall } from '../project/peer-config';
import type { Caller } from './line';

export interface ScriptedMessage extends ExchangeEvent {
  message: Message;
  call: Call;
  /** The step before it in its exchange. */
  previous: ScriptedMessage | undefined;
  done: boolean;
}

/** A recorded exchange, and how far a replay has come with it. */
export class Call {
  readonly opening: ScriptedMessage;
  readonly name: string;
  readonly scriptedMessages: ScriptedMessage[] = [];
  /** What the program has still to send, and to be sent. The next is last. */
  readonly awaited: ScriptedMessage[];
  readonly answers: ScriptedMessage[];
  caller: Caller | undefined;
  hungUp = false;

  constructor(
    [first, ...rest]: readonly [ExchangeEvent, ...ExchangeEvent[]],
    readonly peer: string,
    readonly anyOrder: boolean,
    /** The ordinal after which an exchange does not overlap this one. */
    readonly end: number,
  ) {
    const add = (step: ExchangeEvent): ScriptedMessage => {
      const message = readMessage(step.event);
      const scripted = {
        ...step,
        message,
        call: this,
        previous: this.scriptedMessages.at(-1),
        done: step.passive ?? false,
      };
      this.scriptedMessages.push(scripted);
      return scripted;
    };
    this.opening = add(first);
    const pending = rest.map(add).filter((scripted) => !scripted.done);
    this.awaited = pending.filter((scripted) => scripted.direction === 'out').reverse();
    this.answers = pending.filter((scripted) => scripted.direction === 'in').reverse();
    this.name = callName(this.opening.message);
  }
}

/** The fixture's exchanges, each with the peer that serves it. A harness's traffic need not form any. */
export function callsOf(fixture: Fixture, peers: Config['peers']): Parsed<Call[]> {
  const exchanges = exchangesOf(fixture);
  if (!exchanges.ok) return exchanges;
  const calls = exchanges.value.map(({ steps, ended }) => {
    const { event } = steps[0];
    const [peer = event.data.peer ?? ''] = peersOfCall(event, peers);
    const end = ended ? (steps.at(-1)?.ordinal ?? 0) : Infinity;
    return new Call(steps, peer, peers?.[peer]?.order === 'any', end);
  });
  return { ok: true, value: calls };
}

/** Whether nothing more will come of it. */
export function isPast({ done, call }: ScriptedMessage): boolean {
  return done || call.hungUp;
}
