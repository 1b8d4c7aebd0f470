import type { Server } from 'node:net';
import { messageOf } from '../base/display';
import { errorAt, warningAt, type Place, type Problem } from '../base/source';
import { mapStrings } from '../base/values';
import type { Amendment } from '../model/amendment';
import { placeOfCommand, type Fixture } from '../model/fixture';
import type { Message } from '../model/message';
import type { TrafficFault } from '../model/run';
import { formatOf, type Mask } from '../model/schema';
import { CONFIG_NAME } from '../project/config';
import type { Placeholders } from '../project/placeholders';
import { placeInConfig, type Project } from '../project/project';
import { mayBeCredential } from '../secrets/early';
import { TrafficCredentials } from './credentials';
import { DEAD_LINE, type Caller, type Line, type StandIn } from './line';
import type { ForeignLinks } from './links/foreign';
import { Route } from './links/routes';
import { Log, type Entry } from './log';
import { Matcher } from './matcher';
import { startPeer } from './peer';
import { Port } from './port';
import { Script } from './script';
import { storedMessage } from './stored';
import { describeUncalled } from './uncalled';

/** What answers the program. */
export type TrafficMode = { kind: 'replay'; amending?: Amending } | { kind: 'record' };

/** A request whose fields differ is then answered all the same. */
export interface Amending {
  /** Requests are compared as they are spelt, and not by what they mean. */
  exact: boolean;
  note(amendment: Amendment): void;
}

export interface TrafficSite {
  project: Project;
  placeholders: Placeholders;
  masks: readonly Mask[];
  /** For certificates. */
  folder: string;
  /** Opens a port where the program can reach it. */
  listen(): Promise<Server>;
  foreignLinks?: ForeignLinks;
  isBusy(): boolean;
  warn(problem: Problem): void;
}

interface Peer {
  standIn: StandIn;
  matcher: Matcher;
}

/** A program that has had its error gets this long to report it. The verdict is already known. */
const GRACE_MS = 2000;

/** All the peers of one run. */
export class Traffic {
  /** Why the run cannot be trusted. */
  problem: Problem | undefined;
  private readonly ending = new AbortController();
  private readonly peers = new Map<string, Peer>();
  private readonly ports: Port[] = [];
  private readonly script: Script | undefined;
  private readonly log: Log | undefined;
  /** What each stored message of a replay was made from. */
  private readonly unstored = new WeakMap<Message, Message>();
  private readonly called = new Set<string>();
  private readonly credentials: TrafficCredentials;
  /** They wait for the end, when every credential that they may quote is known. */
  private readonly warnings: string[] = [];
  private grace: NodeJS.Timeout | undefined;

  constructor(
    private readonly fixture: Fixture,
    private readonly mode: TrafficMode,
    private readonly site: TrafficSite,
  ) {
    const { project, placeholders } = site;
    this.credentials = new TrafficCredentials(
      fixture,
      project,
      placeholders.redactor,
      mode.kind === 'record',
    );
    if (mode.kind === 'record')
      this.log = new Log(
        placeholders,
        (why) => this.fail(undefined, why),
        (peer, exchanges) => this.peerNamed(peer).standIn.tidy?.(exchanges),
        (peer) => this.peerNamed(peer).matcher,
      );
    else {
      const { amending } = mode;
      this.script = new Script(fixture, project, {
        onRequest:
          amending &&
          (({ call, event, message }, actual) => {
            const differences = this.peerNamed(call.peer)
              .matcher.differences(message, actual, amending.exact)
              .filter((difference) => !mayBeCredential(difference));
            if (differences.length > 0)
              amending.note({ eventIndex: event.index, call: call.name, actual, differences });
          }),
        placeholders,
        matcherOf: (peer) => this.peerNamed(peer).matcher,
        storeAgain: (actual) => storedMessage(this.unstored.get(actual) ?? actual, placeholders),
        isBusy: () => site.isBusy(),
        onFault: () => (this.grace = setTimeout(() => this.ending.abort(), GRACE_MS)),
      });
    }
  }

  /** Aborts when there is no point in letting the program go on. */
  get signal(): AbortSignal {
    return this.ending.signal;
  }

  /** The first request that was not as recorded. */
  get fault(): TrafficFault | undefined {
    return this.reported(this.script?.fault);
  }

