import { once } from 'node:events';
import http from 'node:http';
import type { ClientRequest } from 'node:http';
import https from 'node:https';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { errorCode } from '../../project/disk';
import { headerOf } from '../../session/traffic';
import type { Message } from '../../session/traffic';
import type { Caller, Line, Post } from '../line';
import { withChecksums } from './checksums';
import { requestBody } from './codings';
import { headerPairs } from './headers';
import { relay } from './http-relay';

/** A server need not answer an expectation, so clients go on after about this long. */
const CONTINUE_MS = 1000;
const PIECE_BYTES = 1 << 16;

/** `opening` has the upstream's own path. */
export function forwardRequest(
  post: Post,
  { host, port, ca, secure, authority }: NonNullable<Post['upstream']>,
  opening: Message<'http'>,
  caller: Caller<'http'>,
): Line {
  const { method = 'GET', path, checksums = [] } = opening;
  const body = requestBody(opening);
  const headers = withChecksums(opening.headers, checksums, body);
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
    path,
    headers: ['Host', authority, ...headerPairs(headers, changes).flat()],
    agent: false,
  });
  const refused = new AbortController();
  let answered = false;
  request.once('response', (response) => {
    answered = true;
    if ((response.statusCode ?? 0) >= 300) refused.abort();
    relay(post, method, response, caller);
  });
  request.on('error', (error) => {
    refused.abort();
    if (!answered) caller.deliver({ kind: 'http', event: 'reset', error: connectionFault(post, error) });
  });
  // A program that does not wait for the answer has made its request all the same.
  const sent = upload(request, body, /100-continue/i.test(headerOf(headers, 'expect') ?? ''), refused.signal);
  return { send: () => undefined, hangUp: () => void sent.then(() => request.destroy()) };
}

/** A server may refuse a body and close. Writing on would then fail, and lose the answer that was not yet read. */
async function upload(
  request: ClientRequest,
  body: Buffer,
  asks: boolean,
  refused: AbortSignal,
): Promise<void> {
  const stopped = once(refused, 'abort');
  const unlessStopped = (start: (done: () => void) => void) =>
    Promise.race([stopped, new Promise<void>(start)]);
  if (asks)
    await unlessStopped((done) => {
      request.once('continue', done).once('response', done);
      setTimeout(done, CONTINUE_MS).unref();
    });
  for (let at = 0; at < body.length && !refused.aborted; at += PIECE_BYTES) {
    await unlessStopped((done) => request.write(body.subarray(at, at + PIECE_BYTES), () => done()));
    await nextTurn();
  }
  if (!refused.aborted) await unlessStopped((done) => request.end(done));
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
