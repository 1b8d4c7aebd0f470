import path from 'node:path';
import { mapHeaders, type Message } from '../../model/message';
import { originOf, PROXY } from '../../model/traffic';
import type { Config } from '../../project/config';
import type { PeerConfig } from '../../project/peer-config';
import { hasProxiedCalls } from '../../project/proxy-config';
import { createAuthority } from '../certificate';
import { DEAD_LINE, type Caller, type Line, type PeerContext, type StandIn } from '../line';
import { Route } from '../links/routes';
import type { PeerSite } from '../peer';
import { LOOPBACK, type Port } from '../port';
import { answerer } from '../web/answerer';
import { withRecordedChecksums } from '../web/checksums';
import { givenAt, unexpired, withoutAddedAge } from '../web/cookies';
import { forwardTo } from '../web/server';
import { hostOf, isSecure, portOf } from './addresses';
import { proxyAdditions } from './environment';
import { Outbound } from './outbound';
import { ProxyServer, type ExemptCall } from './server';
import { Bundle, usersAuthorities } from './trust';

/** Serves every host on `port`, for one run. `onExempt` hears what the config's `hosts` allows or blocks. */
export function startProxy(
  config: PeerConfig,
  port: Port,
  site: PeerSite,
  onExempt: (call: ExemptCall) => void,
): StandIn {
  const { project, placeholders, replayed, fail, warnLater: warn } = site;
  const authority = createAuthority();
  const bundle = new Bundle(path.join(site.folder, 'proxy.crt'));
  // An allowed host shows the program its own certificate.
  const allowsAny = Object.values(project.config.hosts ?? {}).includes('allow');
  bundle.add([authority.cert, ...(allowsAny ? usersAuthorities() : [])]);

  const checksums = new Map<string, string>();
  placeholders.addReversal((text) => withRecordedChecksums(withoutAddedAge(text), checksums));
  const withLiveCookies = (answer: Message): Message => ({
    ...answer,
    headers: mapHeaders(answer.headers, (name, value) =>
      name === 'set-cookie' ? unexpired(value, givenAt(answer, replayed())) : value,
    ),
  });
  const peerContext: PeerContext = {
    name: PROXY,
    config,
    project,
    placeholders,
    folder: site.folder,
    givenVariables: site.givenVariables,
    replayed,
    isScripted: site.isScripted,
    compareUnmade: site.compareUnmade,
    isBusy: () => site.isBusy(),
    resolve: (given) => path.resolve(project.root, given),
    route: new Route(PROXY, config, `${LOOPBACK}:${port.number}`),
    checksums,
    certificate: undefined,
    upstream: undefined,
    dial: (opening, caller) =>
      site.dial(opening, {
        deliver: (answer) => caller.deliver(withLiveCookies(answer)),
        refuse: (reason) => caller.refuse(reason),
      }),
    fail,
    warn,
    reset: (socket) => port.reset(socket),
  };
  const outbound = new Outbound(site, bundle);
  const allowed = new Set<string>();
  const { web, tunnels } = new ProxyServer(peerContext, authority, outbound, (call) => {
    if (call.rule === 'allow') allowed.add(call.host);
    onExempt(call);
  });
  let wasReached = false;
  const accept: StandIn['accept'] = (socket) => {
    wasReached = true;
    web.emit('connection', socket);
  };
  port.serve(accept);
  return {
    accept,
    additions: proxyAdditions(port.number, bundle, site),
    forward: (opening, caller) => forward(peerContext, outbound, opening, caller),
    answerer,
    close() {
      web.close();
      // A browser cannot ignore the proxy, and opens connections that it may never need.
      if (!site.hasBrowser) {
        tunnels.warnOfUnused();
        const fixture = replayed();
        if (!wasReached && (!fixture || hasProxiedCalls(fixture))) warn(describeIgnored(project.config));
      }
      if (allowed.size > 0)
        warn(`the program called ${[...allowed].sort().join(', ')} live, as "hosts" allows.`);
    },
  };
}

function describeIgnored({ network }: Config): string {
  const effect =
    network === 'isolated'
      ? 'and can reach none in the isolated network'
      : 'and every replay calls the real one. "network": "isolated" rules that out';
  return `the proxy got no call. If the program calls a server, it ignores the proxy that HTTPS_PROXY names, ${effect}. If it has an option for a proxy, give it \${retake.proxy}.`;
}

function forward(peerContext: PeerContext, outbound: Outbound, opening: Message, caller: Caller): Line {
  const origin = originOf(opening);
  if (origin === undefined) return DEAD_LINE;
  const server = new URL(origin);
  const { createConnection, prefix, headers, accepts } = outbound.routeTo(server);
  const destination = {
    host: hostOf(server),
    port: portOf(server),
    secure: isSecure(server),
    authority: server.host,
    createConnection,
  };
  return forwardTo(
    peerContext,
    destination,
    { ...opening, path: prefix + (opening.path ?? ''), headers: { ...opening.headers, ...headers } },
    {
      ...caller,
      deliver(answer) {
        if (accepts('status' in answer ? answer.status : undefined)) caller.deliver(answer);
      },
    },
  );
}
