const KEY_LABEL = '[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----';

const KINDS: Record<string, string> = {
  'private key': String.raw`-----BEGIN ${KEY_LABEL}(?:[^]{0,20000}?-----END ${KEY_LABEL}|(?:[\r\n]+[\w+/=]{16,})*)`,
  'GitHub token': String.raw`gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{22,}`,
  'GitLab token': String.raw`glpat-[\w-]{20,}`,
  'AWS access key': '(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])',
  'Slack token': String.raw`xox[abeprs]-\d[\w-]{9,}`,
  'API key': String.raw`sk-(?:ant|proj|svcacct)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}`,
  'Stripe key': '[sr]k_live_[A-Za-z0-9]{16,}',
  'Google API key': String.raw`AIza[\w-]{35}`,
  'npm token': 'npm_[A-Za-z0-9]{36}',
  'PyPI token': String.raw`pypi-AgE[\w-]{40,}`,
  'Hugging Face token': 'hf_[A-Za-z0-9]{34,}',
};

/** A token starts a word, though a colour code or an escape may touch it. */
const STARTS_WORD = String.raw`(?:(?<![A-Za-z0-9])|(?<=\[[\d;]{0,20}m|\\[nt]|%[0-9A-F]{2}))`;
const CREDENTIAL = new RegExp(
  Object.values(KINDS)
    .map((pattern) => `(${pattern.startsWith('-') ? '' : STARTS_WORD}(?:${pattern}))`)
    .join('|'),
  'g',
);
/** Rules out nearly all text at a fraction of the cost. */
const HINT = /PRIVATE KEY|gh[pousr]_|_pat_|glpat-|A[KS]IA|xox|sk-|k_live_|AIza|npm_|pypi-|hf_/;

export interface Credential {
  kind: string;
  value: string;
  offset: number;
}

/** Well-known kinds only: private keys, and tokens with a telling prefix. */
export function findCredentials(text: string): Credential[] {
  if (!HINT.test(text)) return [];
  return Array.from(text.matchAll(CREDENTIAL), (match) => ({
    kind: Object.keys(KINDS)[match.indexOf(match[0], 1) - 1] ?? 'credential',
    value: match[0],
    offset: match.index,
  }));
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
