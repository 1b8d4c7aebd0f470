import { escapeRegExp } from '../base/patterns';
import { unlessThrown } from '../base/unless-thrown';
import type { Value } from '../base/values';
import { NO_LEAD, urlDecoded, type Field } from './fields';

/** A longer value is no credential. A repeat with no bound would overflow the matcher's stack. */
export const LONGEST_VALUE = 16_384;

const NAME = String.raw`([\w.-]{1,64})`;
const LINK_PASSWORD = 'url_secret';
const MANY = `{1,${LONGEST_VALUE}}`;
const BLANKS = String.raw`\s{0,80}`;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** They read text, and parse none, so that they also find what is in a stream's events, or in half a document. */
interface Syntax {
  /** Up to the value, with the name as its group. */
  head: RegExp;
  /** It sees what ends the value, so that half of one is not taken for all. */
  value: RegExp;
  decode?(spelt: string): string;
}

const syntax = (head: string, value: string, decode?: Syntax['decode']): Syntax => ({
  head: new RegExp(head, 'g'),
  value: new RegExp(value, 'y'),
  decode,
});

const JSON_MEMBER = syntax(
  `"${NAME}"${BLANKS}:${BLANKS}"`,
  String.raw`(?:[^"\\]|\\.)${MANY}(?=")`,
  jsonDecoded,
);
/** A shorter one is more likely a count or a duration. */
const JSON_NUMBER = syntax(`"${NAME}" ?: ?`, String.raw`\d{6,200}(?=[\s,}])`);
const FORM_FIELD = syntax(
  String.raw`(?:^|&)(?:\w{1,64}(?:\[|%5B))?${NAME}(?:\]|%5D)?=`,
  String.raw`[^&\r\n]${MANY}(?=[&\r\n])`,
  urlDecoded,
);
const IN_ANY_TEXT = [
  JSON_MEMBER,
  JSON_NUMBER,
  // JSON in a JSON string.
  syntax(String.raw`\\"${NAME}\\"${BLANKS}:${BLANKS}\\"`, String.raw`[^"\\]${MANY}(?=\\")`),
  syntax(
    String.raw`<(?:\w{1,20}:)?${NAME}(?: [^<>]{0,200})?>${BLANKS}(?:<!\[CDATA\[)?`,
    String.raw`[^<\s\]]${MANY}(?=${BLANKS}(?:</|\]\]>))`,
    xmlDecoded,
  ),
  // An attribute.
  syntax(` ${NAME}="`, `[^"<]${MANY}(?=")`, xmlDecoded),
  // The query of a link.
  syntax(
    String.raw`(?:[?#]|&(?:amp;)?|\\u0026)${NAME}=`,
    String.raw`[\w%.~+/=-]${MANY}(?=[&#\s"'<>\\])`,
    urlDecoded,
  ),
  // The password of a link, which has no name.
  syntax(String.raw`:\\?/\\?/[\w.%+-]{0,64}:`, String.raw`[^\s"'<>\\/?#@]{1,1000}(?=@)`, (spelt) =>
    urlDecoded(spelt.replaceAll('+', '%2B')),
  ),
  // A part of a multipart form.
  syntax(
    String.raw`; name="${NAME}"\r\n(?:[^\r\n]{1,200}\r\n){0,4}\r\n`,
    String.raw`[^\r\n]${MANY}(?=\r\n--)`,
  ),
  // A line of YAML or of an INI file. Without a digit it is more likely prose or code.
  syntax(
    String.raw`(?:^|\n)[ \t]{0,40}${NAME} ?[:=] ?`,
    String.raw`(?=[^\d\n]{0,200}\d)[\w.~+/=-]${MANY}(?=\r?\n)`,
  ),
];

/** The fields of a body or frame whose names are wanted. Unless it is `whole`, more of it may come. */
export function fieldsInText(body: string, whole: boolean, isWanted: (name: string) => boolean): Field[] {
  const text = whole ? `${body}\n` : body;
  const isForm = /^[\w.%[\]-]{1,200}=/.test(body) && !body.trimEnd().includes('\n');
  const fields: Field[] = [];
  for (const { head, value, ...rest } of isForm ? [FORM_FIELD, JSON_MEMBER] : IN_ANY_TEXT) {
    for (const { 0: before, 1: name = LINK_PASSWORD, index } of text.matchAll(head)) {
      value.lastIndex = index + before.length;
      const spelt = isWanted(name) ? value.exec(text)?.[0] : undefined;
      if (spelt === undefined) continue;
      const lead = escapeRegExp(before.slice(Math.max(before.indexOf(name), 0)));
      const scheme = /^(?:basic|bearer) /i.exec(spelt)?.[0] ?? '';
      const bare = spelt.slice(scheme.length);
      fields.push({
        kind: 'field',
        name,
        value: rest.decode?.(bare) ?? bare,
        spelt: bare,
        lead: lead + scheme,
      });
    }
  }
  return fields;
}

/** Of a gRPC message. `bytes` tell a string from a field of bytes, which JSON has in base64. */
export function fieldsInPayload(
  payload: Value | undefined,
  bytes: Buffer | undefined,
  isWanted: (name: string) => boolean,
  name = '',
): Field[] {
  if (Array.isArray(payload)) return payload.flatMap((item) => fieldsInPayload(item, bytes, isWanted, name));
  if (payload instanceof Map)
    return [...payload].flatMap(([key, item]) => fieldsInPayload(item, bytes, isWanted, key));
  if (typeof payload !== 'string') return [];
  if (!isWanted(name)) return /["=<]/.test(payload) ? fieldsInText(payload, true, isWanted) : [];
  const value = !bytes || bytes.includes(payload) ? payload : Buffer.from(payload, 'base64').toString();
  return value.includes('\ufffd') ? [] : [{ kind: 'field', name, value, lead: NO_LEAD }];
}

export function jsonDecoded(spelt: string): string {
  return unlessThrown(() => JSON.parse(`"${spelt}"`) as string) ?? spelt;
}

function xmlDecoded(spelt: string): string {
  return spelt.replace(/&(?:#(x[\da-f]{1,4}|\d{1,5})|(\w+));/gi, (whole, code?: string, name?: string) =>
    code === undefined ? (ENTITIES[name ?? ''] ?? whole) : String.fromCharCode(Number(`0${code}`)),
  );
}
