import { clockIn } from '../../model/clock';
import type { Fixture } from '../../model/fixture';
import { headerOf, type Message } from '../../model/message';
import type { Route } from '../links/routes';

/** A run may last this long, and a cookie is not to lapse during it only because the recording is old. */
const RUN_MS = 60_000;
/** A client passes over an attribute that it does not know. */
const ADDED = '; retake-added';

/** The `Set-Cookie` values that make a client send to the peer what it would have sent to the upstream. */
export function cookieForPeer(cookie: string, route: Route): string | string[] {
  const domain = /;\s*domain\s*=\s*\.?([^;\s]+)/i.exec(cookie)?.[1]?.toLowerCase();
  route.cookies.set(cookie.split(';', 1)[0]?.trim() ?? '', domain ? `.${domain}` : (route.hostname ?? ''));
  // A client drops a cookie that is for another host.
  const local = cookie
    .replace(/;\s*domain\s*=[^;]*/gi, '')
    .replace(/(?<=;\s*path\s*=\s*)\/[^;\s]*/gi, (path) =>
      `${route.basePath}/`.startsWith(path.replace(/\/?$/, '/')) ? '/' : route.peerPath(path),
    );
  if (!route.upstream?.secure || route.config.tls) return local;
  const plain = local.replace(/;\s*secure\s*(?=;|$)/gi, '');
  // Some clients take such a name only with `Secure`, and trust loopback. The others never send that one.
  return plain !== local && /^__(?:host|secure)-/i.test(cookie) ? [local, plain] : plain;
}

/** All peers have one host, so a client sends each the cookies of the others. */
export function cookiesForUpstream(header: string, route: Route, routes: readonly Route[]): string[] {
  const { hostname = '' } = route;
  const covers = (domain: string) =>
    domain === hostname || (domain.startsWith('.') && `.${hostname}`.endsWith(domain));
  const own = header.split(';').filter((cookie) => {
    const domains = routes.flatMap(({ cookies }) => cookies.get(cookie.trim()) ?? []);
    return domains.length === 0 || route.cookies.has(cookie.trim()) || domains.some(covers);
  });
  return own.length > 0 ? [own.join(';').trim()] : [];
}

/** When an answer was first given, in milliseconds. Undefined under a set clock, by which no time has passed since. */
export function givenAt({ headers }: Message, replayed: Fixture | undefined): number | undefined {
  if (replayed && clockIn(replayed.metadata)) return undefined;
  const date = Date.parse(headerOf(headers, 'date') ?? '');
  const start = replayed?.metadata.clock_start_unix;
  if (!Number.isNaN(date)) return date;
  return start === undefined ? Date.now() : start * 1000;
}

/** Gives a cookie that has lapsed since `givenAtMs` the life that it had then. `Max-Age` overrules `Expires`. */
export function unexpired(cookie: string, givenAtMs: number | undefined): string {
  if (givenAtMs === undefined) return cookie;
  const date = /;\s*expires\s*=([^;]*)/i.exec(cookie)?.[1] ?? '';
  const expires = Date.parse(`${date.replace(/GMT|UTC/i, '')} GMT`);
  const hasLapsed = expires > givenAtMs && expires < Date.now() + RUN_MS;
  return hasLapsed && !/;\s*max-age\s*=/i.test(cookie)
    ? `${cookie}; Max-Age=${Math.ceil((expires - givenAtMs) / 1000)}${ADDED}`
    : cookie;
}

export function withoutAddedAge(text: string): string {
  return text.replace(new RegExp(String.raw`; Max-Age=\d+${ADDED}`, 'g'), '');
}
