import type { Fixture } from '../model/fixture';
import { CONFIG_NAME } from '../project/config';
import { upstreamOf } from '../project/peer-config';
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
  if (!uncalled[0]) return [];
  const [first, { protocol }] = uncalled[0];
  const part = protocolOf(protocol).impliedScheme ? 'address' : 'url';
  return [
    `${uncalled.map(([name]) => `peer "${name}"`).join(' and ')} got no call. If the program calls the server itself, so will every replay. Have it use \${peer.${first}.${part}}, through "env" in ${CONFIG_NAME} or an argument.`,
  ];
}
