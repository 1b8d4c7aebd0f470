import type { Socket } from 'node:net';
import tls from 'node:tls';
import { remember } from '../../base/remember';
import { CONFIG_NAME } from '../../project/config';
import type { Authority } from '../certificate';
import type { PeerContext } from '../line';
import { hostOf } from './addresses';

const TLS_HANDSHAKE = 0x16;

/** Where a client has these, it has judged the certificate. */
const REJECTION = /ALERT_(?:UNKNOWN_CA|\w*CERTIFICATE|DECRYPT_ERROR)|BAD_RECORD_MAC/;

export function adviceToAllow(server: URL): string {
  return `To let it call the real server in every run, add "${server.hostname}": "allow" to "hosts" in ${CONFIG_NAME}.`;
}

function describeDistrust(server: URL): string {
  return `If it pins certificates, or has its own list of authorities, have it trust the file \${retake.proxy_cert}. ${adviceToAllow(server)}`;
}

/** Of all the tunnels to one host and port. */
interface Use {
  /** One has carried a request. */
  carried: boolean;
  /** Set if TLS began in one. */
  secure?: URL;
}

/** Ends the program's tunnels here, as if each had reached its server. */
export class Tunnels {
  private readonly entered = new WeakMap<Socket, { server: URL; address: string }>();
  private readonly tlsServers = new Map<string, tls.Server>();
  private readonly uses = new Map<string, Use>();

  constructor(
    private readonly authority: Authority,
    private readonly proxy: Pick<PeerContext, 'fail' | 'warn'>,
    /** Gets each connection once HTTP can be read from it. */
    private readonly serve: (socket: Socket) => void,
  ) {}

  /** `address` is a host and a port. Only the program's first bytes tell whether it speaks TLS. */
  open(address: string, socket: Socket): void {
    const use = remember(this.uses, address, (): Use => ({ carried: false }));
    socket.once('data', (first: Buffer) => {
      socket.pause().unshift(first);
      if (first[0] !== TLS_HANDSHAKE) {
        this.enter(socket, new URL(`http://${address}`), address);
        socket.resume();
        return;
      }
      const server = (use.secure ??= new URL(`https://${address}`));
      remember(this.tlsServers, address, () => this.tlsServerFor(server, address)).emit('connection', socket);
    });
    socket.resume();
  }

  /** For a connection that has carried a request. Undefined if it is no tunnel. */
  serverOf(socket: Socket): URL | undefined {
    const tunnel = this.entered.get(socket);
    if (tunnel) this.uses.set(tunnel.address, { carried: true });
    return tunnel?.server;
  }

  /** Some clients judge a certificate after the handshake, and then just leave. So does one that exits early. */
  warnOfUnused(): void {
    for (const [address, { carried, secure }] of this.uses) {
      if (carried) continue;
      this.proxy.warn(
        secure
          ? `the program connected to ${secure.origin} and sent no request. It may have rejected the proxy's certificate. ${describeDistrust(secure)}`
          : `the program connected to ${address} and sent nothing. The proxy speaks only HTTP and WebSocket. ${adviceToAllow(new URL(`http://${address}`))}`,
      );
    }
  }

  private enter(socket: Socket, server: URL, address: string): void {
    this.entered.set(socket, { server, address });
    this.serve(socket);
  }

  private tlsServerFor(server: URL, address: string): tls.Server {
    const certificate = this.authority.issue(hostOf(server).replace(/\.$/, ''));
    return tls
      .createServer({ ...certificate, ALPNProtocols: ['http/1.1', 'http/1.0'] }, (socket) =>
        this.enter(socket, server, address),
      )
      .on('tlsClientError', ({ code = '' }: NodeJS.ErrnoException, socket) => {
        if (REJECTION.test(code))
          this.proxy.fail(
            `the program rejected the proxy's certificate for ${server.origin}. ${describeDistrust(server)}`,
          );
        else if (code.includes('NO_APPLICATION_PROTOCOL'))
          this.proxy.fail(
            `the program offered ${server.origin} no HTTP/1.1, which is all that the proxy speaks. For gRPC, use a peer. ${adviceToAllow(server)}`,
          );
        socket.destroy();
      });
  }
}
