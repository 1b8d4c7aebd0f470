import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net, { type AddressInfo, type Server, type Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { createSecureContext } from 'node:tls';
import { WebSocketServer } from 'ws';
import { createAuthority } from '../../../src/peers/certificate';
import { retake, type Call } from '../../support/cli';
import { TestProject } from '../../support/project';
import type { Handler } from '../support';

export const OUTER_PASSWORD = 'outer/pass-word';
export const OUTER_LOGIN = Buffer.from(`me:${OUTER_PASSWORD}`).toString('base64');

/** Servers for every name that ends in ".test". Only an outer proxy, which asks for a login, leads to them. */
export interface Hosts {
  /** What has reached them, as "GET https://api.test/a". */
  seen: string[];
  /** For Retake: it names the outer proxy, and the authority of their certificates. */
  env: NodeJS.ProcessEnv;
  ports: { plain: number; secure: number };
  record(project: TestProject, ...args: string[]): Promise<Call>;
  close(): void;
}

const echo: Handler = ({ method = '', url = '', headers }, response, body) =>
  response.end(`${headers.host ?? ''} got ${method} ${url} ${body.toString()}`.trimEnd() + '\n');

export async function startHosts(handlers: Record<string, Handler> = {}): Promise<Hosts> {
  const seen: string[] = [];
  const sockets = new Set<Socket>();
  const listen = async (server: Server) => {
    server.on('connection', (socket) => sockets.add(socket.on('error', () => undefined)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  };
  const serve = (scheme: string) => (request: http.IncomingMessage, response: http.ServerResponse) => {
    const { method = '', url = '', headers } = request;
    seen.push(`${method} ${scheme}://${headers.host ?? ''}${url}`);
    const handler = handlers[url.replace(/\?.*/, '')] ?? echo;
    void buffer(request).then((body) => handler(request, response, body));
  };

  const authority = createAuthority('Test');
  const plain = http.createServer(serve('http'));
  const secure = https.createServer(
    {
      SNICallback: (name, done) => done(null, createSecureContext(authority.issue(name))),
    },
    serve('https'),
  );
  for (const server of [plain, secure])
    new WebSocketServer({ server }).on('connection', (client, { headers }) =>
      client.on('message', (text: Buffer) => client.send(`${headers.host ?? ''} heard ${text.toString()}`)),
    );
  const ports = { plain: await listen(plain), secure: await listen(secure) };

  const isLoggedIn = ({ headers }: http.IncomingMessage) =>
    headers['proxy-authorization'] === `Basic ${OUTER_LOGIN}`;
  const outer = http.createServer((request, response) => {
    if (!isLoggedIn(request)) response.writeHead(407).end();
    else {
      request.url = request.url?.replace(/^http:\/\/[^/]*/, '');
      serve('http')(request, response);
    }
  });
  outer.on('connect', (request, socket: Socket) => {
    const port = /\.test:(\d+)$/.exec(request.url ?? '')?.[1];
    if (!isLoggedIn(request) || port === undefined) {
      socket.end(`HTTP/1.1 ${isLoggedIn(request) ? 502 : 407} No\r\n\r\n`);
      return;
    }
    const far = net.connect(port === '80' ? ports.plain : ports.secure, '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(far).pipe(socket);
    });
    sockets.add(far.on('error', () => undefined));
  });
  const url = `http://me:${encodeURIComponent(OUTER_PASSWORD)}@127.0.0.1:${await listen(outer)}`;
  const env = {
    http_proxy: url,
    https_proxy: url,
    no_proxy: undefined,
    NO_PROXY: undefined,
    SSL_CERT_FILE: TestProject.create({ 'ca.pem': authority.cert }).path('ca.pem'),
  };
  return {
    seen,
    env,
    ports,
    async record(project, ...args) {
      const call = await retake(project, ['record', ...args], { env });
      assert.equal(call.status, 0, call.stdout + call.stderr);
      return call;
    },
    close() {
      for (const server of [plain, secure, outer]) server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
