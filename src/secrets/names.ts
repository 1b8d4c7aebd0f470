import { SHORTEST_SECRET, SHORTEST_SOUGHT } from './spellings';
import { findCredentials } from './well-known';

/** A `possible` credential is hidden like a `certain` one, but a request must still hold the same value. */
export type Likelihood = 'certain' | 'possible' | 'ordinary';

/** A `parameter` is a header, a query key, an option or a variable. */
export type Position = 'parameter' | 'cookie' | 'request body' | 'response body';

/* Each is tested on a name in lower case, with only its letters and digits. */
const CERTAIN =
  /(?:macaroon|api(?:key|secret|token)|(?:access|refresh|auth|bearer|session|security|private)token|clientsecret|clientassertion|secretaccesskey|accesskeysecret|subscriptionkey|codeverifier|devicecode)$|^idtoken$/;
const PASSWORD = /pass(?:word|wd|phrase)$/;
const POSSIBLE =
  /(?:token|secret|jwt|authorization|(?:secret|private|session|access|auth|app|application|functions|master|admin|license|consumer)key|accesskeyid|(?:amz|goog)signature)$|^(?:x?auth|pass|bearer)$/;
/** One that a server issues may be all that a client needs. One that the program makes up is only an id. */
const SESSION = /^(?:sid|session|sess(?:ion)?id)$/;
const CURSOR = /page|next|continuation|cursor|sync|idempotency/;
const SESSION_COOKIE = /sess|sid$|token|auth|jwt|[cx]srf|secret|login|remember/;

const TELLING_WORD = /secret|token|key|pass|cred|auth|cookie|sess/i;
const WORD = /^(?:\p{Lu}?\p{Ll}{0,15}|\p{Lu}{1,8})\d{0,4}$/u;
/** What documentation, templates and other redactors put in place of a value. */
const NO_VALUE = /^(?:[*•x.]+|[<[{$].*[>\]}]|redacted|null|none|true|false)$/is;

/** `x-api-key`, `api_key` and `apiKey` end in the same word. */
export function bareName(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]/g, '');
}

/** Rules out most names before their value is read. */
export function mayNameCredential(name: string): boolean {
  const bare = bareName(name);
  return [CERTAIN, PASSWORD, POSSIBLE, SESSION].some((pattern) => pattern.test(bare));
}

/** What a name and its value say, with no config. */
export function likelihoodOf(name: string, value: string, position: Position): Likelihood {
  const bare = bareName(name);
  const unlessPlain = (likelihood: Likelihood) =>
    /^(?:\p{L}{0,7}|\d{0,7})$/u.test(value) ? 'ordinary' : likelihood;
  const byValue = () =>
    findCredentials(value).length > 0 ? 'certain' : readsAsOrdinary(value) ? 'ordinary' : 'possible';
  if (CERTAIN.test(bare) && (position === 'parameter' || position === 'cookie')) return 'certain';
  if (position === 'cookie') return SESSION_COOKIE.test(bare) ? unlessPlain('certain') : byValue();
  // The name would be replaced along with such a value.
  if (PASSWORD.test(bare) && bare.includes(value.toLowerCase())) return 'ordinary';
  const isPossible = POSSIBLE.test(bare) && !CURSOR.test(bare);
  if (position === 'parameter') {
    if (PASSWORD.test(bare) || bare.endsWith('authorization')) return 'certain';
    if (bare === 'token') return unlessPlain(findCredentials(value).length > 0 ? 'certain' : 'possible');
    return isPossible || bare === 'key' || bare === 'sig' ? byValue() : 'ordinary';
  }
  if (value.length < SHORTEST_SECRET || NO_VALUE.test(value)) return 'ordinary';
  // A new password is what the request is about, and not how the program logs in.
  if (PASSWORD.test(bare) && position === 'request body')
    return bare.includes('new') ? 'possible' : 'certain';
  if (/\s/.test(value)) return 'ordinary';
  if (CERTAIN.test(bare)) return 'certain';
  const isSession = SESSION.test(bare) && position === 'response body' && /^[\w+/=.-]{12,}$/.test(value);
  return isPossible || isSession || PASSWORD.test(bare) ? byValue() : 'ordinary';
}

/** Whether a variable or an option that is given this value seems to hold a secret. */
export function seemsSecret(name: string, value: string): boolean {
  if (/^(?:\d{0,3}|true|false|yes|no|none)$|^[-$]|^[.~]{0,2}\//i.test(value) || CURSOR.test(bareName(name)))
    return false;
  // MAPS_KEY and DB_PASS may be secrets, though MONKEY and BYPASS are none.
  const last = name.split(/[\W_]/).at(-1) ?? '';
  const names = [name, /^auth$/i.test(last) ? 'key' : last];
  return (
    /^(?:token|secret|pass|pwd?)$/i.test(last) ||
    (/^cred(?:ential)?s?$/i.test(last) && !/\.[a-z]{2,5}$/.test(value) && !readsAsOrdinary(value)) ||
    names.some((each) => likelihoodOf(each, value, 'parameter') !== 'ordinary')
  );
}

/** A few words, a path of words and numbers, a region or locale such as eu-west-1, or an id such as PROJ-1234. */
function readsAsOrdinary(value: string): boolean {
  if (value.length < SHORTEST_SECRET || /^\d{1,7}$/.test(value)) return true;
  const isPath = /[/ :]|\.[a-z]{1,4}$/.test(value);
  const isBrief =
    value.length < SHORTEST_SOUGHT ||
    (value.length < 16 && /^\D*$|^[a-z]{2}[-_]|^[A-Z]{2,5}-\d+$/.test(value));
  return (
    (isPath || isBrief) &&
    !TELLING_WORD.test(value) &&
    value.split(/[-_./:, @]/).every((word) => WORD.test(word))
  );
}
