import { excerpt } from '../base/display';
import { errorAt, type Problem } from '../base/source';
import { inputOf } from '../model/channels';
import { exchangesOf } from '../model/exchanges';
import {
  eachStep,
  eventsOf,
  givenIn,
  placeOfCommand,
  placeOfEvent,
  type Fixture,
  type OneStep,
} from '../model/fixture';
import { originOf } from '../model/traffic';
import { CONFIG_NAME } from './config';
import { peersOfCall, standsForProgram } from './peer-config';
import { placeholdersIn } from './placeholders';
import type { Project } from './project';
import { usesProxy } from './proxy-config';

/** Recorded traffic that the config's peers cannot serve. */
export function findUnservedTraffic(fixture: Fixture, project: Project): Problem | undefined {
  return eachStep(fixture)
    .map((step) => findUnservedInStep(step, project))
    .find(Boolean);
}

function findUnservedInStep(fixture: OneStep, { config }: Project): Problem | undefined {
  const exchanges = exchangesOf(fixture);
  if (!exchanges.ok) return exchanges.problems[0];
  for (const { steps } of exchanges.value) {
    const { event } = steps[0];
    const { kind, data } = event;
    if (data.peer !== undefined && originOf(data) !== undefined)
      return errorAt(
        placeOfEvent(fixture, event),
        'this call has an "origin", so it goes through the proxy and to no peer. Remove "peer" or "origin".',
      );
    const names = peersOfCall(event, config.peers);
    if (names.length === 1) continue;
    const which = data.peer === undefined ? '' : ` named "${excerpt(data.peer)}"`;
    const message =
      names.length > 1
        ? `this exchange could belong to the peer ${names.map((name) => `"${name}"`).join(' or ')}. Name one in "peer".`
        : `"${kind}" events cannot be replayed without a ${kind} peer${which}. Add one under "peers" in ${CONFIG_NAME}, or set "harness".`;
    return errorAt(placeOfEvent(fixture, event), message);
  }
  return undefined;
}

/** A placeholder of a peer or the proxy that would reach the program as plain text. */
export function findUnknownPeer(fixture: Fixture, { config }: Project): Problem | undefined {
  for (const placeholder of placeholdersIn([
    givenIn(fixture),
    eventsOf(fixture, 'stdin').map(inputOf),
    config,
  ])) {
    const [family, name = '', part] = placeholder.split('.');
    if (placeholder.startsWith('retake.proxy') && !usesProxy(fixture, config))
      return errorAt(
        placeOfCommand(fixture),
        `\${${placeholder}} needs the proxy. Record with --proxy, or set "proxy": true in ${CONFIG_NAME}.`,
      );
    if (family !== 'peer') continue;
    const peer = config.peers && Object.hasOwn(config.peers, name) ? config.peers[name] : undefined;
    if (peer && standsForProgram(peer))
      return errorAt(
        placeOfCommand(fixture),
        `\${${placeholder}} has no value, since that peer is a program. Start it by its name.`,
      );
    if (peer && (part !== 'cert' || peer.tls)) continue;
    const remedy = peer
      ? `a certificate. Set "tls": true for "${name}"`
      : `a peer. Add "${name}" under "peers"`;
    return errorAt(placeOfCommand(fixture), `\${${placeholder}} needs ${remedy} in ${CONFIG_NAME}.`);
  }
  return undefined;
}
