import type { Fields } from '../model/copy-differences';
import type { ExchangeEvent, Role } from '../model/exchanges';
import type { EventOf, Fixture } from '../model/fixture';
import type { Message, MessageFields } from '../model/message';
import type { Placeholders } from '../project/placeholders';
import type { Rewrite } from '../secrets/fields';
import type { Logged } from './line';
import type { ProtocolName } from './protocols';

/** What a protocol's events mean and how they are matched. It does no I/O, so every layer may ask it. */
export interface Protocol<Kind extends ProtocolName = ProtocolName, Schema = unknown> {
  /** The folder in `peers/` whose `stand-in.ts` serves it. Peers with one stand-in take each other's exchanges. */
  standIn: string;
  /** Those that an upstream's URL may have. The first is also the peer's own. Absent if a peer stands for a program on PATH. */
  schemes?: readonly [string, ...string[]];
  /** Set if its clients are given a bare `host:port`: the scheme that is then meant. */
  impliedScheme?: string;

  /** Of an event's `data`. */
  schema: Schema;
  /** `chunked`: one may span several messages. `encoded`: it is no text, and is stored as a decoded `payload`. */
  bodies: 'whole' | 'chunked' | 'encoded';
  roleOf(event: EventOf<Kind>, fixture: Fixture): Role;
  /** Why an event cannot follow these steps, as the rest of a sentence about it. */
  findMisfit?(data: MessageFields<Kind>, steps: readonly ExchangeEvent[]): string | undefined;
  /** Set if every event names the operation of its exchange. One operation never passes for another. */
  operationOf?(data: MessageFields<Kind>): string;
  /** What an exchange is called, given its first step. */
  callName(opening: MessageFields<Kind>): string;
  describe(data: MessageFields<Kind>): Description;

  /** A message from the wire as a fixture stores it. `restore` puts placeholders into a text. */
  store(live: Message<Kind>, restore: (text: string) => string): Message<Kind>;
  /** A stored message as it goes over the wire. `more` says whether further answers follow it. */
  serve(stored: Message<Kind>, expand: (text: string) => string, more: boolean): Message<Kind>;
  /** Leaves of a recorded exchange as few events as serve the same. Those that go lose their message. */
  compact?(logged: readonly Logged[], placeholders: Placeholders): void;
  /** What a replay answers at once to a recorded message, where the fixture need not say so. It then waits for `awaited`. */
  impliedAnswer?(
    recorded: Message<Kind>,
    second: Message | undefined,
    awaited: Message | undefined,
  ): Message<Kind> | undefined;
  /** Passes the named values that only this protocol has through `rewrite`. `isListed`: the peer's `credentials` has that name. */
  rewriteFields?(
    live: Message<Kind>,
    opening: Message<Kind>,
    rewrite: Rewrite,
    isListed: (name: string) => boolean,
  ): Message<Kind>;

  /** What counts of a stored message from the program but its headers, as named fields. */
  requestFields(message: Message<Kind>, rules: RequestRules): object;
  /** What counts of an answer's content, when recording again. */
  answerFields(message: Message<Kind>): object;
  /** The fields that a recorded message leaves open, spelt as in `ignore`. */
  unspecified?(recorded: Message<Kind>): string[];
  /** A request has `checked` even without headers, so that a header that it gains is compared. */
  alwaysChecked?: boolean;
  /** The program's "close" ends only what it sends, and the exchange goes on. */
  halfCloses?: boolean;
  /** Its clients may be unable to send headers, so that a `key` in this message is a credential and names no record. */
  isHandshake?(message: Message<Kind>): boolean;
  /** The data of the events of the simplest answer, for a person to complete. */
  blankAnswer(opening: Message<Kind>): object[];
  /** Keys of an opening that a fixture holds once for all its calls of that name. */
  storedOnce?: readonly string[];
  /** An event's data as format 1 spells it, or undefined if that cannot hold it. `message` is the same event. Absent if format 1 has no such events. */
  inFormat1?(data: Fields, message: Message<Kind>): Fields | undefined;
  /** What recording again has lost if the new run has no such step. Undefined for a step that may come and go. */
  lossOf(data: MessageFields<Kind>): string | undefined;
}

/** One step of an exchange, for a person. */
export interface Description {
  /** It is something that the program says. */
  outbound: boolean;
  words: (string | number | undefined)[];
  /** `broken`: the exchange ends here without an answer. `refused`: the answer is an error. */
  failure?: 'broken' | 'refused';
  /** Shorter forms of `words`: for the editor's outline, and for a label in the player. */
  outline?: string;
  label?: string;
  /** Shown in place of its content. */
  detail?: string;
  /** What it is called in a sentence, if not "message". */
  noun?: string;
  /** The server that it is for, if it says. */
  service?: string;
}

export interface RequestRules {
  /** What counts of the value of a header or a query key, which for a credential is not all of it. */
  comparable(name: string, value: string): string;
}
