import { STATUS_CODES, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import WebSocket, { WebSocketServer } from 'ws';
import { MAX_STREAM_BYTES } from '../../base/limits';
import { headerOf, type Message } from '../../model/message';
import { connectionFault } from '../certificate';
import type { Destination } from '../http/upstream';
import type { Caller, Line, PeerContext } from '../line';
import { headerPairs, headersFrom } from '../web/headers';

const OF_THE_HANDSHAKE = ['key', 'version', 'extensions', 'accept'].map((name) => `sec-websocket-${name}`);
const PROTOCOL = 'sec-websocket-protocol';

const POLICY_VIOLATION = 1008;
/** The codes that stand for a close without a code, and for no close at all. */
const [NO_CODE, DROPPED] = [1005, 1006];

/** The handshake is answered only when the far end has accepted it. */
export function serveUpgrade(
  peerContext: PeerContext,
  request: IncomingMessage,
  socket: Socket,
  head: Buffer,
): void {
  let client: WebSocket | undefined;
  const state = { closedByServer: false, flushed: Promise.resolve<unknown>(undefined) };
  const turnDown = ({ status = 400, headers, bytes = Buffer.alloc(0) }: Partial<Message<'ws'>>) => {
    const pairs = headerPairs(headers, { 'content-length': String(bytes.length), connection: 'close' });
    const lines = [
      `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`,
      ...pairs.map((pair) => pair.join(': ')),
    ];
    socket.end(Buffer.concat([Buffer.from(`${lines.join('\r\n')}\r\n\r\n`, 'latin1'), bytes]));
  };
  const accept = ({ headers }: Message<'ws'>) => {
    const server = new WebSocketServer({
      noServer: true,
      maxPayload: MAX_STREAM_BYTES,
      handleProtocols: () => headerOf(headers, PROTOCOL) ?? false,
    });
    server.on('headers', (lines) => {
      lines.push(...headerPairs(headers, { [PROTOCOL]: undefined }).map((pair) => pair.join(': ')));
    });
    server.handleUpgrade(request, socket, head, (accepted) => {
      client = accepted;
      listen(accepted, 'client', (message) => {
        // A close that only answers the server's says nothing, and nor does a dropped connection.
        if (message.event === 'send' || (message.event === 'close' && !state.closedByServer))
          line.send(message);
        if (message.event !== 'send') line.hangUp();
      });
    });
  };
  const caller: Caller<'ws'> = {
    deliver(message) {
      if (message.event === 'accept') accept(message);
      else if (message.event === 'refuse') turnDown(message);
      else if (message.event === 'reset') void state.flushed.then(() => peerContext.reset(socket));
      else if (client) {
        state.closedByServer ||= message.event === 'close' && client.readyState === WebSocket.OPEN;
        state.flushed = write(client, message);
      }
    },
    refuse(reason) {
      if (client) client.close(POLICY_VIOLATION, 'retake: not as recorded');
      else turnDown({ bytes: Buffer.from(`retake: ${reason}\n`) });
    },
  };
  const headers = headersFrom(request.rawHeaders, ...OF_THE_HANDSHAKE);
  const line = peerContext.dial({ kind: 'ws', event: 'open', path: request.url, headers }, caller);
  socket.once('close', () => client ?? line.hangUp());
}

export function forwardUpgrade(
  peerContext: PeerContext,
  { secure, authority, ca, createConnection }: Destination,
  { path = '/', headers }: Message<'ws'>,
  caller: Caller<'ws'>,
): Line<'ws'> {
  // The program judges the subprotocol. Told of the offer, the library would drop a server that declines it.
  const server = new WebSocket(`ws${secure ? 's' : ''}://${authority}${path}`, {
    ca,
    // The library passes it on to Node, whose type for it is wider.
    createConnection: createConnection as WebSocket.ClientOptions['createConnection'],
    headers: headers as Record<string, string>,
    maxPayload: MAX_STREAM_BYTES,
  });
  const state = { answered: false, closedByClient: false };
  server.once('upgrade', (response) => {
    response.headers[PROTOCOL] = undefined;
    server.once('open', () => {
      state.answered = true;
      const own = headersFrom(response.rawHeaders, ...OF_THE_HANDSHAKE, 'date', 'server');
      caller.deliver({ kind: 'ws', event: 'accept', headers: own });
      listen(server, 'server', (message) => state.closedByClient || caller.deliver(message));
    });
  });
  server.once('unexpected-response', (_, response) => {
    state.answered = true;
    const refusal = {
      status: response.statusCode,
      headers: headersFrom(response.rawHeaders, 'transfer-encoding'),
    };
    buffer(response).then(
      (bytes) => caller.deliver({ kind: 'ws', event: 'refuse', ...refusal, bytes }),
      () => caller.deliver({ kind: 'ws', event: 'reset' }),
    );
  });
  server.on('error', (error) => {
    if (!state.answered)
      caller.deliver({ kind: 'ws', event: 'reset', error: connectionFault(peerContext, error) });
  });
  let flushed: Promise<unknown> = Promise.resolve();
  return {
    send(message) {
      state.closedByClient ||= message.event === 'close';
      flushed = write(server, message);
    },
    hangUp: () => void flushed.then(() => setImmediate(() => server.terminate())),
  };
}

function listen(
  socket: WebSocket,
  side: 'client' | 'server',
  onMessage: (message: Message<'ws'>) => void,
): void {
  const event = side === 'client' ? 'send' : 'recv';
  socket.on('message', (bytes: Buffer, binary) =>
    onMessage({ kind: 'ws', event, binary: binary || undefined, bytes }),
  );
  // A close follows.
  socket.on('error', () => undefined);
  socket.once('close', (code, reason) => {
    if (code === DROPPED) onMessage({ kind: 'ws', event: 'reset' });
    else {
      const given = { code: code === NO_CODE ? undefined : code, reason: reason.toString() || undefined };
      onMessage({ kind: 'ws', event: 'close', by: side, ...given });
    }
  });
}

/** Settles when the frame has left. */
function write(
  socket: WebSocket,
  { event, code, reason, bytes, binary = false }: Message<'ws'>,
): Promise<unknown> {
  return new Promise((resolve) => {
    if (event !== 'close') socket.send(bytes ?? '', { binary }, resolve);
    else {
      socket.close(code ?? (reason ? 1000 : undefined), reason);
      resolve(undefined);
    }
  });
}
