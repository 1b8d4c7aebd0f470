import http from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { headerOf, type Message } from '../../model/message';
import type { Upstream } from '../../project/peer-config';
import { connectionFault } from '../certificate';
import type { Caller, Line, PeerContext } from '../line';
import { withChecksums } from '../web/checksums';
import { requestBody } from '../web/codings';
import { headerPairs } from '../web/headers';
import { relay } from './relay';

/** A server need not answer an expectation, so clients go on after about this long. */
const CONTINUE_MS = 1000;

export type Connect = NonNullable<http.RequestOptions['createConnection']>;

/** A real server. With `createConnection`, that gives a connection to it which is ready for the request. */
export type Destination = Omit<Upstream, 'basePath'> & { ca?: string; createConnection?: Connect };

/** `opening` has the upstream's own path. */
export function forwardRequest(
  peerContext: PeerContext,
  { host, port, ca, secure, authority, createConnection }: Destination,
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
    ...(createConnection ? { createConnection } : { agent: false }),
  });
  let answered = false;
  request.once('socket', ignoreWriteErrors);
  request.once('response', (response) => {
    answered = true;
    relay(peerContext, method, response, caller);
  });
  request.on('error', (error) => {
    if (!answered)
      caller.deliver({ kind: 'http', event: 'reset', error: connectionFault(peerContext, error) });
  });
  // A program that does not wait for the answer has made its request all the same.
  const sent = new Promise<void>((resolve) => {
    const send = () => {
      if (!answered && !request.writableEnded) request.end(body, resolve);
    };
    request.once('response', () => resolve());
    if (!/100-continue/i.test(headerOf(headers, 'expect') ?? '')) send();
    else {
      request.once('continue', send);
      setTimeout(send, CONTINUE_MS).unref();
    }
  });
  return { send: () => undefined, hangUp: () => void sent.then(() => request.destroy()) };
}

/**
 * A server may refuse a body and close. Node would drop the socket at the write that fails, with the answer unread.
 * The reading side still tells of a connection that broke.
 */
function ignoreWriteErrors(socket: Socket): void {
  const [write, writev] = [socket._write.bind(socket), socket._writev?.bind(socket)];
  socket._write = (chunk, encoding, done) => write(chunk, encoding, () => done());
  socket._writev = writev && ((chunks, done) => writev(chunks, () => done()));
}
