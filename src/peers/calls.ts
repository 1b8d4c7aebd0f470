import { exchangesOf } from '../model/exchanges';
import type { ExchangeEvent } from '../model/exchanges';
import type { Fixture } from '../model/fixture';
import type { Message } from '../model/message';
import { callName, readMessage } from '../model/traffic';
import { peersFor } from '../project/peer-config';
import type { Project } from '../project/project';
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
    fixture: Fixture,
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

/** The fixture's traffic must fit the config's peers. */
export function callsOf(fixture: Fixture, { config }: Project): Call[] {
  const exchanges = exchangesOf(fixture);
  if (!exchanges.ok) throw new Error(exchanges.problems[0].message);
  return exchanges.value.map(({ steps, ended }) => {
    const { kind, data } = steps[0].event;
    const [peer = ''] = peersFor(kind, data.peer, config.peers);
    const end = ended ? (steps.at(-1)?.ordinal ?? 0) : Infinity;
    return new Call(fixture, steps, peer, config.peers?.[peer]?.order === 'any', end);
  });
}

/** Whether nothing more will come of it. */
export function isPast({ done, call }: ScriptedMessage): boolean {
  return done || call.hungUp;
}
