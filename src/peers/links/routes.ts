import { escapeRegExp } from '../../base/patterns';
import { upstreamOf, type PeerConfig, type Upstream } from '../../project/peer-config';
import { LOOPBACK } from '../port';
import { isLoopback } from '../proxy/addresses';
import { hostnameOf, isBare, SLASH, unescaped, type Link, type Replacement, type Target } from './spelling';

/** A peer's path that starts with this segment leads to the upstream's root, and not to its base path. */
const ROOT = '.retake-root';

const AT_ROOT = new RegExp(`^${SLASH}${escapeRegExp(ROOT)}`);
const AT_SLASH = new RegExp(`^${SLASH}`);
const IN_SEGMENT = String.raw`(?:[\w~@+-]|[.:]\w|%(?!2[2FfC3]|3[Ff]|252[Ff])\w\w)`;
const DEEPER = new RegExp(`^${SLASH}(?:${IN_SEGMENT}|[{$])`);

/** How the addresses of one peer and those of its upstream correspond. */
export class Route {
  readonly upstream: Upstream | undefined;
  readonly hostname: string | undefined;
  readonly basePath: string;
  /** In a recording, the domain of each `name=value` that the upstream has set. */
  readonly cookies = new Map<string, string>();
  /** In a recording, the `Authorization` of each request that the upstream has redirected. */
  readonly redirectedLogins = new Set<string>();
  private readonly endsInSlash: boolean;
  private readonly atBase: RegExp;
  private readonly named: RegExp | undefined;

  constructor(
    readonly name: string,
    readonly config: PeerConfig,
    /** The peer's own, as `host:port`. */
    readonly address: string,
    /** The run is behind the proxy. */
    private readonly proxied = false,
  ) {
    this.upstream = upstreamOf(config);
    this.hostname = this.upstream && hostnameOf(this.upstream.authority);
    this.named = this.upstream && new RegExp(hintOf(this.hostname ?? '', this.upstream.port), 'i');
    this.basePath = this.upstream?.basePath ?? '';
    this.endsInSlash = this.basePath === '' || !!config.upstream?.endsWith('/');
    this.atBase = new RegExp(`^${this.basePath.split('/').map(escapeRegExp).join(SLASH)}(?!${IN_SEGMENT})`);
  }

  isPeer({ hostname, port }: Target): boolean {
    return `${hostname}:${port}` === this.address;
  }

  /** Such a link needs no detour. */
  leadsToProxy({ scheme, hostname }: Target): boolean {
    return this.proxied && /^(?:https?|wss?|)$/.test(scheme) && !isLoopback(hostname);
  }

  /** A plain link to a TLS upstream counts. The reverse does not, since a redirect to TLS would never end. */
  isUpstream({ scheme, hostname, port }: Target): boolean {
    const { upstream } = this;
    if (!upstream || hostname !== this.hostname) return false;
    const meant = port ?? ((scheme ? isSecure(scheme) : upstream.secure) ? 443 : 80);
    return meant === upstream.port || (meant === 80 && upstream.port === 443);
  }

  /** A quick test, for the spellings that servers use. */
  mayBeNamedIn(text: string): boolean {
    return !!this.named?.test(text);
  }

  /** Other ports of loopback are other servers. */
  sharesHost({ hostname }: Target): boolean {
    return hostname === this.hostname && hostname !== LOOPBACK;
  }

  /** How many characters of a path of the upstream's are its base. Undefined if the peer needs `ROOT` to reach it. */
  baseLength(path: string): number | undefined {
    if (this.basePath === '') return 0;
    const base = this.atBase.exec(path)?.[0];
    if (base === undefined) return undefined;
    const rest = path.slice(base.length);
    return DEEPER.test(rest) || AT_SLASH.test(rest) === this.endsInSlash ? base.length : undefined;
  }

  peerPath(upstreamPath: string): string {
    const length = this.baseLength(upstreamPath);
    return length === undefined ? `/${ROOT}${upstreamPath}` : rooted(upstreamPath.slice(length));
  }

