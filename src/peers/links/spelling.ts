import { escapeRegExp } from '../../base/patterns';

/* An address may be escaped for JSON, HTML or a URL. What replaces it is escaped in the same way. */

function spellingsOf(character: string, entity: string): string {
  const code = character.charCodeAt(0);
  const hex = code.toString(16).replace(/[a-f]/, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const plain = character === '/' ? String.raw`\\{0,7}/` : escapeRegExp(character);
  return String.raw`(?:${plain}|\\{1,4}u00${hex}|%(?:25)?${hex}|&#[xX]0{0,2}${hex};|&#0{0,2}${code};|&${entity};)`;
}

export const SLASH = spellingsOf('/', 'sol');
export const COLON = spellingsOf(':', 'colon');
const DOT = spellingsOf('.', 'period');
export const SCHEME = '(?:https?|wss?|grpcs?|ftps?)';
export const LOGIN = String.raw`(?:[\w.~:%!$*+=-]{1,200}@)?`;

const NAME = String.raw`[\w-]{1,63}(?:${DOT}[\w-]{1,63}){0,12}(?:\.(?=${SLASH}|${COLON}\d))?`;
const HOST = String.raw`${NAME}|(?:\[|%5b)(?:[\da-f.]|${COLON}){2,45}(?:\]|%5d)`;
const LEAD = String.raw`(?:(?<scheme>${SCHEME})(?<colon>${COLON})|(?<!${COLON}|${SLASH}|[\w\\]))(?<slash>${SLASH})${SLASH}(?<login>${LOGIN})`;
const BARE = String.raw`(?:(?<![\w.@/\\%-])|(?<=\\[nrt]))(?=(?:${HOST})${COLON}\d)`;
const LINK = new RegExp(
  String.raw`(?:${LEAD}|${BARE})(?<authority>(?<host>${HOST})(?:(?<portColon>${COLON})(?<port>\d{1,5}))?)(?![\w-])`,
  'gi',
);
const ESCAPED = [SLASH, COLON, DOT, '%5b', '%5d'].map((pattern) => new RegExp(pattern, 'gi'));

/** Enough of what follows a host to hold any base path. */
const REST_LENGTH = 1000;

/** Where an address leads. */
export interface Target {
  /** In lower case. It is empty for `//host` and for `host:port`. */
  scheme: string;
  hostname: string;
  port: number | undefined;
}

/** The start of an address in a text: `scheme://host`, `//host` or `host:port`. */
export interface Link extends Target {
  /** As it is spelt. */
  spelt: { scheme: string; authority: string; slash: string };
  /** What follows it in the text. */
  rest: string;
  /** Another address, spelt like this one. */
  respell(scheme: string, authority: string): string;
}

/** Text in place of a link, and of so many characters of its `rest`. */
export interface Replacement {
  text: string;
  skip?: number;
}

export function replaceLinks(text: string, replace: (link: Link) => Replacement | undefined): string {
  let [result, done] = ['', 0];
  for (const { index, 0: whole, groups = {} } of text.matchAll(LINK)) {
    const { scheme = '', colon, slash, login = '', authority = '', host = '', portColon, port } = groups;
    const hostname = hostnameOf(unescaped(host));
    if (index < done || hostname === undefined) continue;
    const end = index + whole.length;
    const replacement = replace({
      scheme: scheme.toLowerCase(),
      hostname,
      port: port === undefined ? undefined : Number(port),
      spelt: { scheme, authority, slash: slash ?? (portColon?.startsWith('%') ? '%2F' : '/') },
      rest: text.slice(end, end + REST_LENGTH),
      respell: (newScheme, newAuthority) =>
        (colon ? newScheme + colon : '') +
        (slash ? slash + slash + login : '') +
        newAuthority.replace(/:(?=\d+$)/, portColon ?? colon ?? ':'),
    });
    if (!replacement) continue;
    result += text.slice(done, index) + replacement.text;
    done = end + (replacement.skip ?? 0);
  }
  return result + text.slice(done);
}

/** Whether it is only `host:port`. */
export function isBare(link: Link): boolean {
  return link.respell('', '') === '';
}

export function unescaped(text: string): string {
  return ESCAPED.reduce((sofar, pattern, at) => sofar.replace(pattern, '/:.[]'.charAt(at)), text);
}

/** One spelling for all that name the same host. */
export function hostnameOf(host: string): string | undefined {
  if (!URL.canParse(`http://${host}`)) return undefined;
  const hostname = new URL(`http://${host}`).hostname.replace(/\.$/, '');
  return ['localhost', '[::1]', '0.0.0.0'].includes(hostname) ? '127.0.0.1' : hostname;
}

/** For a message, which must not show a login or a query. */
export function originOf({ scheme, hostname, port }: Target): string {
  return `${scheme || 'https'}://${hostname}${port === undefined ? '' : `:${port}`}`;
}
