import { decodeBytes } from '../base/bytes';
import { contentOfFile } from '../model/channels';
import type { Fixture } from '../model/fixture';
import type { Message } from '../model/message';
import { formatOf } from '../model/schema';
import { isOutbound, trafficOf } from '../model/traffic';
import { CONFIG_NAME } from '../project/config';
import type { PeerConfig } from '../project/peer-config';
import { secretsUsedBy } from '../project/placeholders';
import type { Project } from '../project/project';
import { Credentials, isSent, stringsOf } from '../secrets/credentials';
import { Findings, type Passage } from '../secrets/findings';
import { describeFindings, describeUnchecked } from '../secrets/listing';
import { mapMetadata } from '../secrets/metadata';
import type { Redactor } from '../secrets/redactor';
import type { Logged, StandIn } from './line';

interface Exchange {
  peer: string;
  logged: Logged[];
  watch: (message: Message) => Message;
}

/** The credentials in the traffic of one run, across its peers. */
export class TrafficCredentials {
  private readonly recording: boolean;
  private readonly findings: Findings;
  private readonly peers = new Map<string, Credentials>();
  /** Only a recording keeps these. */
  private readonly exchanges: Exchange[] = [];
  private readonly passed: { exchange: Exchange; logged: Logged }[] = [];

  constructor(
    private readonly fixture: Fixture,
    private readonly project: Project,
    private readonly redactor: Redactor,
    /** The index of the first step that is recorded. */
    from: number,
  ) {
    this.recording = from < fixture.steps.length;
    this.findings = new Findings(redactor, formatOf(fixture.metadata));
    if (from === 0) return;
    const [given, { issued, numbers }] = [secretsUsedBy(fixture, project), issuedIn(fixture)];
    redactor.reserve(
      [...given, ...issued],
      this.findings.format > 1 ? numbers.filter((name) => !given.includes(name)) : [],
    );
  }

  addPeer(peer: string, { credentials: names = [] }: PeerConfig): Credentials {
    const { allowCredentials: allowed = [] } = this.project.config;
    const credentials = new Credentials({ peer, names, allowed, recording: this.recording }, this.findings);
    this.peers.set(peer, credentials);
    return credentials;
  }

  /** Every message of the exchange is to pass through the result, before it is stored or compared. */
  watch(peer: string, opening: Message): (message: Message) => Message {
    const watch = this.peers.get(peer)?.watch(opening) ?? ((message: Message) => message);
    if (!this.recording) return watch;
    const exchange: Exchange = { peer, logged: [], watch };
    this.exchanges.push(exchange);
    return (live) => {
      const message = watch(live);
      const logged = { atMs: 0, message, adjacent: false };
      exchange.logged.push(logged);
      this.passed.push({ exchange, logged });
      return message;
    };
  }

  /** Once the program has ended, and before anything of it is stored. Returns what the user should know. */
  conclude(standInOf: (peer: string) => StandIn): string[] {
    if (!this.recording) return describeUnchecked(this.fixture, this.findings);
    // An encoded message has named fields only once its peer has tidied it.
    for (const peer of this.peers.keys()) {
      const calls = this.exchanges.filter((each) => each.peer === peer);
      if (calls.length > 0) standInOf(peer).tidy?.(calls.map(({ logged }) => logged));
    }
    for (const { exchange, logged } of this.passed)
      if (logged.message?.payload !== undefined) exchange.watch(logged.message);
    if (this.findings.all.size === 0) return [];
    return describeFindings(this.findings.settle(this.passages()), CONFIG_NAME);
  }

  private *passages(): Iterable<Passage> {
    // Recording again leaves the command as it is, with any value that it holds.
    const given = this.fixture.steps
      .filter(({ events }) => events.every(({ kind }) => kind === 'run'))
      .map(({ args, env }) => stringsOf([args, env]));
    mapMetadata(this.fixture.metadata, (text) => (given.push(text), text));
    yield { text: given.join('\n'), supplied: true };
    yield { text: this.redactor.inputSoFar(), supplied: true };
    const ends = new Map<Exchange, string>();
    for (const { exchange, logged } of this.passed) {
      if (!logged.message) continue;
      const { bytes = Buffer.alloc(0), ...rest } = logged.message;
      const supplied = !isSent(logged.message);
      // A value may be split between chunks.
      const body = (supplied ? (ends.get(exchange) ?? '') : '') + decodeBytes(bytes);
      if (supplied) ends.set(exchange, body.slice(-this.redactor.longestSpelling));
      yield { text: `${stringsOf(rest)}\n${body}`, supplied };
    }
  }
}

/** The names of the secrets that the fixture's servers send before its program does, and of those that are JSON numbers. */
function issuedIn(fixture: Fixture): { issued: string[]; numbers: string[] } {
  const isIssued = new Map<string, boolean>();
  const numbers = new Set<string>();
  for (const event of trafficOf(fixture)) {
    const text = JSON.stringify(event.data) + contentOfFile({ base64: event.data.base64 });
    for (const [, member, name = ''] of text.matchAll(/(\\" ?: ?)?\$\{secret\.(\w+)\}/g)) {
      if (!isIssued.has(name)) isIssued.set(name, !isOutbound(event));
      if (member && isIssued.get(name)) numbers.add(name);
    }
  }
  return { issued: [...isIssued].flatMap(([name, issued]) => (issued ? name : [])), numbers: [...numbers] };
}
