import { BlockList, isIP } from 'node:net';
import { unlessThrown } from '../../base/unless-thrown';
import { hostOf, isLoopback, isSecure, portOf } from './addresses';

/** The user's own proxy, through which Retake reaches real servers. */
export interface OuterProxy {
  /** Its value may hold a password, so a message names only this. */
  variable: string;
  url: URL;
  /** For Proxy-Authorization. */
  login?: { base64: string; password: string };
}

/** Undefined if `server` is reached directly. It throws what a user can correct. */
export function outerProxyFor(server: URL, env: NodeJS.ProcessEnv): OuterProxy | undefined {
  const firstSet = (...names: string[]) =>
    names.flatMap((name) => [name, name.toUpperCase()]).find((name) => env[name]);
  const variable = firstSet(isSecure(server) ? 'https_proxy' : 'http_proxy', 'all_proxy');
  const exceptions = env[firstSet('no_proxy') ?? '']?.split(/[\s,]+/).filter(Boolean) ?? [];
  if (!variable || isLoopback(hostOf(server)) || exceptions.some((each) => covers(each, server)))
    return undefined;
  const text = (env[variable] ?? '').trim();
  const url = unlessThrown(() => new URL(text.includes('://') ? text : `http://${text}`));
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error(
      `${variable} does not name an HTTP proxy, the only kind that Retake can go through. Write it as http://HOST:PORT, or unset it.`,
    );
  if (url.username + url.password === '') return { variable, url };
  const decoded = (part: string) => unlessThrown(() => decodeURIComponent(part)) ?? part;
  const password = decoded(url.password);
  const base64 = Buffer.from(`${decoded(url.username)}:${password}`).toString('base64');
  return { variable, url, login: { base64, password } };
}

/** An entry of NO_PROXY is `*`, a range of addresses, or a name with its subdomains and perhaps a port. */
function covers(entry: string, server: URL): boolean {
  const host = hostOf(server);
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network !== undefined) {
    const family = isIP(network) === 6 ? 'ipv6' : 'ipv4';
    const range = new BlockList();
    unlessThrown(() => range.addSubnet(network, Number(bits), family));
    return range.check(host, family);
  }
  const [, name = entry, port] = isIP(entry) ? [] : (/^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? []);
  const domain = name.toLowerCase().replace(/^\*?\./, '');
  return (
    (name === '*' || `.${host}`.endsWith(`.${domain}`)) &&
    (port === undefined || Number(port) === portOf(server))
  );
}
