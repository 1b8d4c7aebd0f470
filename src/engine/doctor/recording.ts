import { once } from 'node:events';
import { connect } from 'node:net';
import { counted, excerpt, messageOf } from '../../base/display';
import { replayEnvironment } from '../../drivers/prepare/environment';
import { resolveCommand } from '../../drivers/prepare/prepare';
import type { Fixture } from '../../model/fixture';
import { errorCode, relativePath } from '../../os/disk';
import { hostOf, portOf } from '../../peers/proxy/addresses';
import { outerProxyFor } from '../../peers/proxy/outer-proxy';
import { findPerl, NEEDS_PERL } from '../../os/perl';
import { findUpstreamFault, standsForProgram, upstreamOf, type Upstream } from '../../project/peer-config';
import { placeholdersFor } from '../../project/placeholders';
import { usesProxy } from '../../project/proxy-config';
import { peersWithReplies, readRepliesFile } from '../replies/files';
import type { Examination } from './examination';
import { configPlace } from './findings';

/* A fault in what only a recording needs is a warning. */

const CONNECT_MS = 1500;

const CONNECT_ERRORS: Record<string, string> = {
  ECONNREFUSED: 'refuses connections',
  ENOTFOUND: 'is not a known host',
  EAI_AGAIN: 'is not a known host',
  ABORT_ERR: 'does not answer',
};

export function checkSecrets({ project, findings }: Examination): void {
  for (const [index, name] of (project.config.secrets ?? []).entries()) {
    if (process.env[name]) findings.fact(`secret ${name}`, 'is set');
    else
      findings.warning(
        configPlace(project, 'secrets', index),
        `the secret ${excerpt(name)} is not set. Export it before you record; a replay does not need it.`,
      );
  }
}

export async function checkPeers(examination: Examination): Promise<void> {
  const { project, findings } = examination;
  for (const name of peersWithReplies(project)) checkReplies(name, examination);
  const peers = Object.entries(project.config.peers ?? {}).filter(([, { replies }]) => replies === undefined);
  for (const [name] of peers.filter(([, peer]) => standsForProgram(peer)))
    checkRealProgram(name, examination);
  const servers = peers.filter(([, peer]) => !standsForProgram(peer));
  const probed = servers.map(async ([name, peer]) => {
    const [address, flaw] = [upstreamOf(peer), findUpstreamFault(peer)];
    return { name, address, flaw, fault: address && !flaw && (await probe(address)) };
  });
  for (const { name, address, flaw, fault } of await Promise.all(probed)) {
    const place = configPlace(project, 'peers', name, 'upstream');
    const subject = `the upstream of peer "${excerpt(name)}"`;
    // The URL is never shown, since it may hold a password.
    if (flaw) {
      findings.warning(place, `${subject} ${flaw}`);
    } else if (!address) {
      findings.fact(`peer ${name}`, 'has no upstream');
    } else if (fault) {
      findings.warning(
        place,
        `${subject}, ${address.host}:${address.port}, ${fault}. Start it before you record, or correct "upstream".`,
      );
    } else {
      findings.fact(`peer ${name}`, `${address.host}:${address.port} accepts connections`);
    }
  }
}

/** A module is not loaded, since that would run it. */
function checkReplies(name: string, { project, findings }: Examination): void {
  const read = readRepliesFile(project, name);
  if (!read.ok) {
    for (const problem of read.problems) findings.warning(problem, problem.message);
    return;
  }
  const { file, turns } = read.value;
  const what = turns ? counted(turns.length, 'turn') : 'the replies';
  findings.fact(`peer ${name}`, `records from ${what} in ${relativePath(project.root, file)}`);
}

function checkRealProgram(name: string, { project, findings, work }: Examination): void {
  const place = configPlace(project, 'peers', name);
  const placeholders = placeholdersFor(project, work, { values: new Map(), live: false });
  const env = replayEnvironment(project, {}, {}, work, placeholders);
  const real = resolveCommand([name], { project, cwd: work, env, placeholders });
  if (!findPerl()) findings.error(place, `peer "${name}" cannot start: ${NEEDS_PERL}`);
  else if (typeof real === 'string')
    findings.warning(
      place,
      `the real "${name}" is not found. Install it before you record; a replay does not need it.`,
    );
  else findings.fact(`peer ${name}`, `records from ${placeholders.restore(real.executable)}`);
}

/** A recording behind the proxy reaches real servers through the user's own proxy, if there is one. */
export async function checkProxy(
  fixtures: readonly Fixture[],
  { project, findings }: Examination,
): Promise<void> {
  const { config } = project;
  if (!config.proxy && !fixtures.some((fixture) => usesProxy(fixture, config))) return;
  const place = configPlace(project, 'proxy');
  try {
    const outer = outerProxyFor(new URL('https://any.invalid'), process.env);
    const fault = outer && (await probe({ host: hostOf(outer.url), port: portOf(outer.url) }));
    if (!outer) findings.fact('proxy', 'reaches servers directly');
    else if (!fault) findings.fact('proxy', `reaches servers through the proxy in ${outer.variable}`);
    else
      findings.warning(
        place,
        `the proxy in ${outer.variable} ${fault}. Start it before you record, or correct the variable.`,
      );
  } catch (error) {
    findings.warning(place, messageOf(error));
  }
}

/** Connects, sends nothing, and hangs up. Returns what went wrong. */
async function probe({ host, port }: Pick<Upstream, 'host' | 'port'>): Promise<string | undefined> {
  const socket = connect({ host, port });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_MS) });
    return undefined;
  } catch (error) {
    const code = errorCode(error) ?? 'no reason given';
    return CONNECT_ERRORS[code] ?? `cannot be reached (${code})`;
  } finally {
    socket.destroy();
  }
}