  upstreamPath(peerPath: string): string {
    if (AT_ROOT.test(peerPath)) return rooted(peerPath.replace(AT_ROOT, ''));
    // A client sends "/" for the peer's bare URL.
    return this.basePath + (this.endsInSlash ? peerPath : peerPath.replace(/^\/(?=\?|$)/, ''));
  }

  /** The peer's own address, in the link's spelling. */
  spell(link: Link): string {
    return link.respell(schemeLike(link, !!this.config.tls), this.address);
  }

  toPeer(link: Link, withPath: boolean): Replacement {
    const skip = withPath && hasPath(link) ? this.baseLength(link.rest) : 0;
    return { text: this.spell(link) + (skip === undefined ? link.spelt.slash + ROOT : ''), skip };
  }

  toUpstream(link: Link, withPath: boolean): Replacement | undefined {
    const { upstream } = this;
    if (!upstream) return undefined;
    const authority = isBare(link)
      ? upstream.authority.replace(/(?::\d+)?$/, `:${upstream.port}`)
      : undefined;
    const text = link.respell(schemeLike(link, upstream.secure), authority ?? upstream.authority);
    const root = AT_ROOT.exec(link.rest)?.[0];
    if (root !== undefined || !withPath || !hasPath(link)) return { text, skip: root?.length };
    return { text: text + this.basePath.replaceAll('/', () => link.spelt.slash) };
  }
}

/** The peer that a link to an upstream should lead to. Of equals it is the first. */
export function routeFor(link: Link, routes: readonly Route[]): Route | undefined {
  const protocol = link.scheme.replace(/s$/, '').replace(/^w$/, 'ws');
  const fit = (route: Route) =>
    (route.baseLength(link.rest) ?? -1) * 2 + Number(route.config.protocol === protocol);
  return routes.filter((route) => route.isUpstream(link)).sort((a, b) => fit(b) - fit(a))[0];
}

/** Where a text's last characters begin that more text could make a link to an upstream, or lengthen to its base. */
export function startOfOpenLink(text: string, routes: readonly Route[]): number {
  const tail = /[\w.:/\\%&#;[\]-]*$/.exec(text.slice(-300))?.[0] ?? '';
  const starts = routes.flatMap(({ upstream, basePath }) => {
    if (!upstream) return [];
    const host = upstream.authority.replace(/:\d+$/, '');
    const ports = ['', `:${upstream.port}`, ':80'];
    return ['http://', 'https://', 'ws://', 'wss://', '//'].flatMap((lead) =>
      ports.map((port) => `${lead}${host}${port}${basePath}${basePath && '/'}`.toLowerCase()),
    );
  });
  for (const { index } of tail.matchAll(/(?<![a-z])[hw]|(?<=\\[nrt])[hw]|(?<!\w)[/\\]/gi)) {
    const sofar = unescaped(tail.slice(index))
      .replace(/(?:%\w{0,3}|\\+(?:u\w{0,3})?|&#?\w{0,6})$/, '')
      .toLowerCase();
    if (starts.some((start) => start.startsWith(sofar))) return text.length - tail.length + index;
  }
  return text.length;
}

/** A pattern for a part that every spelling of the address has. A name's dots may be escaped. */
function hintOf(hostname: string, port: number): string {
  if (hostname !== LOOPBACK && !hostname.includes(':'))
    return escapeRegExp(hostname.split('.').at(-2) ?? hostname);
  return port === 80 || port === 443 ? '' : String(port);
}

function isSecure(scheme: string): boolean {
  return scheme.endsWith('s') && scheme !== 'ws';
}

function schemeLike({ scheme }: Link, secure: boolean): string {
  return (isSecure(scheme) ? scheme.slice(0, -1) : scheme) + (secure ? 's' : '');
}

/** A bare `host:port` names a server, and not its root. */
function hasPath(link: Link): boolean {
  return !isBare(link) || AT_SLASH.test(link.rest);
}

function rooted(path: string): string {
  return path.startsWith('/') ? path : `/${path}`;
}
