import { excerpt } from '../../base/display';
import type { Fixture } from '../../model/fixture';
import { hostOf, isLoopback, ruleFor } from '../../peers/proxy/addresses';
import { CONFIG_NAME } from '../../project/config';
import type { Setting } from '../../project/project';
import { usesProxy } from '../../project/proxy-config';

/** Why a reply under this name would never be asked. It must be a peer's, or an origin that the proxy looks into. */
export function findPeerFault(
  name: string,
  fixture: Fixture,
  { project, driver }: Setting,
): string | undefined {
  const { peers = {}, hosts } = project.config;
  const subject = `"${excerpt(name.replace(/(?<=\/\/)[^/]*@|\?.*/gs, ''))}" cannot have a reply`;
  if (!driver.can.runsProgram)
    return `${subject}, since a harness starts no peer. Set "harness": false in ${CONFIG_NAME}.`;
  if (Object.hasOwn(peers, name)) return undefined;
  const url = /^(?:http|ws)s?:\/\//i.test(name) && URL.canParse(name) ? new URL(name) : undefined;
  if (!url) {
    const known = Object.keys(peers).map((each) => `"${each}"`);
    return `${subject}, since there is no such peer. ${known.length > 0 ? `Choose ${known.join(' or ')}, or add` : 'Add'} it under "peers" in ${CONFIG_NAME}. For a host behind the proxy, give its origin, such as "https://api.example.com".`;
  }
  if (url.origin !== name) return `${subject}, since that is no origin. Write "${excerpt(url.origin)}".`;
  if (!usesProxy(fixture, project.config))
    return `${subject} without the proxy. Set "proxy": true in ${CONFIG_NAME}.`;
  if (isLoopback(hostOf(url)))
    return `${subject}, since calls to this machine do not go through the proxy. Add a peer for it.`;
  const rule = ruleFor(url, hosts);
  return rule && `${subject}, since "hosts" in ${CONFIG_NAME} has "${rule}" for it. Remove that.`;
}
