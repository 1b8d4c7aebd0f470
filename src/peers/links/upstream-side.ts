import { headerOf, type Message } from '../../model/message';
import type { Dial, PeerContext } from '../line';
import { LOOPBACK } from '../port';
import { cookieForPeer, cookiesForUpstream } from '../web/cookies';
import { signatureOf } from '../web/signatures';
import { MAY_HOLD_LINK, mayBeFollowed } from './foreign';
import { mapReferences } from './references';
import type { Rewriter } from './rewriter';
import { routeFor, startOfOpenLink, type Route } from './routes';
import { originOf, replaceLinks, type Link } from './spelling';

const HOSTS_NAMED = 3;

/** In a recording, lets the upstream see its own addresses, and the program and the fixture the peers'. */
export class UpstreamSide {
  /** The origins that bodies link to and no peer stands for. */
  private readonly foreign = new Set<string>();

  constructor(
    private readonly peerContext: PeerContext,
    /** Of all peers, this one first. */
    private readonly routes: () => readonly Route[],
    private readonly rewriter: Rewriter,
    /** Undoes what the program was served in a form of this run. */
    private readonly reverse: (text: string) => string,
  ) {}

  wrap(forward: Dial): Dial {
    return (opening, caller) => {
      const signature = signatureOf(opening);
      const answer = this.answers(opening, (message) => caller.deliver(message));
      const login = headerOf(opening.headers, 'authorization');
      const deliver = (message: Message) => {
        if (login && headerOf(message.headers, 'location'))
          this.peerContext.route.redirectedLogins.add(login);
        const isRefusal = 'status' in message && (message.status === 401 || message.status === 403);
        if (signature === 'host' || (signature && isRefusal)) this.warnOfSignature();
        answer(message);
      };
      const line = forward(this.forUpstream(opening, !!signature), { ...caller, deliver });
      return { send: (message) => line.send(this.forUpstream(message, false)), hangUp: () => line.hangUp() };
    };
  }

  /** Once the program has ended. */
  warnOfForeignLinks(): void {
    const { peerContext, foreign } = this;
    if (foreign.size === 0 || peerContext.project.config.network === 'isolated') return;
    const named = [...foreign].slice(0, HOSTS_NAMED).join(', ') + (foreign.size > HOSTS_NAMED ? ', …' : '');
    peerContext.warn(
      `the answers of peer "${peerContext.name}" link to ${named}, for which there is no peer. A call to such a link is not recorded, and a replay refuses it. If the program makes one, add a peer with that "upstream" and record again.`,
    );
  }

  private forUpstream(message: Message, isSigned: boolean): Message {
    const inText = (text: string, withPath = true) =>
      replaceLinks(this.reverse(text), (link) =>
        this.routes()
          .find((route) => route.isPeer(link))
          ?.toUpstream(link, withPath),
      );
    const unlessSigned = (text: string, withPath?: boolean) => {
      const changed = inText(text, withPath);
      if (isSigned && changed !== text) this.warnOfSignature();
      return isSigned ? text : changed;
    };
    let result = message;
    this.rewriter(
      {
        mayHold: (text) => text.includes(LOOPBACK) || /localhost/i.test(text) || this.reverse(text) !== text,
        inText: (text) => unlessSigned(text),
        inHeader: (name, value) => {
          if (name === 'authorization' && this.isForAnotherHost(value, message)) return [];
          return name === 'cookie'
            ? cookiesForUpstream(value, this.peerContext.route, this.routes()).map((each) =>
                unlessSigned(each),
              )
            : unlessSigned(value, !name.endsWith('origin'));
        },
        onKept: (what) =>
          this.peerContext.warn(
            `the program sent peer "${this.peerContext.name}" a peer's address in ${what}, so the upstream saw that address and not its own. Check its answer.`,
          ),
        checksums: 'request',
      },
      (rewritten) => (result = rewritten),
    )(message);
    if (result.path === undefined) return result;
    const path = this.peerContext.route
      .upstreamPath(result.path)
      .replace(/\?.*/s, (query) => unlessSigned(query));
    return { ...result, path };
  }

  /**
   * Go's client keeps a login along a redirect within one host, which all peers share. It names the redirect in
   * `Referer`. A client that does not, such as Python's urllib, sends its login to any host.
   */
  private isForAnotherHost(login: string, { headers }: Message): boolean {
    const referer = headerOf(headers, 'referer') ?? '';
    const from = this.routes().find(
      ({ address }) => referer.includes(`//${address}/`) || referer.endsWith(address),
    );
    return (
      !!from?.redirectedLogins.has(login) &&
      !`.${this.peerContext.route.hostname}`.endsWith(`.${from.hostname}`)
    );
  }

  private answers(opening: Message, pass: (message: Message) => void): (message: Message) => void {
    const { peerContext } = this;
    const toPeers = (text: string, withPath = true, onForeign?: (link: Link) => void) =>
      replaceLinks(text, (link) => {
        const route = routeFor(link, this.routes());
        if (!route) onForeign?.(link);
        return route?.toPeer(link, withPath);
      });
    const noteForeign = (link: Link) => {
      if (
        mayBeFollowed(link) &&
        !this.routes().some((route) => route.isPeer(link) || route.leadsToProxy(link))
      )
        this.foreign.add(originOf(link));
    };
    const asked = opening.path;
    return this.rewriter(
      {
        mayHold: (text) => MAY_HOLD_LINK.test(text),
        inText: (text) => toPeers(text, true, noteForeign),
        inHeader(name, value) {
          if (asked === undefined) return toPeers(value);
          if (name === 'set-cookie') return cookieForPeer(toPeers(value), peerContext.route);
          const resolved = mapReferences(name, value, (reference) =>
            relative(reference, asked, peerContext.route),
          );
          return toPeers(resolved, !name.endsWith('origin'));
        },
        startOfOpen: (text) => startOfOpenLink(text, this.routes()),
        onKept: (what) => peerContext.warn(keptLinkWarning(peerContext.name, what)),
      },
      pass,
    );
  }

  private warnOfSignature(): void {
    this.peerContext.warn(
      `the program signs its requests to peer "${this.peerContext.name}". A signature that covers the peer's address does not hold for the upstream, and Retake cannot sign anew. If the upstream refuses them, record with --proxy in place of the peer, or from a server that checks no signature.`,
    );
  }
}

export function keptLinkWarning(name: string, what: string): string {
  return `peer "${name}" serves an upstream's address in ${what}, which cannot be rewritten, so a program that follows it calls the live server. To rule that out, set "network": "isolated".`;
}

/** A reference with no host, such that from the peer's path `asked` it leads where the upstream meant. */
function relative(reference: string, asked: string, route: Route): string {
  if (route.basePath === '' || /^(?:[a-z][\w+.-]*:|\/\/|[?#])/i.test(reference)) return reference;
  if (reference.startsWith('/')) return route.peerPath(reference);
  const from = (path: string) => new URL(reference, `http://peer${path}`).href.slice('http://peer'.length);
  const meant = route.peerPath(from(route.upstreamPath(asked)));
  return meant === from(asked) ? reference : meant;
}
