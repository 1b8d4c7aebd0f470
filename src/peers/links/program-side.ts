import { escapeRegExp } from '../../base/patterns';
import type { Message } from '../../model/message';
import { FORMAT, formatOf } from '../../model/schema';
import { trafficOf } from '../../model/traffic';
import { DEAD_LINE, type Dial, type PeerContext } from '../line';
import { LOOPBACK } from '../port';
import { withRecordedChecksums } from '../web/checksums';
import { givenAt, unexpired, withoutAddedAge } from '../web/cookies';
import { addressBehind, detour, withoutDetours } from './detours';
import { MAY_HOLD_LINK, mayBeFollowed, type ForeignLinks } from './foreign';
import { mapReferences } from './references';
import type { Rewriter } from './rewriter';
import { routeFor, startOfOpenLink, type Route } from './routes';
import { COLON, replaceLinks, type Link } from './spelling';
import { keptLinkWarning } from './upstream-side';

/** A client passes over an alternative service whose protocol it does not know. */
const DISABLED = 'retake-disabled-';

/**
 * Sees to it that what a peer serves leads to no live server, whoever wrote the fixture. It acts in a recording as in
 * a replay, and `reverse` undoes it, so the fixture holds none of it.
 */
export class ProgramSide {
  /** The recorded checksum for each that was computed anew. */
  readonly checksums = new Map<string, string>();
  private readonly escapedAddress: RegExp;

  constructor(
    private readonly peer: Pick<PeerContext, 'name' | 'route' | 'replayed' | 'fail' | 'warn'>,
    /** Of all peers, this one first. */
    private readonly routes: () => readonly Route[],
    private readonly rewriter: Rewriter,
    private readonly foreign: ForeignLinks = { asRecorded: peer.replayed() === undefined },
  ) {
    const port = peer.route.address.slice(LOOPBACK.length + 1);
    this.escapedAddress = new RegExp(`(${escapeRegExp(LOOPBACK)}(?!:)${COLON})${port}(?!\\d)`, 'g');
  }

  readonly reverse = (text: string): string =>
    withRecordedChecksums(withoutAddedAge(withoutDetours(text)).replaceAll(DISABLED, ''), this.checksums);

  /** The placeholder of a peer's address stands only for the plain spelling. */
  withPortPlaceholder(text: string): string {
    return text.replace(this.escapedAddress, (_, host: string) => `${host}\${peer.${this.peer.name}.port}`);
  }

  wrap(dial: Dial): Dial {
    return (opening, caller) => {
      const behind = addressBehind(opening.path ?? '');
      const path = behind === undefined ? undefined : this.follow(behind);
      if (behind !== undefined && path === undefined) {
        caller.refuse('this address has no peer');
        return DEAD_LINE;
      }
      return dial(path === undefined ? opening : { ...opening, path }, {
        deliver: this.answers(opening, (message) => caller.deliver(message)),
        refuse: (reason) => caller.refuse(reason),
      });
    };
  }

  /** The path of a call by a detour. Undefined if a recording cannot keep the call. */
  private follow(address: string): string | undefined {
    const { peer } = this;
    const fixture = peer.replayed();
    const rest = address.replace(/^[^/]*\/\/[^/?]*\/?/, '/');
    const link = firstLink(address);
    const own = link && peer.route.isUpstream(link) ? peer.route.peerPath(rest) : undefined;
    if (own !== undefined && (!fixture || this.wasAsked(own))) return own;
    this.foreign.followed = true;
    // The program may have taken only the path of the address, and put it after the peer's.
    if (this.wasAsked(rest)) return rest;
    if (own !== undefined) return own;
    const base = `http${peer.route.upstream?.secure ? 's' : ''}://peer`;
    const url = URL.canParse(address, base) ? new URL(address, base) : undefined;
    const why = `the program followed an answer of peer "${peer.name}" to ${url?.origin ?? 'an address'}, which has no peer. ${remedyFor(url)}`;
    if (fixture) peer.warn(why);
    else peer.fail(why);
    return fixture && (url?.origin ?? '') + rest;
  }

  private wasAsked(path: string): boolean {
    const bare = (each: string | undefined) => each?.split('?', 1)[0];
    const fixture = this.peer.replayed();
    const events = fixture ? trafficOf(fixture) : [];
    return events.some(
      ({ data }) =>
        'path' in data && bare(data.path) === bare(path) && (data.peer ?? this.peer.name) === this.peer.name,
    );
  }

  private answers(opening: Message, pass: (message: Message) => void): (message: Message) => void {
    const { peer, foreign } = this;
    const routes = this.routes();
    const isPeers = (link: Link) => routes.some((route) => route.isPeer(link));
    const inText = (text: string) =>
      replaceLinks(text, (link) => {
        if (peer.route.leadsToProxy(link) && !routeFor(link, routes)) return undefined;
        const via = routeFor(link, routes) ?? (routes.some((each) => each.sharesHost(link)) && peer.route);
        if (via) return detour(link, via);
        if (foreign.asRecorded || !mayBeFollowed(link) || isPeers(link)) return undefined;
        foreign.served = true;
        return detour(link, peer.route);
      });
    const inReference = (reference: string) => {
      const [start, scheme = '', authority = ''] = /^(?:(\w+):)?\/\/([^/?#]*)/.exec(reference) ?? [];
      if (start === undefined || !/^(?:https?|wss?|ftps?|)$/i.test(scheme)) return reference;
      const link = firstLink(start);
      if (
        link &&
        link.rest === '' &&
        (isPeers(link) || routeFor(link, routes) || peer.route.leadsToProxy(link))
      )
        return reference;
      // Also for a host that no link can spell, such as one that is percent-encoded.
      const own = `${/^ws/i.test(scheme) ? 'ws' : 'http'}${peer.route.config.tls ? 's' : ''}:`;
      const path = `/.retake/${scheme || '-'}/${authority}${reference.slice(start.length)}`;
      return `${scheme && own}//${peer.route.address}${path}`;
    };
    const mayNameUpstream = (text: string) => routes.some((route) => route.mayBeNamedIn(text));
    let given: Message = opening;
    const rewrite = this.rewriter(
      {
        mayHold: (text) => (!foreign.asRecorded && MAY_HOLD_LINK.test(text)) || mayNameUpstream(text),
        inText,
        inHeader: (name, value) => {
          if (opening.path === undefined) return inText(value);
          if (name === 'alt-svc') return value.replace(/(?<=^|,\s*)(?=[\w%.-]+=")/g, DISABLED);
          if (name === 'set-cookie') return unexpired(inText(value), givenAt(given, peer.replayed()));
          return inText(mapReferences(name, value, inReference));
        },
        startOfOpen: (text) => startOfOpenLink(text, routes),
        onKept(what, content) {
          if (mayNameUpstream(content)) peer.warn(keptLinkWarning(peer.name, what));
        },
        checksums: formatOf(peer.replayed()?.metadata ?? { format: FORMAT }) < 2 ? 'format-1' : undefined,
      },
      pass,
    );
    return (message) => rewrite((given = message));
  }
}

function remedyFor(url: URL | undefined): string {
  if (!url || url.protocol.startsWith('ftp'))
    return 'No peer can stand for it, so keep the program from following it.';
  const peer = `{"protocol": "http", "upstream": "${url.origin.replace(/^ws/, 'http')}"}`;
  return `Add "${url.host.replace(/\W+/g, '-')}": ${peer} to "peers", and record again.`;
}

function firstLink(text: string): Link | undefined {
  const links: Link[] = [];
  replaceLinks(text, (link) => void links.push(link));
  return links[0];
}
