import { serveRequest } from '../http/serve';
import { DEAD_LINE, type PeerContext, type StandIn } from '../line';
import { answerer } from './answerer';
import { createWebServer, forwardTo, serveWebSocket } from './server';

export { rewriter } from './rewriter';

/** HTTP/1.1, and WebSockets on the same port. */
export function start(peerContext: PeerContext): StandIn {
  const { name, upstream, certificate } = peerContext;
  const server = createWebServer(
    {
      request: (request, response) => serveRequest(peerContext, request, response),
      webSocket: (request, socket, head) => serveWebSocket(peerContext, request, socket, head),
      connect(_, socket) {
        peerContext.fail(
          `the program took peer "${name}" for a proxy. Give it the peer's URL as the server's.`,
        );
        socket.destroy();
      },
      unreadable: (what) =>
        peerContext.fail(
          what === 'url'
            ? `the program sent peer "${name}" a URL with characters that HTTP forbids. Percent-encode them.`
            : `the program did not speak HTTP/1.1 to peer "${name}". Check its "protocol" and "tls".`,
        ),
    },
    certificate,
  );
  return {
    accept: (socket) => server.emit('connection', socket),
    forward: (opening, caller) => (upstream ? forwardTo(peerContext, upstream, opening, caller) : DEAD_LINE),
    answerer,
    close: () => server.close(),
  };
}
