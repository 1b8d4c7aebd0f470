import { compilePattern } from '../base/patterns';
import { mapStrings } from '../base/values';
import type { Message } from '../model/message';
import { protocolOf } from '../peers/protocols';
import { fieldsInPayload, fieldsInText, jsonDecoded, LONGEST_VALUE } from './bodies';
import { NO_LEAD, rewriteHead, rewriteHeader, urlDecoded, type Field } from './fields';
import type { Finding, Findings } from './findings';
import { bareName, likelihoodOf, mayNameCredential, type Likelihood } from './names';
import { findCredentials, startOfOpenCredential } from './well-known';

/** Format 1 takes these headers and query keys for credentials whatever they hold, and nothing else. */
const OF_FORMAT_1 = [
  ...['authorization', 'proxy-authorization', 'cookie', 'set-cookie', 'macaroon', 'grpc-metadata-macaroon'],
  ...['x-api-key', 'x-goog-api-key', 'api-key', 'x-auth-token', 'x-amz-security-token', 'private-token'],
  ...['key', 'api_key', 'apikey', 'token', 'access_token'],
];

const ANY = '‹any credential›';
/** Its group is the signature. Clients read the rest, which is of no use to anyone without that. */
const JWT = String.raw`eyJ[\w-]{8,2000}\.eyJ[\w-]{2,${LONGEST_VALUE}}\.([\w-]{16,2000})`;
const WHOLE_JWT = new RegExp(`^${JWT}$`);
const JWTS = new RegExp(String.raw`${JWT}(?![\w-])`, 'g');

export interface CredentialRules {
  peer: string;
  /** The peer's `credentials`. */
  names: readonly string[];
  /** The config's `allowCredentials`. */
  allowed: readonly string[];
  recording: boolean;
}

interface Context extends Pick<Finding, 'issued' | 'byShape' | 'call'> {
  /** What the program sent last in this exchange. */
  sent: string;
  isHandshake: boolean;
}

/** Tells which values in one peer's traffic are credentials. */
export class Credentials {
  private readonly given: Map<string, boolean>;
  private readonly allowed: RegExp[];

  constructor(
    private readonly rules: CredentialRules,
    private readonly findings: Findings,
  ) {
    const exemptLast = rules.names.toSorted((a, b) => Number(a.startsWith('!')) - Number(b.startsWith('!')));
    this.given = new Map(
      exemptLast.map((name) => [this.keyOf(name.replace(/^!/, '')), !name.startsWith('!')]),
    );
    this.allowed = rules.allowed.map((pattern) => compilePattern(pattern, ''));
  }

