import { isBare, type Link } from './spelling';

/** They name XML namespaces and schemas, which no program fetches. */
const OF_NAMES = /(?:^|\.)(?:w3\.org|json-schema\.org|schema\.org|purl\.org)$|^schemas\./;

/** A quick test that is true of every text that holds a link, in any spelling. */
export const MAY_HOLD_LINK = /\/\/|\\\/|%(?:25)?2f|\\u002f|&#|&sol;|:\d/i;

/** How one replay serves the links in answers that lead to a host with no peer, and what came of them. */
export interface ForeignLinks {
  /** Otherwise each is a detour. */
  readonly asRecorded: boolean;
  served?: boolean;
  followed?: boolean;
}

/** With no scheme, `12:30` is a time and `//note` a comment. */
export function mayBeFollowed(link: Link): boolean {
  const isAddress = link.scheme !== '' || (!isBare(link) && /\.|:\d/.test(link.spelt.authority));
  return isAddress && !OF_NAMES.test(link.hostname);
}
