import type { Upstream } from '../../project/peer-config';
import type { Headers } from '../../session/traffic';
import { escapeRegExp } from '../../session/validate';

export interface Relinker {
  inText(text: string): string;
  inHeaders(headers: Headers | undefined): Headers | undefined;
}

/** Points at the peer what points at the upstream, since that would take the program past its peer. */
export function relinker({ secure, authority, basePath }: Upstream, peerUrl: string): Relinker {
  const origin = `http${secure ? 's' : ''}://${authority}${basePath}`;
  const link = new RegExp(`${escapeRegExp(origin)}(?![\\w-]|[.:]\\w)`, 'g');
  const inText = (text: string) => text.replace(link, () => peerUrl.replace(/^ws/, 'http'));
  // The peer puts the base path before each request's again.
  const base = new RegExp(`^${escapeRegExp(basePath)}(?:/|(?=[?#]|$))`);
  const inPath = (path: string) => (basePath === '' ? path : path.replace(base, '/'));
  const inHeader = (name: string, value: string) => {
    if (name === 'location' || name === 'content-location') return inText(inPath(value));
    if (name !== 'set-cookie') return inText(value);
    // A client drops a cookie that is for another host.
    return inText(value.replace(/;\s*domain=[^;]*/gi, '').replace(/(?<=;\s*path=)[^;]*/gi, inPath));
  };
  return {
    inText,
    inHeaders: (headers) =>
      headers &&
      Object.fromEntries(
        Object.entries(headers).map(([name, values]) => {
          const change = (value: string) => inHeader(name.toLowerCase(), value);
          return [name, Array.isArray(values) ? values.map(change) : change(values)];
        }),
      ),
  };
}
