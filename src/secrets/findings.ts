import { escapeRegExp } from '../base/patterns';
import { remember } from '../base/remember';
import type { Field } from './fields';
import type { Redactor, Secret } from './redactor';
import { SHORTEST_SECRET, SHORTEST_SOUGHT, spellingsOf } from './spellings';

/** A short value with a letter and a digit is no word, so it is also sought where it stands alone. */
const NO_WORD = /^(?=.*\d)(?=.*[a-z])[a-z\d]{5,}$/i;

/** A field that was taken for a credential. */
export interface Finding {
  field: Field;
  peer: string;
  /** The exchange, by its first message's method and path. */
  call: () => string;
  /** The server sent it. */
  issued: boolean;
  /** It may be no credential, so it is still compared. */
  possible: boolean;
  /** It was told by its look, and not by its name. */
  byShape?: boolean;
}

/** Text that went to or from the program, in the order of a recording. */
export interface Passage {
  text: string;
  /** A replay gives it to the program. */
  supplied: boolean;
}

/** The credentials that the traffic of one run has shown, whichever peer saw them. */
export class Findings {
  /** Values that the fixture holds as they are, so that there is nothing to hide. */
  readonly plain = new Set<string>();
  readonly all = new Map<Secret, Finding>();
  private readonly byValue = new Map<string, Secret>();
  /** For the text that stands in place of a value too short to be found again. */
  private readonly markers = new Map<Secret, string>();

  /** In format 1 a name stands for every value that its field has had, and nothing tells them apart. */
  constructor(
    readonly redactor: Redactor,
    readonly format: number,
  ) {}

  isKnown(value: string): boolean {
    return this.byValue.has(value) || this.redactor.secretOf(value) !== undefined;
  }

  /** From now on the value is a secret wherever it turns up. Returns a text that the redactor will find in its place. */
  learn(finding: Finding): string {
    const { redactor, format } = this;
    const { value, spelt = value, lead } = finding.field;
    const isShort = value.length < SHORTEST_SOUGHT;
    const key = format < 2 && isShort ? `${labelOf(finding.field)} ${value}` : value;
    const listed = redactor.secretOf(value) ?? redactor.secretOf(spelt);
    const secret =
      this.byValue.get(key) ??
      (listed && !(isShort && this.all.has(listed)) ? listed : this.add(key, finding));
    if (!isShort || !this.all.has(secret)) {
      redactor.seek(secret, listed === secret ? [spelt] : [spelt, ...spellingsOf(value, format)]);
      if (format < 2 && this.all.has(secret)) redactor.bind(secret);
      return spelt;
    }
    const before = format > 1 && NO_WORD.test(value) ? String.raw`${lead}|^|[^\w-]|\x1b\[[\d;]*m` : lead;
    for (const text of value.length < SHORTEST_SECRET ? [] : new Set([value, spelt]))
      redactor.seek(
        secret,
        [text],
        new RegExp(String.raw`(?<=${before})${escapeRegExp(text)}(?![\w-])`, 'iy'),
      );
    const marker = remember(this.markers, secret, () => `‹secret ${this.markers.size}›`);
    redactor.seek(secret, [marker], /(?:)/y);
    return marker;
  }

  /**
   * Once a recording is over. A credential that the program was given before it sent it gets a name to itself,
   * and so a stand-in of its own. Returns those that were found, in the order in which they came.
   */
  settle(passages: Iterable<Passage>): Map<Secret, Finding> {
    const found = new Map<Secret, Finding>();
    for (const { text, supplied } of passages) {
      for (const { item: secret } of this.redactor.find(text)) {
        const finding = this.all.get(secret);
        if (!finding || found.has(secret)) continue;
        found.set(secret, finding);
        secret.own = !supplied;
      }
    }
    const taken = new Set([...this.all.keys()].flatMap(({ own, name }) => (own ? name : [])));
    const counts = new Map<string, number>();
    for (const [secret, { field }] of found) {
      if (secret.own) continue;
      const label = labelOf(field);
      do {
        counts.set(label, (counts.get(label) ?? 0) + 1);
        secret.name = numbered(label, counts.get(label) ?? 1);
      } while (taken.has(secret.name) || this.redactor.supplies(secret.name));
      taken.add(secret.name);
    }
    return found;
  }

  private add(key: string, finding: Finding): Secret {
    const { field, issued, possible } = finding;
    const { value, decoded } = field;
    const secret: Secret = { name: labelOf(field), value };
    if (this.format > 1) {
      for (let count = 2; this.redactor.supplies(secret.name); count++)
        secret.name = numbered(labelOf(field), count);
      Object.assign(secret, { own: !issued, compared: possible, decoded });
      if (!issued) this.redactor.bind(secret);
    }
    this.byValue.set(key, secret);
    this.all.set(secret, finding);
    return secret;
  }
}

function labelOf({ kind, header, name }: Field): string {
  const words = kind === 'field' && !name.includes(' ') ? name.replace(/([a-z\d])([A-Z])/g, '$1_$2') : name;
  const holder = kind === 'cookie' ? kind : header;
  return (holder === undefined ? words : `${holder}_${words}`).toUpperCase().replace(/\W/g, '_');
}

function numbered(label: string, count: number): string {
  return count === 1 ? label : `${label}_${count}`;
}
