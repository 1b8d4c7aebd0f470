import { STATUS_CODES, type IncomingMessage } from 'node:http';
import type { Transform } from 'node:stream';
import { unlessThrown } from '../../base/unless-thrown';
import { headerOf, type Message } from '../../model/message';
import { describePeer } from '../../model/traffic';
import type { Caller, PeerContext } from '../line';
import { isChecksum, usualChecksums, validChecksums } from '../web/checksums';
import { codingOf, decoded, isEncoded, isText, rawDeflateIn } from '../web/codings';
import { headersFrom } from '../web/headers';
import { essentialHeaders } from './incidental-headers';
import { isBodiless, limited } from './serve';

type Head = Message<'http'>;

/** Passes the upstream's response on, with text decoded. */
export function relay(
  peerContext: PeerContext,
  method: string,
  response: IncomingMessage,
  caller: Caller<'http'>,
): void {
  const { statusCode: status = 200, statusMessage } = response;
  const reason = statusMessage === STATUS_CODES[status] ? undefined : statusMessage;
  const headers = headersFrom(response.rawHeaders);
  const bodiless = isBodiless(method, status);
  const hasLength = headerOf(headers, 'content-length') !== undefined;
  // One that ends with the connection is passed on in chunks, and a replay is to frame it the same.
  const chunked = (!bodiless && !hasLength) || undefined;
  const head: Head = { kind: 'http', event: 'response', status, reason, chunked, headers };
  // A range of a compressed body cannot be decoded alone.
  if (status === 206 && codingOf(head)) head.coding = 'kept';
  const announced = [
    ...Object.keys(headers ?? {}),
    ...(headerOf(headers, 'trailer')?.split(/\s*,\s*/) ?? []),
  ];

  const deliver = (message: Head) => {
    if (message.event === 'response' && !bodiless && isText(headers) && isEncoded(message))
      peerContext.warn(
        `the ${describePeer(peerContext.name)} got compressed text that it cannot decode, and stores it as it came. Secrets and links in it are not seen. If it has any, have the program ask for it whole and uncompressed.`,
      );
    if (message.event !== 'response') {
      caller.deliver(message);
      return;
    }
    // The peer can count only a body that it has whole. The program gets no more headers than a replay will give it.
    const framing = [
      ...(bodiless || message.open ? [] : ['content-length']),
      ...(/^chunked$/i.test(headerOf(headers, 'transfer-encoding') ?? '') ? ['transfer-encoding'] : []),
    ];
    // A server may repeat a header that the program sends, such as its id for the request.
    const wanted = [peerContext.project.config.keepHeaders, peerContext.config.matchHeaders].flatMap(
      (names) => names ?? [],
    );
    caller.deliver({ ...message, headers: essentialHeaders(message, framing, wanted) });
  };
  response.on('error', () => undefined);
  // A body with a length or a checksum is passed on whole, as a replay will pass it. Any other may never end.
  if (bodiless || hasLength || announced.some(isChecksum))
    relayWhole(peerContext, head, bodiless, response, deliver);
  else relayStream(peerContext, head, response, deliver);
}

function relayWhole(
  peerContext: PeerContext,
  head: Head,
  bodiless: boolean,
  response: IncomingMessage,
  deliver: (message: Head) => void,
): void {
  const chunks: Buffer[] = [];
  response.on(
    'data',
    limited(peerContext, (bytes) => chunks.push(bytes)),
  );
  response.once('close', () => {
    const wire = Buffer.concat(chunks);
    const message = { ...head, trailers: headersFrom(response.rawTrailers), ...contentOf(head, wire) };
    if (!response.complete) {
      deliver({ ...message, open: true });
      deliver({ kind: 'http', event: 'cut' });
      return;
    }
    // A checksum that was wrong, or of something else, is served as it came.
    const valid = validChecksums({ ...head.headers, ...message.trailers }, wire);
    const isUsual = bodiless || valid.join() === usualChecksums(message).join();
    deliver({ ...message, checksums: isUsual ? undefined : valid });
  });
}

/** What cannot be decoded is for the program to reject. */
function contentOf({ headers, coding }: Head, wire: Buffer): Pick<Head, 'coding' | 'bytes'> {
  return (
    unlessThrown(() => (coding ? { bytes: wire } : decoded(headers, wire))) ?? { coding: 'kept', bytes: wire }
  );
}

function relayStream(
  peerContext: PeerContext,
  head: Head,
  response: IncomingMessage,
  deliver: (message: Head) => void,
): void {
  const pass = limited(peerContext, (bytes) => deliver({ kind: 'http', event: 'chunk', open: true, bytes }));
  const finish = (complete: boolean) =>
    deliver(
      complete
        ? { kind: 'http', event: 'chunk', trailers: headersFrom(response.rawTrailers) }
        : { kind: 'http', event: 'cut' },
    );
  // Only its first bytes tell which deflate a body is in.
  let begun = headerOf(head.headers, 'content-encoding')?.toLowerCase() !== 'deflate';
  if (begun) deliver({ ...head, open: true });
  const begin = (start: Buffer) => {
    head.coding ??= rawDeflateIn(head.headers, start);
    deliver({ ...head, open: true });
    begun = true;
  };
  let decoder: Transform | undefined;
  response.on('data', (bytes: Buffer) => {
    if (!begun) begin(bytes);
    decoder ??= codingOf(head)
      ?.decoder()
      .on('data', pass)
      .once('end', () => finish(response.complete))
      .once('error', () => finish(false));
    if (decoder) decoder.write(bytes);
    else pass(bytes);
  });
  response.once('close', () => {
    if (!begun) begin(Buffer.alloc(0));
    if (decoder) decoder.end();
    else finish(response.complete);
  });
}
