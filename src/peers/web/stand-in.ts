import http from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { messageOf } from '../../session/display';
import { DEAD_LINE } from '../line';
import type { Post, StandIn } from '../line';
import { serveRequest } from './http';
import { forwardRequest } from './http-upstream';

/** HTTP/1.1, and WebSockets on the same port. */
export function webStandIn(post: Post): StandIn {
  const options = {
    requestTimeout: 0,
    keepAliveTimeout: 0,
    requireHostHeader: false,
    maxHeaderSize: 1 << 20,
  };
  const server = post.certificate
    ? https.createServer({ ...options, ...post.certificate })
    : http.createServer(options);
  let websockets: typeof import('./ws') | undefined;

  server.on('request', (request, response) => serveRequest(post, request, response));
  server.on('upgrade', (request, socket: Socket, head) => {
    socket.on('error', () => undefined);
    import('./ws')
      .then((loaded) => (websockets = loaded).serveUpgrade(post, request, socket, head))
      .catch((error: unknown) => post.fail(messageOf(error)));
  });
  server.on('clientError', (error: NodeJS.ErrnoException, socket) => {
    const spokeOtherwise = error.code?.startsWith('HPE_') && error.code !== 'HPE_INVALID_EOF_STATE';
    if (spokeOtherwise || error.code === 'ERR_SSL_HTTP_REQUEST')
      post.fail(`the program did not speak HTTP/1.1 to peer "${post.name}". Check its "protocol" and "tls".`);
    socket.destroy();
  });
  return {
    accept: (socket) => server.emit('connection', socket),
    forward(opening, caller) {
      if (!post.upstream) return DEAD_LINE;
      if (opening.kind === 'http') return forwardRequest(post, post.upstream, opening, caller);
      return opening.kind === 'ws' && websockets
        ? websockets.forwardUpgrade(post, post.upstream, opening, caller)
        : DEAD_LINE;
    },
    close: () => server.close(),
  };
}
