import { createServer, type IncomingHttpHeaders, type ServerHttp2Stream } from 'node:http2';
import type { Socket } from 'node:net';
import { createSecureContext, TLSSocket, type SecureContext } from 'node:tls';
import { remember } from '../../base/remember';
import type { PeerContext } from '../line';

const NOT_TLS_FOR_HTTP2 = /^ERR_SSL_(?:WRONG_VERSION_NUMBER|HTTP_REQUEST|NO_APPLICATION_PROTOCOL)$/;
/** From nghttp2. Other protocol errors say nothing: it takes even Go's usual goodbye for one. */
const BAD_CLIENT_MAGIC = -903;

/** A TLS server of Node's would make one for each run, which costs more than all the rest of a peer. */
const contexts = new WeakMap<object, SecureContext>();

type Take = (stream: ServerHttp2Stream, head: IncomingHttpHeaders, raw: string[]) => void;

/** Returns what accepts a connection, and hands each gRPC call on it to `take`. */
export function grpcListener(peerContext: PeerContext, take: Take): (socket: Socket) => void {
  const notGrpc = () =>
    peerContext.fail(
      `the program did not speak gRPC to peer "${peerContext.name}". Check its "protocol" and "tls".`,
    );
  const onError = ({ code = '', errno }: NodeJS.ErrnoException) => {
    if (errno === BAD_CLIENT_MAGIC || NOT_TLS_FOR_HTTP2.test(code)) notGrpc();
  };
  const server = createServer({ maxSessionMemory: 256, maxSendHeaderBlockLength: 1 << 20 });
  server.on('sessionError', onError).on('unknownProtocol', notGrpc);
  server.on(
    'stream',
    (stream: ServerHttp2Stream, head: IncomingHttpHeaders, _: number, raw: string[] = []) => {
      stream.on('error', () => undefined);
      if (/^application\/grpc(?:$|[+;])/.test(head['content-type'] ?? '')) take(stream, head, raw);
      else notGrpc();
    },
  );

  const { certificate } = peerContext;
  if (!certificate) return (socket) => server.emit('connection', socket);
  const secureContext = remember(contexts, certificate, () => createSecureContext(certificate));
  return (socket) => {
    const secure = new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ['h2'] });
    // Only a TLS server clears this flag, and HTTP/2 waits while it is set.
    secure.once('secure', () =>
      server.emit('connection', Object.assign(secure, { secureConnecting: false })),
    );
    secure.on('error', onError);
  };
}
