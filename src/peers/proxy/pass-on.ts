import http from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import type { Outbound } from './outbound';

/* Calls that are neither recorded nor replayed. They are streamed, so their size has no limit. */

const ignore = () => undefined;

/** Joins the program's connection to the server's. With TLS, the program sees the server's own certificate. */
export function passTunnel(outbound: Outbound, server: URL, socket: Socket, onOpen: () => void): void {
  outbound.tunnel(server).then(
    (far) => {
      onOpen();
      pipeline(socket, far, ignore);
      pipeline(far, socket, ignore);
    },
    () => socket.destroy(),
  );
}

export function passRequest(
  outbound: Outbound,
  server: URL,
  path: string,
  request: http.IncomingMessage,
  response: http.ServerResponse,
): void {
  const { createConnection, prefix, headers, accepts } = outbound.routeTo(server);
  const onward = http.request({
    method: request.method,
    path: prefix + path,
    headers: [...headersOnward(request), ...Object.entries(headers)].flat(),
    createConnection,
  });
  onward.on('error', () => response.destroy());
  onward.once('response', (answer) => {
    const { statusCode = 502, statusMessage, rawHeaders } = answer;
    if (!accepts(statusCode)) response.destroy();
    else pipeline(answer, response.writeHead(statusCode, statusMessage, rawHeaders), ignore);
  });
  response.once('close', () => onward.destroy());
  request.pipe(onward);
}

/** For a WebSocket that the program asks for without a tunnel. */
export function passUpgrade(
  outbound: Outbound,
  server: URL,
  path: string,
  request: http.IncomingMessage,
  socket: Socket,
): void {
  const lines = headersOnward(request).map((pair) => `${pair.join(': ')}\r\n`);
  socket.unshift(`GET ${path} HTTP/1.1\r\n${lines.join('')}\r\n`, 'latin1');
  passTunnel(outbound, server, socket, ignore);
}

function headersOnward({ rawHeaders }: http.IncomingMessage): string[][] {
  return rawHeaders.flatMap((name, at) =>
    at % 2 === 0 && !/^proxy-/i.test(name) ? [[name, rawHeaders[at + 1] ?? '']] : [],
  );
}
