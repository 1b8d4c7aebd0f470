import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { remember } from '../base/remember';
import type { Fixture } from '../model/fixture';
import { describeSystemError } from '../os/disk';
import { findUpstreamFault, upstreamOf } from '../project/peer-config';
import type { PeerConfig } from '../project/peer-config';
import type { Placeholders } from '../project/placeholders';
import type { Project } from '../project/project';
import { loopbackCertificate } from './certificate';
import type { ProtoPaths } from './grpc/proto-files';
import type { PeerContext, StandIn } from './line';
import type { ForeignLinks } from './links/foreign';
import { ProgramSide } from './links/program-side';
import { Route } from './links/routes';
import { UpstreamSide } from './links/upstream-side';
import { LOOPBACK } from './port';
import type { Port } from './port';
import { webStandIn } from './web/stand-in';

export interface PeerSite extends Pick<PeerContext, 'dial' | 'fail' | 'warn'> {
  project: Project;
  placeholders: Placeholders;
  /** For the certificate. */
  folder: string;
  recording: boolean;
  fixture: Fixture;
  foreignLinks?: ForeignLinks;
}

/** Each run has placeholders of its own. */
const routesByRun = new WeakMap<Placeholders, Route[]>();

/** Serves one peer on `port`, and gives its placeholders their values. It throws what a user can correct. */
export async function startPeer(
  name: string,
  config: PeerConfig,
  port: Port,
  site: PeerSite,
): Promise<StandIn> {
  const { project, placeholders, dial, fail, warn } = site;
  const address = `${LOOPBACK}:${port.number}`;
  const url = `${config.protocol === 'ws' ? 'ws' : 'http'}${config.tls ? 's' : ''}://${address}`;
  const certificate = config.tls ? await loopbackCertificate() : undefined;
  const cert = path.join(site.folder, `${name}.pem`);
  if (certificate) writeFileSync(cert, certificate.cert);
  placeholders.addPeer(name, { url, address, port: String(port.number), ...(certificate && { cert }) });

  const upstream = site.recording ? upstreamFor(config, site) : undefined;
  // Later peers have no address yet, but all have one before the program starts.
  const route = new Route(name, config, address);
  const known = remember(routesByRun, placeholders, (): Route[] => []);
  known.push(route);
  const routes = () => [route, ...known.filter((each) => each !== route)];
  const programSide = new ProgramSide(
    { name, route, fail, warn },
    routes,
    site.recording ? undefined : site.fixture,
    site.foreignLinks,
  );
  placeholders.addReversal((text) => programSide.withPortPlaceholder(programSide.reverse(text)));
  const peerContext: PeerContext = {
    name,
    config,
    project,
    route,
    checksums: programSide.checksums,
    certificate,
    upstream,
    dial: programSide.wrap(dial),
    fail,
    warn,
    reset: (socket) => port.reset(socket),
  };
  const standIn = await standInFor(peerContext, site);
  port.serve((socket) => standIn.accept(socket));
  const upstreamSide = new UpstreamSide(peerContext, routes, programSide.reverse);
  return {
    ...standIn,
    forward: upstreamSide.wrap(standIn.forward),
    async settle() {
      await standIn.settle?.();
      upstreamSide.warnOfForeignLinks();
    },
  };
}

async function standInFor(peerContext: PeerContext, site: PeerSite): Promise<StandIn> {
  if (peerContext.config.protocol !== 'grpc') return webStandIn(peerContext);
  const { grpcStandIn } = await import('./grpc/stand-in');
  return grpcStandIn(
    peerContext,
    protoPathsFor(peerContext.config, site),
    site.recording ? undefined : site.fixture,
  );
}

function protoPathsFor({ protos }: PeerConfig, { project, placeholders }: PeerSite): ProtoPaths | undefined {
  if (!protos) return undefined;
  const { files, importPaths = [] } = Array.isArray(protos) ? { files: protos } : protos;
  const resolve = (given: string) => path.resolve(project.root, placeholders.expand(given));
  return { root: project.root, files: files.map(resolve), importPaths: importPaths.map(resolve) };
}

function upstreamFor(config: PeerConfig, { project, placeholders }: PeerSite): PeerContext['upstream'] {
  const [upstream, fault] = [upstreamOf(config), findUpstreamFault(config)];
  if (fault) throw new Error(`its "upstream" ${fault}`);
  if (!upstream) return undefined;
  const file = config.upstreamCert && path.resolve(project.root, placeholders.expand(config.upstreamCert));
  try {
    return { ...upstream, ca: file && readFileSync(file, 'utf8') };
  } catch (error) {
    throw new Error(`cannot read its "upstreamCert": ${describeSystemError(error)}. Correct the path.`);
  }
}
