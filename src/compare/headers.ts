/* All names here are in lower case. */

const STANDARD_TERMS = new Set([
  ...[
    'accept',
    'content-type',
    'content-language',
    'content-disposition',
    'content-range',
    'range',
    'prefer',
  ],
  ...['if', 'if-match', 'if-none-match', 'if-range', 'if-modified-since', 'if-unmodified-since'],
  ...['destination', 'depth', 'overwrite', 'slug', 'soapaction', 'last-event-id', 'sec-websocket-protocol'],
  ...['upload-offset', 'upload-length', 'accept-profile', 'content-profile', 'ce-type'],
  ...['accept-version', 'odata-version', 'anthropic-version', 'notion-version', 'stripe-version'],
]);

/** How the names end that APIs give to an operation, to what it acts on, and to the terms on which it is done. */
const OWN_TERM =
  /(?:^|-)(?:method|override|action|operation|operation-name|command|target|event|event-type|dry-?run|force|api-?version|beta|tenant|tenant-id|namespace|environment|env|stage)$/;

/** Who asks. Of a credential that the program has by itself, only the presence and the scheme can be compared. */
const CALLER =
  /^(?:authorization|cookie)$|(?:^|-)(?:api-?key|subscription-key|(?:access|api|auth|private)-token)$/;

/** These clouds pass an operation's parameters as headers, between their clients' own bookkeeping. */
const CLOUD = /^x-(?:amz|goog|ms|oss)-/;
const CLOUD_BOOKKEEPING =
  /date|time|expir|token|checksum|md5|sha\d|crc|hash|signature|nonce|trace|agent|client|sdk|user|auth|attrs|trailer|length|attempt|retry|-(?:id|key|key-v2|iv|te)$/;

/** Whether a request header says what is to be done, for whom, or on what terms. None that varies by run, machine or client does. */
export function carriesOperation(name: string): boolean {
  if (STANDARD_TERMS.has(name) || CALLER.test(name)) return true;
  return CLOUD.test(name) ? !CLOUD_BOOKKEEPING.test(name) : OWN_TERM.test(name);
}

/** What counts of a header that is compared by default. Undefined if it says no more than its absence would. */
export function termsOf(name: string, value: string): string | undefined {
  // The date is mostly the clock's or that of a local file.
  if (name.endsWith('modified-since')) return '‹any date›';
  if (name === 'cookie') return value.split(/;\s*/).sort().join('; ');
  if (name !== 'accept' && name !== 'content-type') return value;
  const types = value.replace(/\s*([,;])\s*/g, '$1 ').replace(/charset=[^;,]*/gi, (set) => set.toLowerCase());
  return types === '*/*' ? undefined : types;
}

const MOMENTARY =
  /(?:request|req|correlation|activity|transaction|invocation|trace|span)-?id|trace(?:parent|state|-context)|rate-?limit|timing|(?:^|-)(?:date|age|expires|time|timer|timestamp|ms|runtime|duration|elapsed|latency|ray|nonce|via|nel|report-to|reporting-endpoints|alt-svc|served-by|cache-status|idempotency-key)$|^x-(?:cache|b3|amz-cf|amz-id|varnish|vercel|azure-ref|guploader)/;

/** Whether a header tells when a message was sent or which way it took, and nothing of what it says. */
export function isOfTheMoment(name: string): boolean {
  return MOMENTARY.test(name);
}
