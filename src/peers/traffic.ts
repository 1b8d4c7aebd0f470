import type { Server } from 'node:net';
import { messageOf } from '../base/display';
import { errorAt, warningAt, type Place, type Problem } from '../base/source';
import { mapStrings } from '../base/values';
import { SentValues } from '../compare/sent-values';
import type { Amendment } from '../model/amendment';
import { placeOfCommand, stepAt, type Fixture } from '../model/fixture';
import type { Message } from '../model/message';
import type { Miss } from '../model/new-call';
import type { ReplyLink } from '../model/replies';
import type { TrafficFault } from '../model/run';
import type { Mask } from '../model/schema';
import { describePeer, PROXY } from '../model/traffic';
import type { Additions } from '../os/additions';
import type { Placeholders } from '../project/placeholders';
import { placeInConfig, type Project } from '../project/project';
import { peersAndProxy, usesProxy } from '../project/proxy-config';
import { mayBeCredential } from '../secrets/early';
import { TrafficCredentials } from './credentials';
import { DEAD_LINE, type Caller, type Line, type StandIn } from './line';
import type { ForeignLinks } from './links/foreign';
import type { Route } from './links/routes';
import { Log, type Entry } from './log';
import { Matcher } from './matcher';
import { startPeer, type PeerSite } from './peer';
import { Port } from './port';
import { Replying } from './replying';
import { Script } from './script';
import { storedMessage } from './stored';
import { describeUncalled } from './uncalled';

/**
 * What answers the program. A recording replays the steps before the one at `from`. A `patient` replay is of a program
 * that Retake has not started: it waits for a message without limit, and goes on after a call that it refused.
 */
export type TrafficMode =
  { kind: 'replay'; amending?: Amending; patient?: boolean } | { kind: 'record'; from: number };

