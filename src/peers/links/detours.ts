import type { Route } from './routes';
import { COLON, LOGIN, SCHEME, SLASH, type Link, type Replacement } from './spelling';

/*
 * A detour is an address of a peer that spells another address out: http://127.0.0.1:PORT/.retake/https/HOST/PATH.
 * A program that follows it stays with the peer. What a program prints of it is turned back to the other address.
 */

const MARK = String.raw`${SLASH}\.retake${SLASH}(?<own>${SCHEME}|-)${SLASH}`;
const WHOLE = new RegExp(
  String.raw`(?<lead>(?<scheme>${SCHEME})?(?<between>(?:${COLON})?${SLASH}${SLASH}${LOGIN}))?127\.0\.0\.1${COLON}\d{1,5}${MARK}`,
  'gi',
);
const PATH_ONLY = new RegExp(String.raw`${MARK}[\w.:[\]-]+`, 'gi');

export function detour(link: Link, via: Route): Replacement {
  const { scheme, authority, slash } = link.spelt;
  return { text: [via.spell(link), '.retake', scheme || '-', authority].join(slash) };
}

/** The address that a request's path is a detour for. */
export function addressBehind(path: string): string | undefined {
  const [, scheme, rest] = /^\/\.retake\/([a-z]+|-)\/(.*)/is.exec(path) ?? [];
  return rest === undefined ? undefined : `${scheme === '-' ? '' : `${scheme}:`}//${rest}`;
}

export function withoutDetours(text: string): string {
  if (!text.includes('.retake')) return text;
  return text
    .replace(WHOLE, (_, lead?: string, scheme?: string, between: string = '', own: string = '') =>
      scheme && own !== '-' ? own + between : (lead ?? ''),
    )
    .replace(PATH_ONLY, '');
}
