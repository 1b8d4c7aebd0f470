import type { Socket } from 'node:net';
import type { Place } from '../base/source';
import type { Fixture } from '../model/fixture';
import type { Message } from '../model/message';
import type { Additions } from '../os/additions';
import type { PeerConfig, Upstream } from '../project/peer-config';
import type { Placeholders } from '../project/placeholders';
import type { Project } from '../project/project';
import type { Answerer } from './answerer';
import type { Comparison } from './faults';
import type { Rewriter } from './links/rewriter';
import type { Route } from './links/routes';
import type { ProtocolName } from './protocols';

/*
 * A stand-in speaks a protocol to the program, and turns each exchange into messages on a line. It does not know
 * what is at the far end: the upstream when recording, the fixture when replaying.
 */

/** The program's end of one exchange. */
export interface Caller<Kind extends ProtocolName = ProtocolName> {
  deliver(message: Message<Kind>): void;
  /** Ends the exchange at once, with an error that a client does not retry. */
  refuse(reason: string): void;
}

/** The far end of one exchange. */
export interface Line<Kind extends ProtocolName = ProtocolName> {
  send(message: Message<Kind>): void;
  /** The program has gone. */
  hangUp(): void;
}

/** Opens an exchange with its first message. It may call `caller` before it returns. */
export type Dial<Kind extends ProtocolName = ProtocolName> = (
  opening: Message<Kind>,
  caller: Caller<Kind>,
) => Line<Kind>;

export const DEAD_LINE: Line = { send: () => undefined, hangUp: () => undefined };

export interface Logged {
  atMs: number;
  message: Message | undefined;
  /** Nothing else happened since the message before it in its exchange. */
  adjacent: boolean;
}

/** What a stand-in is lent for one run. */
export interface PeerContext {
  name: string;
  config: PeerConfig;
  project: Project;
  placeholders: Placeholders;
  /** For files of its own. It goes when the run ends. */
  folder: string;
  /** The fixture whose answers are served. Undefined while a step is recorded. */
  replayed: () => Fixture | undefined;
  /** The names of the variables that the config or the fixture sets. */
  givenVariables: readonly string[];
  /** A path in the config as an absolute one. */
  resolve: (given: string) => string;
  route: Route;
  /** The recorded checksum for each that was computed anew. */
  checksums: Map<string, string>;
  /** What it serves, with `"tls": true`. */
  certificate: { key: string; cert: string } | undefined;
  /** Only when recording. `ca` is the content of `upstreamCert`. */
  upstream: (Upstream & { ca: string | undefined }) | undefined;
  /** Only when recording: a script answers in place of the upstream. */
  isScripted: () => boolean;
  dial: Dial;
  /** In a replay, how an opening differs from that of each call still to come, in their order. It opens no exchange. */
  compareUnmade: (opening: Message) => Iterable<Comparison>;
  /** Whether some process of the program is running, and not asleep. */
  isBusy(): boolean;
  /** Resets the TCP connection under a socket, which may be one of TLS. */
  reset(socket: Socket): void;
  /** Ends the run as errored. `why` is a sentence, and then its remedy. Its place is the peer, unless given. */
  fail(why: string, place?: Place): void;
  /** Says what the run did not check or keep, and goes on. */
  warn(why: string): void;
}

/** What a `stand-in.ts` exports. It is loaded only for a run that has such a peer. */
export interface StandInModule {
  /** It throws what a user can correct. */
  start: (peerContext: PeerContext) => StandIn | Promise<StandIn>;
  /** Absent if its messages hold no links to an upstream. */
  rewriter?: Rewriter;
}

/** One peer's protocol, for one run. */
export interface StandIn {
  accept(socket: Socket): void;
  /** What leads the program to it, if the user need not. */
  additions?: Additions;
  /** Takes an exchange to `post.upstream`. */
  forward: Dial;
  /** For the exchange that this message opens. */
  answerer(opening: Message): Answerer;
  /** A stored message from the program in a form that is the same for all that mean the same. */
  normalise?(message: Message): Message;
  /** Awaited when the program has ended, for what `tidy` needs. */
  settle?(): Promise<void>;
  /** Rewrites the peer's exchanges once a recording is over. A message that is not to be stored becomes undefined. */
  tidy?(exchanges: readonly Logged[][]): void;
  close(): void;
}
