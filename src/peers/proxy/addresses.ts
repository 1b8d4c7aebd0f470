import { escapeRegExp } from '../../base/patterns';
import type { Config } from '../../project/config';

/** For NO_PROXY, in spellings that every client reads. */
export const LOOPBACK_NAMES = 'localhost,127.0.0.1,::1,0.0.0.0';

export function isLoopback(host: string): boolean {
  return /^(?:(?:.+\.)?localhost\.?|(?:::ffff:)?127(?:\.\d+){3}|0\.0\.0\.0|::1?)$/i.test(host);
}

/** As a socket takes it. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

export function isSecure({ protocol }: URL): boolean {
  return protocol === 'https:' || protocol === 'wss:';
}

export function portOf(url: URL): number {
  return url.port === '' ? (isSecure(url) ? 443 : 80) : Number(url.port);
}

export type HostRule = NonNullable<Config['hosts']>[string];

/** What the config's `hosts` says of a server. Of several patterns that match, the one that spells out most decides. */
export function ruleFor(server: URL, hosts: Config['hosts'] = {}): HostRule | undefined {
  const name = server.hostname.replace(/\.$/, '');
  const matches = (pattern: string) => {
    const whole = new RegExp(`^${pattern.split('*').map(escapeRegExp).join('.*')}$`, 'i');
    return whole.test(/:\d+$/.test(pattern) ? `${name}:${portOf(server)}` : name);
  };
  const spelt = (pattern: string) => pattern.replaceAll('*', '').length;
  return Object.entries(hosts)
    .filter(([pattern]) => matches(pattern))
    .sort(([a], [b]) => spelt(b) - spelt(a))[0]?.[1];
}
