const KEY_LABEL = '[A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----';
const LONGEST_KEY = 20_000;
/** It stops at the next dashes, so that a text full of headers is still read only once. */
const KEY_BODY = `(?:(?!-----)[^]){0,${LONGEST_KEY}}`;
/** A header alone, or around "...", is a program's help and no key. */
const HAS_KEY_DATA = String.raw`(?=(?:(?!-----)[^]){0,400}?[A-Za-z0-9+/]{16})`;
const KEY_LINES = String.raw`(?:(?:\s|\\[rn]){1,40}[\w+/=]{16,${LONGEST_KEY}}){1,400}`;

/* Every repeat has a bound, since an open one overflows the matcher's stack on a line of megabytes. */
const KINDS: Record<string, string> = {
  'private key': `-----BEGIN ${KEY_LABEL}(?:${HAS_KEY_DATA}${KEY_BODY}-----END ${KEY_LABEL}|${KEY_LINES})`,
  'GitHub token': String.raw`gh[pousr]_[A-Za-z0-9]{30,1000}|github_pat_\w{22,1000}`,
  'GitLab token': String.raw`glpat-[\w-]{20,1000}`,
  'AWS access key': '(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])',
  'Slack token': String.raw`xox[abeprs]-\d[\w-]{9,1000}`,
  'API key': String.raw`sk-(?:ant|proj|svcacct)-[\w-]{20,1000}|sk-[A-Za-z0-9]{32,1000}`,
  'Stripe key': '[sr]k_live_[A-Za-z0-9]{16,1000}',
  'Google API key': String.raw`AIza[\w-]{35}`,
  'npm token': 'npm_[A-Za-z0-9]{36}',
  'PyPI token': String.raw`pypi-AgE[\w-]{40,1000}`,
  'Hugging Face token': 'hf_[A-Za-z0-9]{34,1000}',
};

/** A token starts a word, though a colour code or an escape may touch it. */
const STARTS_WORD = String.raw`(?:(?<![A-Za-z0-9])|(?<=\[[\d;]{0,20}m|\\(?:[nrt]|x[\da-f]{2}|u[\da-f]{4})|%[0-9A-F]{2}))`;
const CREDENTIAL = new RegExp(
  Object.values(KINDS)
    .map((pattern) => `(${pattern.startsWith('-') ? '' : STARTS_WORD}(?:${pattern}))`)
    .join('|'),
  'y',
);
const TOKEN_PREFIX =
  'gh[pousr]_|github_pat_|glpat-|A[KS]IA|xox[abeprs]-|sk-|[sr]k_live_|AIza|npm_|pypi-AgE|hf_';
/** Rules out nearly all text at a fraction of the cost. */
const START = new RegExp(`-----BEGIN |${TOKEN_PREFIX}`, 'g');

const OPEN_TOKEN = new RegExp(String.raw`${STARTS_WORD}(?:${TOKEN_PREFIX})[\w-]{0,1000}$`);
const OPEN_KEY = new RegExp(
  String.raw`-----BEGIN (?:[A-Z0-9 ]{0,60}-{0,5}|${KEY_LABEL}[\r\n\\]${KEY_BODY}(?:-----[A-Z0-9 ]{0,60}-{0,4})?)$`,
);

export interface Credential {
  kind: string;
  value: string;
  offset: number;
}

/** Well-known kinds only: private keys, and tokens with a telling prefix. */
export function findCredentials(text: string): Credential[] {
  const kinds = Object.keys(KINDS);
  const found: Credential[] = [];
  START.lastIndex = 0;
  for (let start = START.exec(text); start; start = START.exec(text)) {
    CREDENTIAL.lastIndex = start.index;
    const match = CREDENTIAL.exec(text);
    START.lastIndex = start.index + (match?.[0].length ?? 1);
    if (!match) continue;
    const kind = kinds[match.indexOf(match[0], 1) - 1] ?? 'credential';
    found.push({ kind, value: match[0], offset: match.index });
  }
  return found;
}

/** Puts the kind of each credential in place of it, line by line, so that line numbers hold. */
export function hideCredentials(text: string): string {
  let hidden = '';
  let done = 0;
  for (const { kind, value, offset } of findCredentials(text)) {
    hidden += text.slice(done, offset) + value.replace(/[^\n]+/g, `‹${kind}›`);
    done = offset + value.length;
  }
  return hidden + text.slice(done);
}

/** The offset of a credential that more text could complete or lengthen; the text's length if there is none. */
export function startOfOpenCredential(text: string): number {
  const startOf = (pattern: RegExp, reach: number) => {
    const end = text.slice(-reach);
    return text.length - end.length + (pattern.exec(end)?.index ?? end.length);
  };
  return Math.min(startOf(OPEN_TOKEN, 1100), startOf(OPEN_KEY, LONGEST_KEY + 200));
}