  /** What counts of a stored header or query value: all of it, but which credential of its own the program sent. */
  readonly comparable = (name: string, stored: string): string => {
    const { format, redactor } = this.findings;
    if (format < 2) {
      const [scheme] = (name.endsWith('authorization') && /^[\w-]+(?= +\S)/.exec(stored)) || [];
      return this.isOfFormat1(name) ? (scheme ? `${scheme.toLowerCase()} ` : '') + ANY : stored;
    }
    const comparable = rewriteHeader(name.toLowerCase(), stored, (field) => {
      const [whole, secret] = /\$\{secret\.([\w#]+)\}/.exec(field.value) ?? [];
      if (secret === undefined) return this.likelihoodOf(field, false) === 'certain' ? ANY : undefined;
      return whole === field.value && !secret.includes('#') && !redactor.supplies(secret) ? ANY : undefined;
    });
    return comparable.replace(
      /^[\w-]+ +(?=‹any |\$\{secret\.)/,
      (scheme) => `${scheme.trim().toLowerCase()} `,
    );
  };

  /**
   * For one exchange: a function that learns the credentials of each of its messages in turn, and gives the message
   * in a form in which the redactor finds them all.
   */
  watch(opening: Message): (message: Message) => Message {
    const { format, redactor } = this.findings;
    const protocol = protocolOf(opening.kind);
    const call = () => {
      if ((opening.method ?? opening.path) === undefined) return redactor.hide(protocol.callName(opening));
      const path = opening.path && redactor.hide(opening.path).replace(/\?.*/s, '');
      return [opening.method, path].filter((part) => part !== undefined).join(' ');
    };
    let sent = '';
    let unfinished = '';
    return (message) => {
      const issued = !isSent(message);
      const isHandshake = protocol.isHandshake?.(message) ?? false;
      const take = (field: Field, byShape?: boolean) =>
        this.take(field, { issued, byShape, call, sent, isHandshake });
      const isListed = (name: string) => this.given.get(this.keyOf(name)) === true;
      const redacted =
        protocol.rewriteFields?.(message, opening, take, isListed) ?? rewriteHead(message, take);
      if (format < 2) return redacted;

      const isPiece = protocol.bodies === 'chunked' && issued;
      const body = (isPiece ? unfinished : '') + textOf(message);
      const whole = !message.open;
      // A credential may go on in the next chunk, but not past the blank line that ends an event.
      if (isPiece)
        unfinished = body.slice(Math.max(body.lastIndexOf('\n\n'), body.length - LONGEST_VALUE, 0));
      const isWanted = (name: string) => this.given.get(bareName(name)) ?? mayNameCredential(name);
      for (const field of fieldsInText(body, whole, isWanted)) take(field);
      for (const field of fieldsInPayload(message.payload, message.bytes, isWanted)) take(field);
      const rest = stringsOf({ ...message, bytes: undefined });
      const text = `${rest}\n${whole ? body : body.slice(0, startOfOpenCredential(body))}`;
      for (const field of this.fieldsByShape(text, issued, whole)) take(field, true);
      if (!issued) sent = text;
      return redacted;
    };
  }

  private take(field: Field, context: Context): string | undefined {
    const { sent, isHandshake, ...where } = context;
    const { findings, rules } = this;
    const { value } = field;
    if (findings.format > 1 && field.kind === 'cookie' && field.spelt === undefined) {
      // Clients take off the quotes and the escapes, and may print what is left.
      const [, quote = '', spelt = ''] = /^("?)(.*)\1$/s.exec(value) ?? [];
      const inner = {
        ...field,
        spelt,
        value: urlDecoded(spelt.replaceAll('+', '%2B')),
        lead: field.lead + quote,
      };
      const taken = this.take(inner, context);
      return taken === undefined ? undefined : quote + taken + quote;
    }
    const likelihood = where.byShape ? 'certain' : this.likelihoodOf(field, where.issued);
    if (likelihood === 'ordinary' || value === '') return undefined;
    if (findings.plain.has(value) && (!rules.recording || likelihood === 'possible')) return undefined;
    if (findings.format > 1) {
      const signature = WHOLE_JWT.exec(value)?.[1];
      if (
        signature !== undefined &&
        (where.issued || findings.isKnown(signature) || findings.plain.has(signature))
      ) {
        if (!findings.isKnown(value)) this.take({ ...field, value: signature, spelt: signature }, context);
        return field.spelt ?? value;
      }
      // A replay serves only what its fixture holds. And what a server merely repeats was not issued by it.
      const isPlain = !rules.recording || (likelihood === 'possible' && sent.includes(value));
      if (where.issued && isPlain && !findings.isKnown(value)) {
        findings.plain.add(value);
        return undefined;
      }
    } else if (where.issued && !rules.recording) return undefined;
    const possible = likelihood === 'possible' && !isHandshake;
    return findings.learn({ field, peer: rules.peer, possible, ...where });
  }

  private likelihoodOf({ kind, name, header, value }: Field, issued: boolean): Likelihood {
    const isLogin = header !== undefined && kind === 'header' && name === 'password';
    // The protocol has picked these out already.
    if (kind === 'argument' || kind === 'variable' || kind === 'stream') {
      if (this.given.get(this.keyOf(name)) === false) return 'ordinary';
      return likelihoodOf(name, value, 'parameter') === 'certain' ? 'certain' : 'possible';
    }
    if (this.findings.format < 2)
      return this.isOfFormat1(kind === 'cookie' || isLogin ? (header ?? '') : name) ? 'certain' : 'ordinary';
    const given =
      this.given.get(bareName(name)) ??
      (kind === 'cookie' ? this.given.get(bareName(header ?? '')) : undefined);
    if (given !== undefined) return given ? 'certain' : 'ordinary';
    if (kind === 'field') return likelihoodOf(name, value, issued ? 'response body' : 'request body');
    return likelihoodOf(name, value, kind === 'cookie' ? kind : 'parameter');
  }

  /** Well-known kinds, and the signed tokens that a server issues, under whatever name. */
  private fieldsByShape(text: string, issued: boolean, whole: boolean): Field[] {
    const tokens = issued ? [...text.matchAll(JWTS)] : [];
    return [
      ...findCredentials(text).map(({ kind, value }) => ({ name: kind, spelt: value })),
      ...tokens.flatMap(({ 0: spelt, index }) =>
        whole || index + spelt.length < text.length ? { name: 'JWT', spelt } : [],
      ),
    ]
      .filter(({ spelt }) => !this.allowed.some((pattern) => pattern.test(spelt)))
      .map(({ name, spelt }) => ({ kind: 'field', name, value: jsonDecoded(spelt), spelt, lead: NO_LEAD }));
  }

  private isOfFormat1(name: string): boolean {
    return this.given.get(this.keyOf(name)) ?? OF_FORMAT_1.includes(name.toLowerCase());
  }

  private keyOf(name: string): string {
    return this.findings.format < 2 ? name.toLowerCase() : bareName(name);
  }
}

/** Of two `comparable` values. In format 1 a header that is all secret may hide any scheme. */
export function mayHideScheme(values: readonly unknown[]): boolean {
  return values.includes(ANY) && values.every((value) => typeof value === 'string' && value.endsWith(ANY));
}

/** Whether the program sends it. */
export function isSent(message: Message): boolean {
  return protocolOf(message.kind).describe(message).outbound || ('by' in message && message.by === 'client');
}

/** A body or frame, unless it is binary, in which a value cannot change its length. */
function textOf({ kind, bytes }: Message): string {
  return protocolOf(kind).bodies === 'encoded' || !bytes || bytes.includes(0) ? '' : bytes.toString();
}

export function stringsOf(value: unknown): string {
  const strings: string[] = [];
  mapStrings(value, (text) => (strings.push(text), text));
  return strings.join('\n');
}
