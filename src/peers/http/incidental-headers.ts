import { headerOf, mapHeaders, type Headers, type Message } from '../../model/message';

/* All names here are in lower case. */

/** The way that a response took, and the machines on it. */
const OF_THE_WAY =
  /^(?:server|via|age|nel|report-to|reporting-endpoints|expect-ct|strict-transport-security|cache-status|cf-ray|cf-cache-status|x-(?:powered-by|served-by|cache|cache-hits|cache-status|timer|varnish|azure-ref|amz-id-2|amz-cf-id|amz-cf-pop|vercel-id|vercel-cache|guploader-uploadid))$/;
const DURATION = /^(?:server-timing|x-runtime)$|-(?:response|process|processing|service)-(?:time|ms)$/;
const REQUEST_ID =
  /(?:^|-)(?:request|correlation|trace)-?id$|^trace(?:parent|state)$|^x-cloud-trace-context$/;

/** Whether a response header tells only of the transport or the moment, so that a recording may leave it out. */
export function isIncidental(name: string): boolean {
  return name === 'date' || [OF_THE_WAY, DURATION, REQUEST_ID].some((pattern) => pattern.test(name));
}

/**
 * The headers of an upstream's response that the program gets and the fixture stores. `framing` are those that the
 * peer will write by itself, and `wanted` are those that the config names.
 */
export function essentialHeaders(
  { status = 200, headers }: Message<'http'>,
  framing: readonly string[],
  wanted: readonly string[],
): Headers | undefined {
  const isNeeded = (name: string) => {
    if (wanted.some((each) => each === '*' || each.toLowerCase() === name)) return true;
    if (name === 'date') return hasDeadline(headers);
    // A program names the request in its error message, or asks after one that was only accepted.
    if (REQUEST_ID.test(name)) return status >= 400 || status === 202;
    return !framing.includes(name) && !isIncidental(name);
  };
  const kept = mapHeaders(headers, (name, value) => (isNeeded(name) ? value : []));
  return Object.keys(kept ?? {}).length > 0 ? kept : undefined;
}

/** An instant that a client may measure against the response's date. */
function hasDeadline(headers: Headers | undefined): boolean {
  const valueOf = (name: string) => headerOf(headers, name) ?? '';
  return (
    /;\s*expires\s*=/i.test(valueOf('set-cookie')) ||
    ['expires', 'retry-after'].some((name) => valueOf(name).includes('GMT')) ||
    Object.keys(headers ?? {}).some((name) => /rate-?limit.*reset/i.test(name))
  );
}
