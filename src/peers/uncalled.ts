import type { Fixture } from '../model/fixture';
import { CONFIG_NAME } from '../project/config';
import { standsForProgram, upstreamOf } from '../project/peer-config';
import type { Project } from '../project/project';
import { protocolOf } from './protocols';

/**
 * A warning about the peers that a run did not call, since the program may have called their servers itself.
 * Many fixtures rightly call nobody, so a replay has one only if the fixture's command or variables name the server.
 */
export function describeUncalled(
  { steps }: Fixture,
  { config }: Project,
  called: ReadonlySet<string>,
  recording: boolean,
): string[] {
  const given = JSON.stringify(steps.map(({ args, env, script }) => [script ?? args, env]));
  const uncalled = Object.entries(config.peers ?? {}).filter(([name, peer]) => {
    const authority = upstreamOf(peer)?.authority;
    return !called.has(name) && (recording || (authority !== undefined && given.includes(authority)));
  });
  const programs = uncalled.filter(([, peer]) => standsForProgram(peer));
  const servers = uncalled.filter(([, peer]) => !standsForProgram(peer));
  const subject = (peers: typeof uncalled) => peers.map(([name]) => `peer "${name}"`).join(' and ');
  const ofPrograms = programs[0]
    ? [
        `${subject(programs)} got no call. If the program starts it by its full path, or with a PATH of its own, the real one runs in every replay. Have it start "${programs[0][0]}" by name.`,
      ]
    : [];
  if (!servers[0]) return ofPrograms;
  const [first, { protocol }] = servers[0];
  const part = protocolOf(protocol).impliedScheme ? 'address' : 'url';
  return [
    `${subject(servers)} got no call. If the program calls the server itself, so will every replay. Have it use \${peer.${first}.${part}}, through "env" in ${CONFIG_NAME} or an argument.`,
    ...ofPrograms,
  ];
}
