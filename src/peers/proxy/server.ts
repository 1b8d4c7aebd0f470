import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { excerpt, messageOf } from '../../base/display';
import { unlessThrown } from '../../base/unless-thrown';
import { mapHeaders } from '../../model/message';
import { hasCallsTo } from '../../project/proxy-config';
import type { Authority } from '../certificate';
import { serveRequest } from '../http/serve';
import type { PeerContext } from '../line';
import { createWebServer, serveWebSocket } from '../web/server';
import { hostOf, isLoopback, ruleFor, type HostRule } from './addresses';
import type { Outbound } from './outbound';
import { passRequest, passTunnel, passUpgrade } from './pass-on';
import { SILENT } from './silent-tunnel';
import { adviceToAllow, Tunnels } from './tunnels';

/** A request, or a whole tunnel, that the config's `hosts` kept out of the fixture. */
export interface ExemptCall {
  rule: HostRule;
  host: string;
}

interface Target {
  server: URL;
  path: string;
}

const REFUSAL = 'HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: 0\r\n\r\n';

/** Finds the server that each of the program's calls is for, and puts the call on a line unless it is exempt. */
export class ProxyServer {
  readonly tunnels: Tunnels;
  readonly web: Server;

  constructor(
    private readonly peerContext: PeerContext,
    authority: Authority,
    private readonly outbound: Outbound,
    private readonly onExempt: (call: ExemptCall) => void,
  ) {
    this.tunnels = new Tunnels(authority, peerContext, (socket) => this.web.emit('connection', socket));
    this.web = createWebServer({
      request: (request, response) => this.guard(request, () => this.request(request, response)),
      webSocket: (request, socket, head) => this.guard(request, () => this.webSocket(request, socket, head)),
      connect: (request, socket, head) => this.guard(request, () => this.connect(request, socket, head)),
      unreadable: (what, socket) => {
        const server = this.tunnels.serverOf(socket);
        const whom = server?.host ?? 'the proxy';
        peerContext.fail(
          what === 'url'
            ? `the program sent ${whom} a URL with characters that HTTP forbids. Percent-encode them.`
            : `the program did not speak HTTP/1.1 to ${whom}, and the proxy can record nothing else. ${server ? adviceToAllow(server) : 'Have it use an HTTP proxy.'}`,
        );
      },
    });
  }

  private guard({ socket }: IncomingMessage, handle: () => void): void {
    try {
      handle();
    } catch (error) {
      this.peerContext.fail(messageOf(error));
      socket.destroy();
    }
  }

  private request(request: IncomingMessage, response: ServerResponse): void {
    const target = this.targetOf(request);
    const rule = this.exemption(target.server);
    if (rule === 'allow') passRequest(this.outbound, target.server, target.path, request, response);
    else if (rule === 'block') request.socket.end(REFUSAL);
    else serveRequest(this.contextFor(target, request), request, response);
  }

  private webSocket(request: IncomingMessage, socket: Socket, head: Buffer): void {
    const target = this.targetOf(request);
    const rule = this.exemption(target.server);
    if (rule === 'allow') passUpgrade(this.outbound, target.server, target.path, request, socket);
    else if (rule === 'block') socket.end(REFUSAL);
    else serveWebSocket(this.contextFor(target, request), request, socket, head);
  }

  private connect({ url = '', headers }: IncomingMessage, socket: Socket, head: Buffer): void {
    const server = /^[^/@?#]{1,255}:\d+$/.test(url)
      ? unlessThrown(() => new URL(`https://${url}`))
      : undefined;
    if (!server) throw new Error('the program asked the proxy for a tunnel to no valid host and port.');
    const answer = (text: string) => (headers[SILENT] ? '' : text);
    const accept = () => void socket.write(answer('HTTP/1.1 200 Connection established\r\n\r\n'));
    const rule = this.exemption(server);
    socket.unshift(head);
    if (rule === 'allow') passTunnel(this.outbound, server, socket, accept);
    else if (rule === 'block') socket.resume().end(answer(REFUSAL));
    else {
      accept();
      this.tunnels.open(url.toLowerCase(), socket);
    }
  }

  /** It throws what a user can correct. The path keeps its bytes, which parsing it as a URL would not. */
  private targetOf({ url = '', socket }: IncomingMessage): Target {
    const server = this.tunnels.serverOf(socket);
    const [, origin, rest = ''] = /^((?:http|ws)s?:\/\/[^/?#]+)(.*)$/is.exec(url) ?? [];
    const named =
      origin === undefined ? undefined : unlessThrown(() => new URL(origin.replace(/^ws/i, 'http')));
    if (named) return { server: new URL(named.origin), path: rest.startsWith('/') ? rest : `/${rest}` };
    if (!server)
      throw new Error(
        'the program sent the proxy a request for no http or https URL. Give it ${retake.proxy} as its proxy, and not as a server.',
      );
    return { server, path: url };
  }

  private exemption(server: URL): HostRule | undefined {
    const { network, hosts } = this.peerContext.project.config;
    // Not every client reads NO_PROXY.
    if (isLoopback(hostOf(server))) {
      if (network !== 'isolated') return 'allow';
      throw new Error(
        `the program asked the proxy for ${server.host}, which the proxy cannot reach in an isolated network. Have the program honour NO_PROXY.`,
      );
    }
    const rule = ruleFor(server, hosts);
    // A broad pattern must not turn a recorded call into a live one.
    const fixture = rule === 'allow' ? this.peerContext.replayed() : undefined;
    if (fixture && hasCallsTo(fixture, server.hostname)) return undefined;
    if (rule) this.onExempt({ rule, host: server.host });
    return rule;
  }

  /** It throws what a user can correct. */
  private contextFor({ server, path }: Target, { headers: { host: asked } }: IncomingMessage): PeerContext {
    if (
      asked !== undefined &&
      unlessThrown(() => new URL(`${server.protocol}//${asked}`).host) !== server.host
    )
      throw new Error(
        `the program connected to ${server.origin} and asked it for the host ${excerpt(asked)}. A fixture holds one server for a request. ${adviceToAllow(server)}`,
      );
    const { peerContext } = this;
    return {
      ...peerContext,
      dial(opening, caller) {
        const scheme = opening.kind === 'ws' ? server.protocol.replace('http', 'ws') : server.protocol;
        // A host's name is in lower case by now, and a secret in it is known only by its own spelling.
        const host = peerContext.placeholders.redactor
          .spellings()
          .reduce((sofar, secret) => sofar.replaceAll(secret.toLowerCase(), () => secret), server.host);
        const origin = `${scheme}//${host}`;
        const headers = mapHeaders(opening.headers, (name, value) =>
          name === 'proxy-authorization' ? [] : value,
        );
        // A fixture has the keys in this order.
        const { kind, event } = opening;
        return peerContext.dial(Object.assign({ kind, event, origin }, opening, { path, headers }), caller);
      },
    };
  }
}
