import type { PeerConfig } from '../project/peer-config';
import type { Placeholders } from '../project/placeholders';
import { SHORTEST_SECRET } from '../session/credentials';
import type { Headers, Message } from '../session/traffic';
import { escapeRegExp } from '../session/validate';

const USUAL = [
  ...['authorization', 'proxy-authorization', 'cookie', 'set-cookie', 'macaroon', 'grpc-metadata-macaroon'],
  ...['x-api-key', 'x-goog-api-key', 'api-key', 'x-auth-token', 'x-amz-security-token', 'private-token'],
  ...['key', 'api_key', 'apikey', 'token', 'access_token'],
];

/** A shorter value is sought only next to its name, since it may be an ordinary word. */
const SHORTEST_SOUGHT = 8;

/** Keeps one peer's credentials out of what is stored. */
export class Credentials {
  private readonly names: Set<string>;

  constructor(
    config: PeerConfig,
    private readonly placeholders: Placeholders,
  ) {
    const given = (config.credentials ?? []).map((name) => name.toLowerCase());
    this.names = new Set([...USUAL, ...given].filter((name) => !given.includes(`!${name}`)));
  }

  readonly isCredential = (name: string): boolean => this.names.has(name.toLowerCase());

  readonly comparable = (name: string, value: string): string =>
    this.isCredential(name) ? '‹any credential›' : value;

  /** `message` with placeholders for its credentials. From now on their values are secrets wherever they turn up. */
  redact(message: Message): Message {
    const redacted = { ...message };
    if (message.headers) redacted.headers = this.inHeaders(message.headers);
    if ('trailers' in redacted && redacted.trailers) redacted.trailers = this.inHeaders(redacted.trailers);
    if ('path' in redacted && redacted.path) redacted.path = this.inQuery(redacted.path);
    return redacted;
  }

  private inHeaders(headers: Headers): Headers {
    return Object.fromEntries(
      Object.entries(headers).map(([name, values]) => {
        const redact = (value: string) => this.inHeader(name.toLowerCase(), value);
        return [name, Array.isArray(values) ? values.map(redact) : redact(values)];
      }),
    );
  }

  private inHeader(name: string, value: string): string {
    // Any header may hold a URL.
    if (!this.isCredential(name)) return this.inQuery(value);
    if (name === 'cookie' || name === 'set-cookie') {
      // The attributes of a cookie that is set stay, since the client acts on them.
      return value.replace(
        name === 'cookie' ? /(^|;\s*)(?:([^=;]*)=)?([^;]*)/g : /^()(?:([^=;]*)=)?([^;]*)/g,
        (_, lead: string, cookie: string | undefined, secret: string) =>
          `${lead}${cookie === undefined ? '' : `${cookie}=`}${this.hideCookie(name, cookie ?? '', secret)}`,
      );
    }
    const schemes = name.endsWith('authorization')
      ? /^([a-z][\w-]{0,20} +)?(.*)$/is
      : /^((?:basic|bearer|token) +)?(.*)$/is;
    const [, scheme = '', secret = ''] = schemes.exec(value) ?? [];
    if (/^basic /i.test(scheme)) this.learnLogin(name, Buffer.from(secret, 'base64').toString());
    // Such as `Token token="…"`.
    for (const [, key = '', part = ''] of secret.matchAll(/(?:^|[, ])(\w+)="?([^", =]+)/g))
      if (this.isCredential(key)) this.hide(`${name}_${key}`, part, `${key}="?`);
    return scheme + this.hide(name, secret, String.raw`${escapeRegExp(name)}\W{1,4}${escapeRegExp(scheme)}`);
  }

  private hideCookie(header: string, cookie: string, value: string): string {
    const lead = String.raw`cookie\W{1,4}(?:[^\n]{0,200}; )?${escapeRegExp(cookie)}=`;
    // A replay serves a stand-in for it however short it is, so a program that prints the header prints that.
    return this.hide(`cookie_${cookie}`, value, lead, header === 'set-cookie' ? 1 : SHORTEST_SECRET);
  }

  private learnLogin(header: string, login: string): void {
    const [user = '', password = ''] = login.split(/:(.*)/s, 2);
    // Many services take a key as the user name, with a filler for a password.
    const isKey = /^(?:x?|x-oauth-basic|api_token)$/i.test(password);
    this.hide(`${header}_password`, isKey ? user : password, isKey ? '(?!)' : `${escapeRegExp(user)}:`);
  }

  private inQuery(target: string): string {
    return target.replace(/(?<=[?&#])([^=&#?]+)=([^&#\s>]+)/g, (pair, name: string, value: string) => {
      const decoded = (text: string) => new URLSearchParams(`a=${text}`).get('a') ?? text;
      if (!this.isCredential(decoded(name))) return pair;
      const hide = (text: string) => this.hide(decoded(name), text, `[?&#]${escapeRegExp(name)}=`);
      const hidden = hide(decoded(value));
      // The program may have escaped it in a way of its own, or not at all.
      hide(value);
      return `${name}=${hidden}`;
    });
  }

  /** `lead` is a pattern for what stands before the value where a command or an output holds it. */
  private hide(field: string, value: string, lead: string, shortest = SHORTEST_SECRET): string {
    const hidden = this.placeholders.hideSecrets(value);
    if (/^(?:\$\{secret\.\w+\})?$/.test(hidden)) return hidden;
    const name = field.toUpperCase().replace(/\W/g, '_');
    if (value.length >= SHORTEST_SOUGHT) this.placeholders.learnSecret(name, value);
    else if (value.length >= shortest) this.placeholders.learnShortSecret(name, value, lead);
    return `\${secret.${name}}`;
  }
}