/** A request whose fields differ is then answered all the same. */
export interface Amending {
  /** Requests are compared as they are spelt, and not by what they mean. */
  exact: boolean;
  note(amendment: Amendment): void;
  /** Set where calls may be added. The first request that is refused then ends the run. */
  noteMiss?: (miss: Miss) => void;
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
  /** Only for a recording whose requests a script hears. */
  replyLink?: ReplyLink;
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
  /** Of the current step, unless that is recorded. */
  private script: Script | undefined;
  /** An exchange may outlast its step. */
  private readonly scripts: Script[] = [];
  private firstFault: TrafficFault | undefined;
  private step = 0;
  private readonly log: Log | undefined;
  private readonly replying: Replying | undefined;
  /** What each stored message of a replay was made from. */
  private readonly unstored = new WeakMap<Message, Message>();
  private readonly called = new Set<string>();
  private readonly credentials: TrafficCredentials;
  private readonly sentValues: SentValues;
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
      mode.kind === 'record' ? mode.from : Infinity,
    );
    if (mode.kind === 'record')
      this.log = new Log(
        placeholders,
        (why) => this.fail(undefined, why),
        (peer, exchanges) => this.peerNamed(peer).standIn.tidy?.(exchanges),
        (peer) => this.peerNamed(peer).matcher,
      );
    this.replying = site.replyLink && new Replying(site.replyLink, placeholders);
    this.sentValues = new SentValues(site.masks);
    this.script = this.scriptFor(0);
  }

  /** From now on calls are that step's. The first has begun already, so that `setup` can make calls too. */
  beginStep(index: number): void {
    if (index === this.step) return;
    this.step = index;
    this.script = this.scriptFor(index);
  }

  private scriptFor(index: number): Script | undefined {
    const [{ mode, site }, { project, placeholders }] = [this, this.site];
    if (mode.kind === 'record' && index >= mode.from) return undefined;
    const amending = mode.kind === 'replay' ? mode.amending : undefined;
    const patient = mode.kind === 'replay' && mode.patient;
    const script: Script = new Script(stepAt(this.fixture, index), project, {
      patient,
      onRequest:
        amending &&
        (({ call, event, message }, actual) => {
          const differences = this.peerNamed(call.peer)
            .matcher.differences(message, actual, amending.exact)
            .filter((difference) => !mayBeCredential(difference));
          if (differences.length > 0)
            amending.note({ eventIndex: event.index, call: call.name, actual, differences });
        }),
      onMiss: amending?.noteMiss && ((miss) => amending.noteMiss?.({ ...miss, step: index })),
      placeholders,
      sentValues: this.sentValues,
      matcherOf: (peer) => this.peerNamed(peer).matcher,
      storeAgain: (actual) => storedMessage(this.unstored.get(actual) ?? actual, placeholders),
      isBusy: () => site.isBusy(),
      onFault: () => {
        // Its ordinal counts the traffic of its own step.
        this.firstFault ??=
          script === this.script ? script.fault : script.fault && { ...script.fault, ordinal: undefined };
        if (!patient) this.grace ??= setTimeout(() => this.ending.abort(), amending?.noteMiss ? 0 : GRACE_MS);
      },
    });
    this.scripts.push(script);
    return script;
  }

  /** Aborts when there is no point in letting the program go on. */
  get signal(): AbortSignal {
    return this.ending.signal;
  }

  /** Once the peers have started. */
  get additions(): Additions[] {
    return [...this.peers.values()].flatMap(({ standIn }) => standIn.additions ?? []);
  }

  /** The first request that was not as recorded. */
  get fault(): TrafficFault | undefined {
    return this.reported(this.firstFault);
  }

  async start(): Promise<void> {
    const { site } = this;
    const routes: Route[] = [];
    const proxied = usesProxy(this.fixture, site.project.config);
    const peers = proxied ? peersAndProxy(site.project.config, this.fixture) : site.project.config.peers;
    const { env, overrideEnv } = site.project.config;
    const givenVariables = [env, overrideEnv, ...this.fixture.steps.map((step) => step.env)].flatMap((each) =>
      Object.keys(each ?? {}),
    );
    for (const [name, config] of Object.entries(peers ?? {})) {
      try {
        const port = new Port(await site.listen());
        this.ports.push(port);
        const peerSite: PeerSite = {
          ...site,
          routes,
          proxied,
          hasBrowser: this.fixture.metadata.browser !== undefined,
          givenVariables,
          replayed: () => this.script && this.fixture,
          records: this.mode.kind === 'record',
          isScripted: () => this.replying?.isScripted(name) ?? false,
          dial: (opening, caller) => this.dial(name, opening, caller),
          compareUnmade: (opening) => {
            const redacted = this.credentials.watch(name, opening)(opening);
            return this.script?.compareUnmade(name, storedMessage(redacted, site.placeholders)) ?? [];
          },
          fail: (why, place) => this.fail(name, why, place),
          warnLater: (why) => this.warnings.push(why),
        };
        const standIn =
          name === PROXY
            ? (await import('./proxy/start')).startProxy(config, port, peerSite, (call) =>
                this.replying?.noteExempt(call),
              )
            : await startPeer(name, config, port, peerSite);
        const credentials = this.credentials.addPeer(name, config);
        const matcher = new Matcher(
          config,
          site.masks,
          credentials,
          (each) => standIn.normalise?.(each) ?? each,
          this.fixture.metadata,
        );
        this.peers.set(name, { standIn, matcher });
      } catch (error) {
        this.fail(name, `${describePeer(name)} cannot start: ${messageOf(error)}`);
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

  /** To be awaited once a step has ended, and before anything of it is stored or judged. */
  async drain(): Promise<void> {
    await Promise.all(this.ports.map((port) => port.drain()));
    for (const { standIn } of this.peers.values()) await standIn.settle?.();
    if (this.step < this.fixture.steps.length - 1) return;
    this.warnings.push(
      ...this.credentials.conclude((peer) => this.peerNamed(peer).standIn),
      ...describeUncalled(this.fixture, this.site.project, this.called, this.mode.kind === 'record'),
    );
  }

  /** After `drain`, it returns what tells how the step differs though it has no `fault`. Later steps may show more credentials. */
  conclusion(): () => TrafficFault | undefined {
    const { script } = this;
    return () => this.reported(script?.conclude());
  }

  close(): void {
    clearTimeout(this.grace);
    this.replying?.close();
    for (const script of this.scripts) script.stop();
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
    const { standIn, matcher } = this.peerNamed(name);
    const { placeholders } = this.site;
    const redact = this.credentials.watch(name, opening);
    this.called.add(name);
    if (!this.script) {
      const forward = (each: Caller) => standIn.forward(opening, each);
      const { log, replying } = this;
      if (!log || !replying) return log?.tap(name, opening, caller, forward, redact) ?? DEAD_LINE;
      const fieldsOf = (message: Message) => matcher.fieldsOf(message);
      const answerer = standIn.answerer(opening);
      return replying.connect({ peer: name, opening, answerer, redact, fieldsOf, forward }, caller, log);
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
    if (!peer) throw new Error(`${describePeer(name)} was called before it had started. Run it again.`);
    return peer;
  }

  private fail(name: string | undefined, why: string, at?: Place): void {
    const key = name === undefined ? ['peers'] : ['peers', name];
    const place = at ?? (name === PROXY ? undefined : placeInConfig(this.site.project, key));
    this.problem ??= errorAt(
      place ?? placeOfCommand(this.fixture),
      this.site.placeholders.redactor.hide(why),
    );
    this.ending.abort();
  }
}
