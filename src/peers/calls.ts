import { peersFor } from '../project/peer-config';
import type { Project } from '../project/project';
import { exchangesOf } from '../session/exchanges';
import type { Step } from '../session/exchanges';
import type { Fixture } from '../session/fixture';
import { callName, readMessage } from '../session/traffic';
import type { Message } from '../session/traffic';
import type { Caller } from './line';

export interface Cue extends Step {
  message: Message;
  call: Call;
  /** The step before it in its exchange. */
  previous: Cue | undefined;
  done: boolean;
}

/** A recorded exchange, and how far a replay has come with it. */
export class Call {
  readonly opening: Cue;
  readonly name: string;
  readonly cues: Cue[] = [];
  /** What the program has still to send, and to be sent. The next is last. */
  readonly awaited: Cue[];
  readonly answers: Cue[];
  caller: Caller | undefined;
  hungUp = false;

  constructor(
    fixture: Fixture,
    [first, ...rest]: readonly [Step, ...Step[]],
    readonly peer: string,
    readonly anyOrder: boolean,
    /** The ordinal after which an exchange does not overlap this one. */
    readonly end: number,
  ) {
    const add = (step: Step): Cue => {
      const message = readMessage(step.event);
      const cue = { ...step, message, call: this, previous: this.cues.at(-1), done: step.passive ?? false };
      this.cues.push(cue);
      return cue;
    };
    this.opening = add(first);
    const pending = rest.map(add).filter((cue) => !cue.done);
    this.awaited = pending.filter((cue) => cue.direction === 'out').reverse();
    this.answers = pending.filter((cue) => cue.direction === 'in').reverse();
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
export function isPast({ done, call }: Cue): boolean {
  return done || call.hungUp;
}
