import { groupHeaders, type Headers } from '../../model/message';

export const CONTENT_TYPE = 'application/grpc';

/** Node refuses to send these twice. */
const SINGLE = new RegExp(
  `^(?:${[
    'access-control-(?:allow-credentials|max-age|request-method)',
    'content-(?:encoding|language|length|location|md5|range|type)',
    'if-(?:match|modified-since|none-match|range|unmodified-since)',
    '(?:proxy-)?authorization|age|date|dnt|etag|expires|from|host|last-modified|location|max-forwards',
    'range|referer|retry-after|tk|upgrade-insecure-requests|user-agent|x-content-type-options',
  ].join('|')})$`,
  'i',
);

/** From Node's flat list of names and values, without pseudo-headers. */
export function metadataFrom(raw: readonly string[]): Headers {
  const isUsual = (name: string, value: string) => name === 'content-type' && value === CONTENT_TYPE;
  const metadata = groupHeaders(raw, (name, value) => !name.startsWith(':') && !isUsual(name, value));
  // Go sends them in another order each time, and a new recording is to differ only where the call did.
  return Object.fromEntries([...metadata].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** gRPC takes values that are joined by commas for the same as repeated ones. */
export function sendable(metadata: Headers = {}): Headers {
  return Object.fromEntries(
    Object.entries(metadata).map(([name, values]) => [
      name,
      SINGLE.test(name) ? [values].flat().join(',') : values,
    ]),
  );
}

export function without(metadata: Headers, names: readonly string[]): Headers {
  return Object.fromEntries(Object.entries(metadata).filter(([name]) => !names.includes(name)));
}

export function unlessEmpty(metadata: Headers | undefined): Headers | undefined {
  return Object.keys(metadata ?? {}).length > 0 ? metadata : undefined;
}
