import { createHash } from 'node:crypto';
import { replaceSpans, Search, type Replacement, type Span } from './search';
import { spellingsOf } from './spellings';

/** The values of secrets, by name. */
export type SecretValues = ReadonlyMap<string, string>;

export interface Secret {
  name: string;
  value: string;
  /**
   * The program has it by itself, so a replay cannot give it a stand-in. Its placeholder has a check, which
   * tells it from another value. One that Retake supplies needs none, since it has a name to itself.
   */
  own?: boolean;
  /** An own one that must be the same in requests too. Otherwise any value will do there. */
  compared?: boolean;
  /** What an own one encodes, if that may hold other secrets. */
  decoded?: string;
  /** Only for a stand-in: the check of the value that it stands for. */
  check?: string;
}

const FIRST_NUMBER = 738_253_001;

export type Destination = 'request' | 'elsewhere';

/** Knows the secrets of one run, and turns their values into placeholders and back. */
export class Redactor {
  private readonly search = new Search<Secret>();
  /** What each placeholder expands to. */
  private readonly values = new Map<string, string>();
  private readonly owns: Secret[] = [];
  private readonly supplied = new Set<string>();
  private readonly input: Buffer[] = [];

  constructor(
    values: SecretValues = new Map(),
    live = true,
    private readonly format = 2,
  ) {
    for (const [name, value] of values) this.add(name, value, live);
  }

  /** Unless `live`, the program gets a stand-in. Escaping does not change that, so it may print either escaped. */
  add(name: string, value: string, live: boolean): void {
    this.seek({ name, value }, spellingsOf(value, this.format));
    this.supplied.add(name);
    if (live) this.values.set(name, value);
    else this.expand(name);
  }

  /** From now on these texts are hidden: everywhere, or only where `fit` matches. */
  seek(secret: Secret, spellings: readonly string[], fit?: RegExp): void {
    for (const spelling of spellings) this.search.add(spelling, secret, fit);
  }

  /** Has the secret's placeholder expand to a value that the program sent, as when a server echoes it. */
  bind(secret: Secret): void {
    this.values.set(secret.name, secret.value);
    if (secret.own) this.owns.push(secret);
  }

  /** Whether Retake gives the program the secret of this name. */
  supplies(name: string): boolean {
    return this.supplied.has(name);
  }

  /** The stand-ins of `numbers` are numbers too, which fit in 32 bits. */
  reserve(names: Iterable<string>, numbers: readonly string[] = []): void {
    for (const name of names) this.supplied.add(name);
    for (const [index, name] of numbers.entries()) this.add(name, String(FIRST_NUMBER + index), true);
  }

  /** Whether there is no other value to come that this name may stand for. */
  knows(name: string): boolean {
    return this.values.has(name) && !this.owns.findLast((secret) => secret.name === name);
  }

  /** What a recording stores as typed or piped input. A replay supplies any credential that turns out to be in it. */
  noteInput(bytes: Buffer): void {
    this.input.push(bytes);
  }

  inputSoFar(): string {
    return Buffer.concat(this.input).toString();
  }

  /** `reference` is a name, or a name and a check. Without a value for it, it gets a stand-in. */
  expand(reference: string): string {
    const [name = '', check] = reference.split('#');
    const own = check === undefined ? undefined : this.owns.findLast((each) => this.checkOf(each) === check);
    const known = own?.value ?? this.values.get(reference);
    if (known !== undefined) return known;
    const value = `retake-secret-${name}-0000${check ?? ''}`;
    this.seek({ name, value, check, own: check !== undefined }, [value]);
    this.values.set(reference, value);
    return value;
  }

  secretOf(spelling: string): Secret | undefined {
    return this.search.itemOf(spelling);
  }

  /** Those that are hidden wherever they stand. */
  spellings(): string[] {
    return this.search.texts();
  }

  secrets(): Set<Secret> {
    return new Set(this.spellings().flatMap((spelling) => this.secretOf(spelling) ?? []));
  }

  get longestSpelling(): number {
    return this.search.longest;
  }

  find(text: string): (Span & { item: Secret })[] {
    return this.search.find(text);
  }

  /** Where `text` can be cut, so that no secret is split whatever follows. */
  safeEndOf(text: string): number {
    const found = this.search.find(text);
    const outside = (at: number) => found.find(({ from, to }) => from < at && at < to)?.to ?? at;
    return outside(this.search.startOfOpen(text, outside(this.search.startOfOpen(text, 0))));
  }

  /** The placeholder for each secret in `text`. */
  replacementsIn(text: string, to: Destination = 'elsewhere', except?: Secret): Replacement[] {
    return this.search.find(text, except).map(({ item, ...span }) => {
      const isChecked = item.own && (to !== 'request' || item.compared);
      return { ...span, text: `\${secret.${item.name}${isChecked ? `#${this.checkOf(item)}` : ''}}` };
    });
  }

  hide(text: string, to?: Destination): string {
    return replaceSpans(text, this.replacementsIn(text, to));
  }

  /** It is made with any secret within the value hidden, since a replay has a stand-in there. */
  private checkOf(secret: Secret): string {
    if (secret.check !== undefined) return secret.check;
    const text = secret.decoded ?? secret.value;
    return shortDigest(replaceSpans(text, this.replacementsIn(text, 'elsewhere', secret)));
  }
}

/** About one bit for each character, from 8 to 24: so few that a great many other values have the same. */
export function shortDigest(text: string): string {
  const digits = Math.min(Math.max(text.length >> 2, 2), 6);
  return createHash('sha256').update(`retake check\0${text}`).digest('hex').slice(0, digits);
}
