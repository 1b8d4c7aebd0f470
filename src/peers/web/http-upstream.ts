import http from 'node:http';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import { errorCode } from '../../project/disk';
import { decodeBytes, encodeBytes } from '../../session/bytes';
import { MAX_STREAM_BYTES } from '../../session/limits';
import { headerOf } from '../../session/traffic';
import type { Message } from '../../session/traffic';
import type { Caller, Line, Post } from '../line';
import { codingOf, isText } from './codings';
import { headerPairs, headersFrom } from './headers';
import { isBodiless, TOO_LARGE } from './http';
import { relinker } from './links';

type Upstream = NonNullable<Post['upstream']>;

export function forwardRequest(
  post: Post,
  upstream: Upstream,
  opening: Message<'http'>,
  caller: Caller<'http'>,
): Line {
  const { host, port, ca, secure, authority, basePath } = upstream;
  const { method = 'GET', path = '/', headers, bytes = Buffer.alloc(0) } = opening;
  const body = bytes.length > 0 ? (codingOf(headers)?.encode(bytes) ?? bytes) : bytes;
  const accepted = headerOf(headers, 'accept-encoding');
  const changes = {
    'content-length':
      body.length > 0 || ['POST', 'PUT', 'PATCH'].includes(method) ? String(body.length) : undefined,
    // What Node cannot decode would be stored unreadable, and with its secrets.
    'accept-encoding':
      accepted
        ?.split(',')
        .filter((name) => !name.includes('zstd'))
        .join(',')
        .trim() || undefined,
  };
  const request = (secure ? https : http).request({
    host,
    port,
    ca,
    method,
    path: basePath + path,
    headers: ['Host', authority, ...headerPairs(headers, changes).flat()],
    agent: false,
  });
  let answered = false;
  request.once('response', (response) => {
    answered = true;
    relay(post, upstream, method, response, caller);
  });
  request.on('error', (error) => {
    if (!answered) caller.deliver({ kind: 'http', event: 'reset', error: connectionFault(post, error) });
  });
  // A program that does not wait for the answer has made its request all the same.
  const sent = new Promise((resolve) => request.once('finish', resolve).end(body));
  return { send: () => undefined, hangUp: () => void sent.then(() => request.destroy()) };
}

/** What to store of a failure to reach the upstream. A certificate that is not trusted ends the recording. */
export function connectionFault(post: Post, error: Error): string {
  const code = errorCode(error) ?? error.message;
  if (/CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code)) {
    post.fail(
      `the upstream of peer "${post.name}" has a certificate that is not trusted (${code}). Name it, or its authority's, in "upstreamCert".`,
    );
  }
  return code;
}

function relay(
  post: Post,
  upstream: Upstream,
  method: string,
  response: IncomingMessage,
  caller: Caller<'http'>,
): void {
  const relink = relinker(upstream, post.url);
  const headers = relink.inHeaders(headersFrom(response.rawHeaders));
  const { statusCode: status = 200, statusMessage } = response;
  const reason = statusMessage === http.STATUS_CODES[status] ? undefined : statusMessage;
  const head = { kind: 'http', event: 'response', status, reason, headers } as const;
  const relinked = (bytes: Buffer) =>
    isText(headers) ? encodeBytes(relink.inText(decodeBytes(bytes))) : bytes;

  // A body of known length is passed on whole, as a replay will pass it. Any other may never end.
  const whole = headerOf(headers, 'content-length') !== undefined || isBodiless(method, status);
  const decoder = codingOf(headers)?.decoder();
  const chunks: Buffer[] = [];
  let [size, received] = [0, false];
  // One that ends with the connection is passed on in chunks, and a replay is to frame it the same.
  const framing = headerOf(headers, 'transfer-encoding') === undefined && { 'Transfer-Encoding': 'chunked' };
  if (!whole) caller.deliver({ ...head, headers: { ...headers, ...framing }, open: true });
  (decoder ?? response).on('data', (bytes: Buffer) => {
    if ((size += bytes.length) > MAX_STREAM_BYTES) post.fail(TOO_LARGE);
    else if (whole) chunks.push(bytes);
    else caller.deliver({ kind: 'http', event: 'chunk', open: true, bytes: relinked(bytes) });
  });
  const finish = (complete: boolean) => {
    if (whole)
      caller.deliver({ ...head, open: !complete || undefined, bytes: relinked(Buffer.concat(chunks)) });
    if (!complete) caller.deliver({ kind: 'http', event: 'cut' });
    else if (!whole)
      caller.deliver({ kind: 'http', event: 'chunk', trailers: headersFrom(response.rawTrailers) });
  };
  response.on('error', () => undefined);
  response.on('data', (bytes: Buffer) => {
    received = true;
    decoder?.write(bytes);
  });
  response.once('close', () => {
    if (decoder && received) decoder.end();
    else finish(response.complete);
  });
  decoder?.once('end', () => finish(response.complete));
  decoder?.once('error', () => finish(false));
}
