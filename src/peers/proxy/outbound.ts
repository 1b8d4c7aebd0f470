import { once } from 'node:events';
import http from 'node:http';
import net, { type Socket } from 'node:net';
import tls from 'node:tls';
import { messageOf } from '../../base/display';
import { errorCode } from '../../os/disk';
import { SHORTEST_SOUGHT } from '../../secrets/spellings';
import { isDistrust } from '../certificate';
import type { Connect } from '../http/upstream';
import type { PeerSite } from '../peer';
import { hostOf, isSecure, portOf } from './addresses';
import { outerProxyFor, type OuterProxy } from './outer-proxy';
import { usersAuthorities, type Bundle } from './trust';

const LOGIN_REQUIRED = 407;

/** How to send one HTTP request to a real server. */
export interface RequestRoute {
  createConnection: Connect;
  /** An outer proxy takes a plain request with these: the origin before its path, and a login. */
  prefix: string;
  headers: Record<string, string>;
  /** False if an answer with this status is the outer proxy's refusal, which has ended the run. */
  accepts: (status: unknown) => boolean;
}

/** The proxy's connections to real servers, which go through the user's own proxy if there is one. */
export class Outbound {
  private secureContext: tls.SecureContext | undefined;
  private readonly hidden = new Set<string>();

  constructor(
    private readonly site: Pick<PeerSite, 'fail' | 'warnLater' | 'placeholders'>,
    private readonly bundle: Bundle,
  ) {}

  /** A WebSocket needs a tunnel even without TLS. */
  routeTo(server: URL): RequestRoute {
    const outer = server.protocol === 'http:' ? this.outerFor(server) : undefined;
    const connect = async () => {
      if (outer) return this.reach(outer);
      const socket = await this.tunnel(server);
      return isSecure(server) ? this.secure(server, socket) : socket;
    };
    return {
      createConnection(_, done) {
        connect().then((socket) => done(null, socket), done as (error: unknown) => void);
        return undefined;
      },
      prefix: outer ? server.origin : '',
      headers: loginHeaders(outer),
      accepts: (status) => !outer || this.acceptsLogin(outer, status),
    };
  }

  /** A connection that carries bytes to the server as they are. */
  async tunnel(server: URL): Promise<Socket> {
    const outer = this.outerFor(server);
    if (!outer) return connectTo(server);
    const authority = `${server.hostname}:${portOf(server)}`;
    const toOuter = await this.reach(outer);
    const request = http.request({
      method: 'CONNECT',
      path: authority,
      headers: { Host: authority, ...loginHeaders(outer) },
      createConnection: () => toOuter,
    });
    const [{ statusCode = 0 }, socket, head] = (await once(request.end(), 'connect')) as [
      http.IncomingMessage,
      Socket,
      Buffer,
    ];
    if (statusCode === 200) {
      socket.unshift(head);
      return socket;
    }
    socket.destroy();
    if (this.acceptsLogin(outer, statusCode))
      this.site.warnLater(
        `the proxy in ${outer.variable} did not connect to ${authority} (status ${statusCode}), so the program's connection was reset.`,
      );
    throw new Error(`status ${statusCode} from the outer proxy`);
  }

  private outerFor(server: URL): OuterProxy | undefined {
    try {
      const outer = outerProxyFor(server, process.env);
      if (outer?.login) this.hide(outer.login.base64, outer.login.password);
      return outer;
    } catch (error) {
      this.site.fail(messageOf(error));
      throw error;
    }
  }

  /** An outer proxy's error page may quote the request. */
  private hide(...values: string[]): void {
    for (const value of values.filter((each) => each.length >= SHORTEST_SOUGHT && !this.hidden.has(each))) {
      this.hidden.add(value);
      this.site.placeholders.addReversal((text) => text.replaceAll(value, 'retake-hidden'));
    }
  }

  private async reach({ url, variable }: OuterProxy): Promise<Socket> {
    try {
      const socket = await connectTo(url);
      return isSecure(url) ? await this.secure(url, socket) : socket;
    } catch (error) {
      this.site.fail(
        `the proxy in ${variable} cannot be reached (${errorCode(error) ?? messageOf(error)}). Start it, or correct the variable.`,
      );
      throw error;
    }
  }

  private acceptsLogin({ variable, login }: OuterProxy, status: unknown): boolean {
    if (status !== LOGIN_REQUIRED) return true;
    this.site.fail(
      `the proxy in ${variable} ${login ? 'refused your login' : 'asks for a login'}. Give it as http://USER:PASSWORD@HOST:PORT.`,
    );
    return false;
  }

  private async secure(server: URL, socket: Socket): Promise<Socket> {
    const host = hostOf(server);
    const secureContext = (this.secureContext ??= tls.createSecureContext({
      ca: [...usersAuthorities(), ...this.bundle.certificates],
    }));
    const servername = net.isIP(host) ? undefined : host;
    const secured = tls.connect({ socket, host, servername, secureContext, rejectUnauthorized: true });
    try {
      await once(secured, 'secureConnect');
      return secured;
    } catch (error) {
      const code = errorCode(error) ?? '';
      if (!isDistrust(code)) throw error;
      this.site.fail(
        `${server.origin} has a certificate that is not trusted (${code}). If it comes from an authority of your own, name that authority's file in SSL_CERT_FILE.`,
      );
      throw new Error('the certificate is not trusted', { cause: error });
    }
  }
}

async function connectTo(server: URL): Promise<Socket> {
  const socket = net.connect({ host: hostOf(server), port: portOf(server), noDelay: true });
  await once(socket, 'connect');
  // Whoever uses it learns of an error by its closing.
  return socket.on('error', () => undefined);
}

function loginHeaders(outer: OuterProxy | undefined): Record<string, string> {
  return outer?.login ? { 'Proxy-Authorization': `Basic ${outer.login.base64}` } : {};
}
