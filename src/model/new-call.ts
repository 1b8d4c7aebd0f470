import type { ProtocolName } from '../peers/protocols';
import type { Difference } from './amendment';
import type { NewEvent } from './draft';
import type { Message } from './message';

/** Something that the program sent, and that no recorded message matches. */
export interface Miss {
  step: number;
  /** The index of the event that it came after, which is one before the step's first if it came before all. */
  after: number;
  peer: string;
  call: string;
  /** The recorded message that it was taken for. Without one, the replay ended here. */
  instead?: { eventIndex: number; message: Message };
  /** It starts an exchange. */
  opens: boolean;
  /** As the fixture would store it. */
  request(): Message;
  /** Equal for requests that one response answers, in any fixture. */
  identity(): string;
  /** Undefined if only a replay can tell. */
  differences(recorded: Message): Difference[] | undefined;
  /** Whether the placeholder of this name has a value in the fixture. */
  knows(placeholder: string): boolean;
}

/** The events of one exchange, to go after the event at the index `after`. */
export interface Insertion extends Pick<Miss, 'step' | 'after'> {
  events: readonly NewEvent[];
}

/** A recorded exchange that another fixture may take. It is plain data, since it is sent to workers. */
export interface Donor {
  kind: ProtocolName;
  peer: string;
  call: string;
  /** The data of its events, as a JSON list. */
  events: string;
  /** What counts of its answers, as JSON. Donors agree if this is equal. */
  answer: string;
  /** The program sends more than its first message. */
  isDialogue: boolean;
  /** The names of the secrets that its answers were the first to show. */
  issued: string[];
  origins: [Origin, ...Origin[]];
}

export interface Origin {
  path: string;
  /** From 1. */
  line: number;
}

/** A request that donors answer in several ways, or in none. */
export interface Question {
  /** Equal in all fixtures that one answer serves. */
  id: string;
  call: string;
  /** What the program sends, ready to show. */
  request: string;
  options: { id: string; summary: string; origins: Origin[] }[];
  /** A response for a person to complete. */
  draft: string;
  /** What is wrong with the response that they gave. */
  problem?: string;
}

/** The id of an option, or a response as the JSON of one event's data or of a list of them. */
export type Answer = { option: string } | { response: string };

export interface AddedCall {
  call: string;
  /** Undefined if a person gave the response. */
  origin?: Origin;
}

/** What new calls are answered from. */
export interface Supply {
  donors: readonly Donor[];
  /** By the id of their question. */
  answers: ReadonlyMap<string, Answer>;
}