  async start(): Promise<void> {
    const { site } = this;
    const routes: Route[] = [];
    for (const [name, config] of Object.entries(site.project.config.peers ?? {})) {
      try {
        const port = new Port(await site.listen());
        this.ports.push(port);
        const standIn = await startPeer(name, config, port, {
          ...site,
          routes,
          fixture: this.script && this.fixture,
          dial: (opening, caller) => this.dial(name, opening, caller),
          fail: (why, place) => this.fail(name, why, place),
          warnLater: (why) => this.warnings.push(why),
        });
        const credentials = this.credentials.addPeer(name, config);
        const matcher = new Matcher(
          config,
          site.masks,
          credentials,
          (each) => standIn.normalise?.(each) ?? each,
          formatOf(this.fixture.metadata),
        );
        this.peers.set(name, { standIn, matcher });
      } catch (error) {
        this.fail(name, `peer "${name}" cannot start: ${messageOf(error)}`);
        return;
      }
    }
  }

  /** In a replay, whether all that was recorded before an event has happened again. */
  isConsumedBefore(eventIndex: number): boolean {
    return this.script?.isConsumedBefore(eventIndex) ?? true;
  }

  /** The program has been given input: in a replay, that of this event. Answers recorded after it wait for this. */
  gaveInput(eventIndex = -1): void {
    this.script?.gaveInput(eventIndex);
    this.log?.gaveInput();
  }

  /** In a recording, tells of each message as it passes. */
  listen(listener: (entry: Entry) => void): void {
    this.log?.listen(listener);
  }

  /** To be awaited once the program has ended, and before anything of it is stored or judged. */
  async drain(): Promise<void> {
    await Promise.all(this.ports.map((port) => port.drain()));
    for (const { standIn } of this.peers.values()) await standIn.settle?.();
    this.warnings.push(
      ...this.credentials.conclude((peer) => this.peerNamed(peer).standIn),
      ...describeUncalled(this.fixture, this.site.project, this.called, this.mode.kind === 'record'),
    );
  }

  /** After `drain`: how a replay with no `fault` differs all the same. */
  conclude(): TrafficFault | undefined {
    return this.reported(this.script?.conclude());
  }

  close(): void {
    clearTimeout(this.grace);
    this.script?.stop();
    for (const port of this.ports) port.close();
    for (const { standIn } of this.peers.values()) standIn.close();
    const { fixture, site } = this;
    for (const why of this.warnings.splice(0))
      site.warn(warningAt(placeOfCommand(fixture), site.placeholders.redactor.hide(why)));
  }

  /** Without the credentials that later requests have shown. No amend can write, and no replay compare, what may be one. */
  private reported(fault: TrafficFault | undefined): TrafficFault | undefined {
    const shown = mapStrings(fault, (text) => this.site.placeholders.redactor.hide(text, 'request'));
    return shown?.differences?.some((each) => mayBeCredential(each))
      ? { ...shown, differences: undefined }
      : shown;
  }

  private dial(name: string, opening: Message, caller: Caller): Line {
    const guarded = <T>(work: () => T): T | undefined => {
      try {
        return work();
      } catch (error) {
        this.fail(name, messageOf(error));
        return undefined;
      }
    };
    const guardedCaller: Caller = {
      deliver: (message) => guarded(() => caller.deliver(message)),
      refuse: (reason) => caller.refuse(reason),
    };
    const line = guarded(() => this.connect(name, opening, guardedCaller)) ?? DEAD_LINE;
    return { send: (message) => guarded(() => line.send(message)), hangUp: () => line.hangUp() };
  }

  private connect(name: string, opening: Message, caller: Caller): Line {
    const { standIn } = this.peerNamed(name);
    const { project, placeholders } = this.site;
    const redact = this.credentials.watch(name, opening);
    this.called.add(name);
    if (!this.script) {
      const forward = (each: Caller) => {
        if (project.config.peers?.[name]?.upstream !== undefined) return standIn.forward(opening, each);
        throw new Error(
          `the program called peer "${name}", which has no "upstream" to record from. Give it one in ${CONFIG_NAME}.`,
        );
      };
      return this.log?.tap(name, opening, caller, forward, redact) ?? DEAD_LINE;
    }
    const stored = (message: Message) => {
      const redacted = redact(message);
      const result = storedMessage(redacted, placeholders);
      this.unstored.set(result, redacted);
      return result;
    };
    const line = this.script.dial(name, stored(opening), {
      deliver(message) {
        redact(message);
        caller.deliver(message);
      },
      refuse: (reason) => caller.refuse(reason),
    });
    return { send: (message) => line.send(stored(message)), hangUp: () => line.hangUp() };
  }

  private peerNamed(name: string): Peer {
    const peer = this.peers.get(name);
    if (!peer) throw new Error(`peer "${name}" was called before it had started. Run it again.`);
    return peer;
  }

  private fail(name: string | undefined, why: string, at?: Place): void {
    const place = at ?? placeInConfig(this.site.project, name === undefined ? ['peers'] : ['peers', name]);
    this.problem ??= errorAt(
      place ?? placeOfCommand(this.fixture),
      this.site.placeholders.redactor.hide(why),
    );
    this.ending.abort();
  }
}
