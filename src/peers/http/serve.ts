import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Transform } from 'node:stream';
import { MAX_STREAM_BYTES, mebibytes } from '../../base/limits';
import { unlessThrown } from '../../base/unless-thrown';
import { headerOf, type Headers, type Message } from '../../model/message';
import { FORMAT, formatOf } from '../../model/schema';
import type { Caller, PeerContext } from '../line';
import { usualChecksums, withChecksums } from '../web/checksums';
import { codingOf, decoded } from '../web/codings';
import { headerPairs, headersFrom, safelyOrdered } from '../web/headers';
import { isEventStream, splitEvents } from './event-stream';

const TOO_LARGE = `a body passed the limit of ${mebibytes(MAX_STREAM_BYTES)}. Make the program transfer less.`;

export function isBodiless(method: string | undefined, status: number): boolean {
  return method === 'HEAD' || status === 204 || status === 304;
}

export function limited(peerContext: PeerContext, take: (bytes: Buffer) => void): (bytes: Buffer) => void {
  let size = 0;
  return (bytes) => {
    if ((size += bytes.length) > MAX_STREAM_BYTES) peerContext.fail(TOO_LARGE);
    else take(bytes);
  };
}

/** Reads one request whole, and puts it on a line. */
export function serveRequest(
  peerContext: PeerContext,
  request: IncomingMessage,
  response: ServerResponse,
): void {
  const chunks: Buffer[] = [];
  const keep = limited(peerContext, (bytes) => chunks.push(bytes));
  request.on('data', keep);
  const pass = () => {
    const headers = headersFrom(request.rawHeaders, 'content-length', 'transfer-encoding', 'http2-settings');
    const content = unlessThrown(() => decoded(headers, Buffer.concat(chunks)));
    if (!content) {
      peerContext.fail(
        'a request is not compressed as its "content-encoding" says, or is too large. Fix the program.',
      );
      return;
    }
    const { method, url: path } = request;
    const line = peerContext.dial(
      { kind: 'http', event: 'request', method, path, headers, ...content },
      new Reply(peerContext, response),
    );
    response.once('close', () => line.hangUp());
  };
  request.once('end', pass);
  // Node drops the body of a request whose sender left at once, and that request was made all the same.
  request.once('error', () => {
    if (request.complete && !request.readableEnded) pass();
  });
}

function isChunked({ chunked, open, headers, trailers }: Message<'http'>): boolean {
  return (
    !!(chunked || open || trailers) ||
    ['transfer-encoding', 'trailer'].some((name) => headerOf(headers, name) !== undefined)
  );
}

class Reply implements Caller<'http'> {
  private encoder: Transform | undefined;
  private flushed: Promise<unknown> = Promise.resolve();
  private readonly format: number;
  /** Each server-sent event is a chunk of its own, however the upstream or the fixture has cut them. */
  private sendsEvents = false;

  constructor(
    private readonly peerContext: PeerContext,
    private readonly response: ServerResponse,
  ) {
    // The date is the recorded one.
    response.sendDate = false;
    this.format = formatOf(peerContext.replayed()?.metadata ?? { format: FORMAT });
  }

  deliver(message: Message<'http'>): void {
    const { event, headers, trailers, open, bytes } = message;
    if (event === 'response')
      this.sendsEvents =
        this.format >= 2 &&
        isEventStream(headers) &&
        isChunked(message) &&
        (message.checksums ?? usualChecksums(message)).length === 0;
    if (!this.sendsEvents || !bytes?.length) {
      this.write(message);
      return;
    }
    if (event === 'response') this.write({ ...message, open: true, trailers: undefined, bytes: undefined });
    for (const text of splitEvents(bytes.toString('latin1')))
      this.write({ kind: 'http', event: 'chunk', open: true, bytes: Buffer.from(text, 'latin1') });
    if (!open) this.write({ kind: 'http', event: 'chunk', trailers });
  }

  private write(message: Message<'http'>): void {
    const { event, open, trailers } = message;
    const { response } = this;
    if (event === 'reset' || event === 'cut') {
      this.breakOff(event);
      return;
    }
    const bytes = event === 'response' ? this.begin(message) : (message.bytes ?? Buffer.alloc(0));
    const body = this.encoder ?? response;
    if (trailers && event !== 'response') response.addTrailers(headerPairs(trailers));
    if (open) this.flushed = new Promise((resolve) => body.write(bytes, resolve));
    else body.end(bytes);
  }

  refuse(reason: string): void {
    if (this.response.headersSent) this.breakOff('cut');
    else {
      this.response.writeHead(400, {
        'content-type': 'text/plain; charset=utf-8',
        'x-should-retry': 'false',
      });
      this.response.end(`retake: ${reason}\n`);
    }
  }

  /** Writes the head, and returns the bytes to write next. */
  private begin(message: Message<'http'>): Buffer {
    const { status = 200, reason, headers, trailers, open, bytes = Buffer.alloc(0) } = message;
    const { response } = this;
    const bodiless = isBodiless(response.req.method, status);
    const coding = bodiless ? undefined : codingOf(message);
    const recordedLength = headerOf(headers, 'content-length');
    const chunked = isChunked(message);
    if (open) this.encoder = coding?.encoder();
    const body = coding && !open && (chunked || bytes.length > 0) ? coding.encode(bytes) : bytes;
    const checksums = open || bodiless ? [] : (message.checksums ?? usualChecksums(message));
    const summed = (fields: Headers | undefined) =>
      withChecksums(fields, checksums, body, this.peerContext.checksums);
    // A body that was cut short keeps the length that it promised.
    const promised = open && !coding && Number(recordedLength) > bytes.length ? recordedLength : undefined;
    const length = chunked ? promised : String(body.length);
    const changes = {
      ...(!bodiless && { 'content-length': length }),
      ...(response.req.httpVersion === '1.0' && { 'transfer-encoding': undefined }),
    };
    // A length that is not stored goes last, and is spelt as most servers spell it.
    const fields =
      this.format >= 2 && !bodiless && recordedLength === undefined
        ? { ...headers, 'Content-Length': '' }
        : headers;
    response.writeHead(status, reason, safelyOrdered(headerPairs(summed(fields), changes)).flat());
    if (trailers) response.addTrailers(headerPairs(summed(trailers)));
    // `flushHeaders` encodes each byte above 127 once more.
    if (open && !bodiless) response.write('', 'latin1');
    else if (open) response.flushHeaders();
    this.encoder?.pipe(response);
    return body;
  }

  private breakOff(how: 'reset' | 'cut'): void {
    const { socket } = this.response.req;
    void this.flushed.then(() =>
      // Behind whatever is still on its way.
      socket.write('', () => (how === 'reset' ? this.peerContext.reset(socket) : socket.destroySoon())),
    );
  }
}
