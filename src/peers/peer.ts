import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describeSystemError } from '../os/disk';
import { CONFIG_NAME } from '../project/config';
import { findUpstreamFault, upstreamOf, type PeerConfig } from '../project/peer-config';
import { loopbackCertificate } from './certificate';
import type { PeerContext, StandIn, StandInModule } from './line';
import { ProgramSide } from './links/program-side';
import { Route } from './links/routes';
import { UpstreamSide } from './links/upstream-side';
import { LOOPBACK, type Port } from './port';
import { protocolOf } from './protocols';
import type { TrafficSite } from './traffic';

export interface PeerSite
  extends
    TrafficSite,
    Pick<PeerContext, 'givenVariables' | 'replayed' | 'isScripted' | 'dial' | 'compareUnmade' | 'fail'> {
  /** Some step of the run is recorded. */
  records: boolean;
  /** The run is behind the proxy. */
  proxied: boolean;
  /** So is the browser of a flow. */
  hasBrowser: boolean;
  /** Of the run's peers that have started. This one's is added. */
  routes: Route[];
  warnLater: PeerContext['warn'];
}

/** Serves one peer on `port`, and gives its placeholders their values. It throws what a user can correct. */
export async function startPeer(
  name: string,
  config: PeerConfig,
  port: Port,
  site: PeerSite,
): Promise<StandIn> {
  const { project, placeholders, folder, replayed, dial, compareUnmade, fail, warnLater: warn } = site;
  const address = `${LOOPBACK}:${port.number}`;
  const { schemes, standIn: module } = protocolOf(config.protocol);
  const certificate = config.tls ? loopbackCertificate() : undefined;
  const cert = path.join(folder, `${name}.pem`);
  if (certificate) writeFileSync(cert, certificate.cert);
  if (schemes) {
    const url = `${schemes[0]}${config.tls ? 's' : ''}://${address}`;
    placeholders.addPeer(name, { url, address, port: String(port.number), ...(certificate && { cert }) });
  }

  const resolve = (given: string) => path.resolve(project.root, placeholders.expand(given));
  const upstream = site.records ? upstreamFor(config, resolve) : undefined;
  // The bundler takes in every file that fits this pattern.
  const { start, rewriter } = (await import(`./${module}/stand-in.ts`)) as StandInModule;
  const route = new Route(name, config, address, site.proxied);
  const plain: PeerContext = {
    name,
    config,
    project,
    placeholders,
    folder,
    givenVariables: site.givenVariables,
    replayed,
    resolve,
    route,
    checksums: new Map(),
    certificate,
    upstream,
    isScripted: site.isScripted,
    dial,
    compareUnmade,
    isBusy: () => site.isBusy(),
    fail,
    warn,
    reset: (socket) => port.reset(socket),
  };
  const serve = async (context: PeerContext) => {
    const started = await start(context);
    port.serve((socket) => started.accept(socket));
    return started;
  };
  if (!rewriter) return serve(plain);

  // Later peers have no address yet, but all have one before the program starts.
  site.routes.push(route);
  const routes = () => [route, ...site.routes.filter((each) => each !== route)];
  const programSide = new ProgramSide(
    { name, route, replayed, fail, warn },
    routes,
    rewriter,
    site.foreignLinks,
  );
  placeholders.addReversal((text) => programSide.withPortPlaceholder(programSide.reverse(text)));
  const peerContext = { ...plain, checksums: programSide.checksums, dial: programSide.wrap(dial) };
  const standIn = await serve(peerContext);
  const upstreamSide = new UpstreamSide(peerContext, routes, rewriter, programSide.reverse);
  const forward = upstreamSide.wrap(standIn.forward);
  return {
    ...standIn,
    forward(opening, caller) {
      if (config.upstream !== undefined) return forward(opening, caller);
      throw new Error(
        `the program called peer "${name}", which has no "upstream" to record from. Give it one, or "replies", in ${CONFIG_NAME}.`,
      );
    },
    async settle() {
      await standIn.settle?.();
      upstreamSide.warnOfForeignLinks();
    },
  };
}

function upstreamFor(config: PeerConfig, resolve: PeerContext['resolve']): PeerContext['upstream'] {
  const [upstream, fault] = [upstreamOf(config), findUpstreamFault(config)];
  if (fault) throw new Error(`its "upstream" ${fault}`);
  if (!upstream) return undefined;
  const file = config.upstreamCert && resolve(config.upstreamCert);
  try {
    return { ...upstream, ca: file && readFileSync(file, 'utf8') };
  } catch (error) {
    throw new Error(`cannot read its "upstreamCert": ${describeSystemError(error)}. Correct the path.`);
  }
}
