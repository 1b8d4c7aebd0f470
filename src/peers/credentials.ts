import type { PeerConfig } from '../project/peer-config';
import type { Placeholders } from '../project/placeholders';
import type { Headers, Message } from '../session/traffic';

const USUAL = [
  ...['authorization', 'proxy-authorization', 'cookie', 'set-cookie', 'macaroon', 'grpc-metadata-macaroon'],
  ...['x-api-key', 'x-goog-api-key', 'api-key', 'x-auth-token', 'x-amz-security-token', 'private-token'],
  ...['key', 'api_key', 'apikey', 'token', 'access_token'],
];

/** A shorter value is taken out where it stands, but not sought elsewhere, since it may be an ordinary word. */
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
          `${lead}${cookie === undefined ? '' : `${cookie}=`}${this.hide(`cookie_${cookie ?? ''}`, secret)}`,
      );
    }
    const [, scheme = '', secret = ''] = /^((?:basic|bearer|token|digest) +)?(.*)$/is.exec(value) ?? [];
    if (/^basic/i.test(scheme)) {
      const [user = '', password = ''] = Buffer.from(secret, 'base64').toString().split(/:(.*)/s, 2);
      this.hide(`${name}_password`, password || user);
    }
    return scheme + this.hide(name, secret);
  }

  private inQuery(target: string): string {
    return target.replace(/(?<=[?&])([^=&#?]+)=([^&#\s>]+)/g, (pair, name: string, value: string) => {
      const decoded = (text: string) => new URLSearchParams(`a=${text}`).get('a') ?? text;
      return this.isCredential(decoded(name)) ? `${name}=${this.hide(decoded(name), decoded(value))}` : pair;
    });
  }

  private hide(field: string, value: string): string {
    const hidden = this.placeholders.hideSecrets(value);
    if (/^(?:\$\{secret\.\w+\})?$/.test(hidden)) return hidden;
    const name = field.toUpperCase().replace(/\W/g, '_');
    if (value.length >= SHORTEST_SOUGHT) this.placeholders.learnSecret(name, value);
    return `\${secret.${name}}`;
  }
}
