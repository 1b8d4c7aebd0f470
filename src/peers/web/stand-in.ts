import http from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { messageOf } from '../../base/display';
import { serveRequest } from '../http/serve';
import { forwardRequest } from '../http/upstream';
import { DEAD_LINE, type PeerContext, type StandIn } from '../line';

export { rewriter } from './rewriter';

/** HTTP/1.1, and WebSockets on the same port. */
export function start(peerContext: PeerContext): StandIn {
  const options = {
    requestTimeout: 0,
    keepAliveTimeout: 0,
    requireHostHeader: false,
    maxHeaderSize: 1 << 20,
  };
  const server = peerContext.certificate
    ? https.createServer({ ...options, ...peerContext.certificate })
    : http.createServer(options);
  let websockets: typeof import('../ws/socket') | undefined;

  server.on('request', (request, response) => serveRequest(peerContext, request, response));
  server.on('checkExpectation', (request, response) => serveRequest(peerContext, request, response));
  server.on('connect', (_, socket) => {
    peerContext.fail(
      `the program took peer "${peerContext.name}" for a proxy. Give it the peer's URL as the server's.`,
    );
    socket.destroy();
  });
  server.on('upgrade', (request, socket: Socket, head) => {
    socket.on('error', () => undefined);
    if (!/websocket/i.test(request.headers.upgrade ?? '')) {
      // An offer such as that of HTTP/2 may be declined, but Node has let go of the connection by now.
      socket.unshift(Buffer.concat([withoutUpgrade(request), head]));
      server.emit(peerContext.certificate ? 'secureConnection' : 'connection', socket);
      return;
    }
    import('../ws/socket')
      .then((loaded) => (websockets = loaded).serveUpgrade(peerContext, request, socket, head))
      .catch((error: unknown) => peerContext.fail(messageOf(error)));
  });
  server.on('clientError', (error: NodeJS.ErrnoException, socket) => {
    const spokeOtherwise = error.code?.startsWith('HPE_') && error.code !== 'HPE_INVALID_EOF_STATE';
    if (error.code === 'HPE_INVALID_URL')
      peerContext.fail(
        `the program sent peer "${peerContext.name}" a URL with characters that HTTP forbids. Percent-encode them.`,
      );
    else if (spokeOtherwise || error.code === 'ERR_SSL_HTTP_REQUEST')
      peerContext.fail(
        `the program did not speak HTTP/1.1 to peer "${peerContext.name}". Check its "protocol" and "tls".`,
      );
    socket.destroy();
  });
  return {
    accept: (socket) => server.emit('connection', socket),
    forward(opening, caller) {
      if (!peerContext.upstream) return DEAD_LINE;
      if (opening.kind === 'http') return forwardRequest(peerContext, peerContext.upstream, opening, caller);
      return opening.kind === 'ws' && websockets
        ? websockets.forwardUpgrade(peerContext, peerContext.upstream, opening, caller)
        : DEAD_LINE;
    },
    close: () => server.close(),
  };
}

function withoutUpgrade({ method = '', url = '', httpVersion, rawHeaders }: http.IncomingMessage): Buffer {
  const lines = rawHeaders.flatMap((name, at) =>
    at % 2 === 0 && name.toLowerCase() !== 'upgrade' ? `${name}: ${rawHeaders[at + 1] ?? ''}\r\n` : [],
  );
  return Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${lines.join('')}\r\n`, 'latin1');
}
