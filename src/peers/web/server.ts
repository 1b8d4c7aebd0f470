import http from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { messageOf } from '../../base/display';
import type { Message } from '../../model/message';
import type { Certificate } from '../certificate';
import { forwardRequest, type Destination } from '../http/upstream';
import { DEAD_LINE, type Caller, type Line, type PeerContext } from '../line';

export interface WebHandlers {
  request(request: http.IncomingMessage, response: http.ServerResponse): void;
  webSocket(request: http.IncomingMessage, socket: Socket, head: Buffer): void;
  connect(request: http.IncomingMessage, socket: Socket, head: Buffer): void;
  /** The program sent a URL with characters that HTTP forbids, or spoke another protocol. */
  unreadable(what: 'url' | 'protocol', socket: Socket): void;
}

let websockets: typeof import('../ws/socket') | undefined;

/** HTTP/1.1, and WebSockets on the same connections. It does not listen: emit "connection" for each. */
export function createWebServer(handlers: WebHandlers, certificate?: Certificate): http.Server {
  const options = {
    requestTimeout: 0,
    keepAliveTimeout: 0,
    requireHostHeader: false,
    maxHeaderSize: 1 << 20,
  };
  const server = certificate
    ? https.createServer({ ...options, ...certificate })
    : http.createServer(options);
  server.on('request', (request, response) => handlers.request(request, response));
  server.on('checkExpectation', (request, response) => handlers.request(request, response));
  server.on('connect', (request, socket: Socket, head) => handlers.connect(request, socket, head));
  server.on('upgrade', (request, socket: Socket, head) => {
    socket.on('error', () => undefined);
    if (/websocket/i.test(request.headers.upgrade ?? '')) {
      handlers.webSocket(request, socket, head);
      return;
    }
    // An offer such as that of HTTP/2 may be declined, but Node has let go of the connection by now.
    socket.unshift(Buffer.concat([withoutUpgrade(request), head]));
    server.emit(certificate ? 'secureConnection' : 'connection', socket);
  });
  server.on('clientError', (error: NodeJS.ErrnoException, socket: Socket) => {
    const spokeOtherwise = error.code?.startsWith('HPE_') && error.code !== 'HPE_INVALID_EOF_STATE';
    if (error.code === 'HPE_INVALID_URL') handlers.unreadable('url', socket);
    else if (spokeOtherwise || error.code === 'ERR_SSL_HTTP_REQUEST') handlers.unreadable('protocol', socket);
    socket.destroy();
  });
  return server;
}

export function serveWebSocket(
  peerContext: PeerContext,
  ...upgrade: Parameters<WebHandlers['webSocket']>
): void {
  import('../ws/socket')
    .then((loaded) => (websockets = loaded).serveUpgrade(peerContext, ...upgrade))
    .catch((error: unknown) => peerContext.fail(messageOf(error)));
}

/** Takes an exchange that this server has opened to the real one. */
export function forwardTo(
  peerContext: PeerContext,
  destination: Destination,
  opening: Message,
  caller: Caller,
): Line {
  if (opening.kind === 'http') return forwardRequest(peerContext, destination, opening, caller);
  return opening.kind === 'ws' && websockets
    ? websockets.forwardUpgrade(peerContext, destination, opening, caller)
    : DEAD_LINE;
}

function withoutUpgrade({ method = '', url = '', httpVersion, rawHeaders }: http.IncomingMessage): Buffer {
  const lines = rawHeaders.flatMap((name, at) =>
    at % 2 === 0 && name.toLowerCase() !== 'upgrade' ? `${name}: ${rawHeaders[at + 1] ?? ''}\r\n` : [],
  );
  return Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${lines.join('')}\r\n`, 'latin1');
}
