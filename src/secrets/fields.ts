import { escapeRegExp } from '../base/patterns';
import { mapHeaders, type Message } from '../model/message';

/** A named value in traffic, which may be a credential. */
export interface Field {
  kind: 'header' | 'query key' | 'cookie' | 'field' | 'argument' | 'variable' | 'stream';
  name: string;
  /** The header that it is a part of. */
  header?: string;
  value: string;
  /** As it stands in the message, if it is escaped or the message holds it in another way. */
  spelt?: string;
  /** What it says, if it is base64. */
  decoded?: string;
  /** A pattern for what stands before the value where a message, a command or an output holds it. */
  lead: string;
}

/** Gives what is to stand in place of a credential's value, and undefined for a field that is none. */
export type Rewrite = (field: Field) => string | undefined;

export const NO_LEAD = '(?!)';

/** `message` with the fields of its headers, trailers and query passed through `rewrite`. */
export function rewriteHead(message: Message, rewrite: Rewrite): Message {
  const inHeader = (name: string, value: string) => rewriteHeader(name, value, rewrite);
  const rewritten = { ...message };
  if (message.headers) rewritten.headers = mapHeaders(message.headers, inHeader);
  if (message.trailers) rewritten.trailers = mapHeaders(message.trailers, inHeader);
  if (message.path) rewritten.path = rewriteQuery(message.path, rewrite);
  return rewritten;
}

/** A scheme such as Bearer stays, and so do the names of cookies. `name` is in lower case. */
export function rewriteHeader(name: string, whole: string, rewrite: Rewrite): string {
  if (name === 'cookie' || name === 'set-cookie') return rewriteCookies(name, whole, rewrite);
  const schemes = name.endsWith('authorization')
    ? /^([a-z][\w-]{0,20} +)?(.*)$/is
    : /^((?:basic|bearer|token) +)?(.*)$/is;
  const [, scheme = '', value = ''] = schemes.exec(whole) ?? [];
  const decoded = /^basic /i.test(scheme) ? Buffer.from(value, 'base64').toString() : undefined;
  const lead = String.raw`${escapeRegExp(name)}\W{1,4}${escapeRegExp(scheme)}`;
  const rewritten = rewrite({ kind: 'header', name, value, decoded, lead });
  // Any header may hold a URL.
  if (rewritten === undefined) return rewriteQuery(whole, rewrite);
  if (decoded !== undefined && !decoded.includes('\ufffd')) rewrite(passwordIn(name, decoded));
  // Such as `Token token="…"`.
  for (const [, key = '', part = ''] of value.matchAll(/(?:^|[, ])(\w+)="?([^", =]+)/g))
    rewrite({ kind: 'header', header: name, name: key, value: part, lead: `${key}="?` });
  return scheme + rewritten;
}

/** The attributes of a cookie that is set stay, since the client acts on them. */
function rewriteCookies(header: string, whole: string, rewrite: Rewrite): string {
  return whole.replace(
    header === 'cookie' ? /(^|;\s*)(?:([^=;]*)=)?([^;]*)/g : /^()(?:([^=;]*)=)?([^;]*)/g,
    (pair, _, name: string | undefined, spelt: string) => {
      const lead = String.raw`cookie\W{1,4}(?:[^\n]{0,200}; )?${escapeRegExp(name ?? '')}=`;
      const rewritten = rewrite({ kind: 'cookie', header, name: name ?? '', value: spelt, lead });
      return rewritten === undefined ? pair : pair.slice(0, pair.length - spelt.length) + rewritten;
    },
  );
}

function passwordIn(header: string, login: string): Field {
  const [user = '', password = ''] = login.split(/:(.*)/s, 2);
  // Many services take a key as the user name, with a filler for a password.
  const isKey = /^(?:x?|x-oauth-basic|api_token)$/i.test(password);
  const [value, lead] = isKey ? [user, NO_LEAD] : [password, `${escapeRegExp(user)}:`];
  return { kind: 'header', header, name: 'password', value, lead };
}

function rewriteQuery(target: string, rewrite: Rewrite): string {
  return target.replace(/(?<=[?&#])([^=&#?]+)=([^&#\s>]+)/g, (pair, name: string, spelt: string) => {
    const lead = `[?&#]${escapeRegExp(name)}=`;
    const rewritten = rewrite({
      kind: 'query key',
      name: urlDecoded(name),
      value: urlDecoded(spelt),
      spelt,
      lead,
    });
    return rewritten === undefined ? pair : `${name}=${rewritten}`;
  });
}

export function urlDecoded(text: string): string {
  return /[%+]/.test(text) ? (new URLSearchParams(`a=${text}`).get('a') ?? text) : text;
}
