import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import tls from 'node:tls';
import { domainToASCII } from 'node:url';
import { passOnToWorkers } from '../../os/node-workers';
import { isLoopback } from './addresses';
import { silentConnect } from './silent-tunnel';

/*
 * Every Node process of a run loads this first. Node's own clients ignore the proxy variables, and a library may bring
 * its own agent or its own copy of `fetch`. All of them open sockets, so this is where they are led to the proxy.
 */

interface Options {
  host?: string;
  port?: number | string;
  path?: string | null;
  socket?: unknown;
  timeout?: number;
}

/** Both functions take a port and a host, an object of options, or both. A listener may come last. */
function readArguments(given: readonly unknown[]): { options: Options; listener: unknown[] } {
  // `net.connect` passes its arguments on as one array.
  const args = given.flat();
  const [first, second] = args;
  const options: Options = {
    ...(typeof first !== 'object' && Number(first) >= 0 && { port: Number(first) }),
    ...(typeof second === 'string' && { host: second }),
    ...(args.find((each) => typeof each === 'object') as Options | undefined),
  };
  return { options, listener: args.filter((each) => typeof each === 'function') };
}

/** What asks the proxy for the server. Undefined for a connection that stays on this machine. */
function requestFor({ host, port, path, socket }: Options): string | undefined {
  if (!host || port === undefined || path || socket || isLoopback(host)) return undefined;
  return silentConnect(net.isIP(host) ? host : domainToASCII(host), Number(port));
}

function install({ hostname, port }: URL): void {
  const proxy = { host: hostname, port: Number(port) };
  type Connect = (this: unknown, ...args: unknown[]) => net.Socket;

  const connectPlain = Reflect.get(net.Socket.prototype, 'connect') as Connect;
  const plain: Connect = function (...args) {
    const { options, listener } = readArguments(args);
    const request = requestFor(options);
    if (request === undefined) return connectPlain.apply(this, args);
    const socket = connectPlain.call(this, proxy, ...listener);
    socket.write(request);
    return socket;
  };
  Object.assign(net.Socket.prototype, { connect: plain });

  const connectSecure = tls.connect as Connect;
  const secure: Connect = function (...args) {
    const { options, listener } = readArguments(args);
    const request = requestFor(options);
    if (request === undefined) return connectSecure.apply(this, args);
    // TLS takes a socket over, and would not wait for a write that is still queued.
    const socket: net.Socket = net.connect(proxy, () => socket.write(request));
    const secured = connectSecure.call(this, { ...options, socket }, ...listener);
    return options.timeout ? secured.setTimeout(options.timeout) : secured;
  };
  Object.assign(tls, { connect: secure });
  passOnToWorkers(__filename, 'RETAKE_PROXY');
  syncBuiltinESMExports();
}

if (process.env.RETAKE_PROXY) install(new URL(process.env.RETAKE_PROXY));
