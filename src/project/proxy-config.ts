import * as v from 'valibot';
import * as is from '../base/checks';
import type { Fixture } from '../model/fixture';
import { originOf, PROXY, trafficOf } from '../model/traffic';
import type { Config } from './config';
import { matchingRules, type PeerConfig } from './peer-config';

const rules = is.closed(matchingRules);
const onOrOff = v.boolean('must be true, false, or rules such as {"order": "any"}.');

export const proxy = v.lazy((value) => (is.isRecord(value) ? rules : onOrOff));

export const hosts = is.map(
  v.pipe(
    is.name,
    v.regex(
      /^(?:[\w.*-]+|\[[\da-fA-F:.]+\])(?::\d+)?$/,
      'is no pattern for a host. Write it with no scheme or path, such as "*.example.com".',
    ),
  ),
  is.oneOf(['block', 'allow']),
);

/** Whether the fixture's commands run behind the proxy. */
export function usesProxy(fixture: Fixture, config: Config): boolean {
  // A browser has no other way to stay offline.
  if (fixture.metadata.browser) return true;
  return hasProxiedCalls(fixture) || (fixture.metadata.proxy ?? Boolean(config.proxy));
}

export function hasProxiedCalls(fixture: Fixture): boolean {
  return trafficOf(fixture).some(({ data }) => originOf(data) !== undefined);
}

export function hasCallsTo(fixture: Fixture, hostname: string): boolean {
  return trafficOf(fixture).some(({ data }) => URL.parse(originOf(data) ?? '')?.hostname === hostname);
}

/** Whether a run of the fixture has anything to answer its calls. */
export function hasPeers(fixture: Fixture, config: Config): boolean {
  return Object.keys(config.peers ?? {}).length > 0 || usesProxy(fixture, config);
}

/** The proxy's calls are matched as those of one HTTP peer are. A browser makes its calls in no fixed order. */
export function peersAndProxy(config: Config, { metadata }: Fixture): Record<string, PeerConfig> {
  return {
    ...config.peers,
    [PROXY]: {
      protocol: 'http',
      ...(metadata.browser && { order: 'any' }),
      ...(typeof config.proxy === 'object' && config.proxy),
    },
  };
}
