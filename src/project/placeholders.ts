import { decodeBytes } from '../session/bytes';
import { eventsOf } from '../session/fixture';
import type { Fixture } from '../session/fixture';
import { SHORTEST_SECRET, spellingsOf } from '../session/credentials';
import { escapeRegExp } from '../session/validate';
import { realPathOf } from './disk';
import { spellingsOfPath } from './path-spellings';
import type { Project } from './project';
import { remember } from './remember';

const PLACEHOLDER = /\$\{(retake\.\w+|secret\.\w+|peer\.[\w-]+\.(?:url|address|port|cert))\}/g;

export { SHORTEST_SECRET };

/** What is typed at a password prompt becomes a secret with this name and a number. */
export const TYPED_SECRET = 'TYPED_';

export interface Secrets {
  values: ReadonlyMap<string, string>;
  /** Whether the program gets the real values. Otherwise they are only kept out of its output. */
  live: boolean;
}

/** The values that this process's environment has for the config's `secrets` and for `others`, and those that a person gave. */
export function secretsOf(
  { config, givenSecrets }: Project,
  others: readonly string[] = [],
): Map<string, string> {
  const given = [...(config.secrets ?? []), ...others, ...(givenSecrets?.keys() ?? [])].map(
    (name) => [name, givenSecrets?.get(name) ?? process.env[name] ?? ''] as const,
  );
  return new Map(given.filter(([, value]) => value.length >= SHORTEST_SECRET));
}

const rootSpellings = new WeakMap<Project, [string, ...string[]]>();

/** Without `work`, for text that is from no run. */
export function placeholdersFor(project: Project, work: string | undefined, secrets: Secrets): Placeholders {
  const placeholders = new Placeholders({
    ...(work !== undefined && { 'retake.work': spellingsOfPath(work) }),
    'retake.root': remember(rootSpellings, project, () => [
      ...spellingsOfPath(project.root),
      ...spellingsOfPath(realPathOf(project.root)),
    ]),
  });
  for (const [name, value] of secrets.values) placeholders.addSecret(name, value, secrets.live);
  return placeholders;
}

/** Takes the real values out of what a command prints that has the user's environment. */
export function secretHider(project: Project, others: readonly string[] = []): Placeholders {
  return placeholdersFor(project, undefined, { values: secretsOf(project, others), live: true });
}

/** Turns placeholders into this run's values, and those values back into placeholders. */
export class Placeholders {
  private readonly spellings: Map<string, readonly string[]>;
  private readonly shortSecrets = new Map<string, { name: string; pattern: RegExp }>();
  private readonly reversals: ((text: string) => string)[] = [];

  /** Each name's spellings, such as a path and its resolved form. The first is the one used. */
  constructor(spellings: Readonly<Record<string, readonly [string, ...string[]]>>) {
    this.spellings = new Map(Object.entries(spellings));
  }

  /** Escaping does not change a stand-in, so a program that prints the value escaped replays all the same. */
  addSecret(name: string, value: string, live: boolean): void {
    const real = spellingsOf(value);
    this.spellings.set(`secret.${name}`, live ? real : [standIn(`secret.${name}`), ...real]);
  }

  /** For a credential seen in traffic. One name may stand for several values, and expands to the latest. */
  learnSecret(name: string, value: string): void {
    const known = this.spellings.get(`secret.${name}`) ?? [standIn(`secret.${name}`)];
    this.spellings.set(`secret.${name}`, [...spellingsOf(value), ...known]);
  }

  /** For a credential that may be an ordinary word, and so is known only after what the pattern `lead` matches. */
  learnShortSecret(name: string, value: string, lead: string): void {
    const source = String.raw`${escapeRegExp(value)}(?<=${lead}${escapeRegExp(value)})(?![\w-])`;
    this.shortSecrets.set(source, { name, pattern: new RegExp(source, 'gi') });
  }

  addPeer(name: string, values: Readonly<Record<string, string>>): void {
    for (const [part, value] of Object.entries(values)) this.spellings.set(`peer.${name}.${part}`, [value]);
  }

  /** For text that a peer serves in a form of this run. `reverse` gives the fixture's form, before any placeholder is sought. */
  addReversal(reverse: (text: string) => string): void {
    this.reversals.push(reverse);
  }

  has(name: string): boolean {
    return this.spellings.has(name);
  }

  /** Every spelling of every secret. */
  secretSpellings(): string[] {
    return [...this.spellings].flatMap(([name, spellings]) => (name.startsWith('secret.') ? spellings : []));
  }

  /** Any `${…}` that has no value here is plain text. */
  expand(text: string): string {
    return text.replace(PLACEHOLDER, (whole, name: string) => {
      if (name.startsWith('secret.') && !this.spellings.has(name)) this.spellings.set(name, [standIn(name)]);
      return this.spellings.get(name)?.[0] ?? whole;
    });
  }

  /** Leaves paths as they are. */
  hideSecrets(text: string): string {
    return this.restore(text, 'secret.');
  }

  restore(live: string, family = ''): string {
    const text = family === '' ? this.reversals.reduce((sofar, reverse) => reverse(sofar), live) : live;
    const { pattern, names } = this.valuesIn(text, family);
    let restored = pattern ? text.replace(pattern, (value) => `\${${names.get(value) ?? ''}}`) : text;
    for (const short of 'secret.'.startsWith(family) ? this.shortSecrets.values() : [])
      restored = restored.replace(short.pattern, () => `\${secret.${short.name}}`);
    return restored;
  }

  /** For the parts of one flow. A value or character that a cut would split goes to the later part. */
  restoreAcross(parts: readonly Buffer[]): string[] {
    const whole = this.restore(decodeBytes(Buffer.concat(parts)));
    // `pending` starts where the last cut was clean, so that a long flow is not read again for each part.
    let [pending, base, cut] = [Buffer.alloc(0), 0, 0];
    return parts.map((part, index) => {
      pending = Buffer.concat([pending, part]);
      const [sofar, start] = [this.restore(decodeBytes(pending)), cut];
      while (cut - base < sofar.length && sofar[cut - base] === whole[cut]) cut++;
      if (cut - base === sofar.length) [pending, base] = [Buffer.alloc(0), cut];
      return whole.slice(start, index === parts.length - 1 ? undefined : cut);
    });
  }

  /** `offset`, or the end of the secret that a cut there would split. */
  cutOutsideSecrets(text: string, offset: number): number {
    const { pattern } = this.valuesIn(text, 'secret.');
    for (const { index, 0: value } of pattern ? text.matchAll(pattern) : []) {
      if (index < offset && index + value.length > offset) return index + value.length;
    }
    return offset;
  }

  private valuesIn(text: string, family: string): { pattern?: RegExp; names: Map<string, string> } {
    const names = new Map<string, string>();
    for (const [name, spellings] of this.spellings) {
      // A bare port is just a number, which other text may hold by chance.
      if (!name.startsWith(family) || /^peer\..*\.port$/.test(name)) continue;
      // A placeholder stands for itself, or a value such as "secret" would be found inside it.
      for (const spelling of name.startsWith('secret.') ? [...spellings, `\${${name}}`] : spellings)
        if (text.includes(spelling)) names.set(spelling, name);
    }
    if (names.size === 0) return { names };
    const longestFirst = [...names].sort(([a], [b]) => b.length - a.length);
    const pattern = new RegExp(longestFirst.map(([value, name]) => patternFor(name, value)).join('|'), 'g');
    return { pattern, names };
  }
}

function standIn(name: string): string {
  return `retake-${name.replace('.', '-')}-0000`;
}

/** A root can be as short as /app, which is not to be found in /apple or /usr/app. The other values are unique. */
function patternFor(name: string, value: string): string {
  const literal = escapeRegExp(value);
  if (name.startsWith('peer.')) return `${literal}(?!\\d)`;
  if (name !== 'retake.root') return literal;
  return value.length > 1
    ? String.raw`(?:(?<![\w.~-])|(?<=\x1b\[[\d;]*m|\s-[A-Z]))${literal}(?![\w-]|\.\w)`
    : '(?!)';
}

/** The names, such as "secret.TOKEN", of the placeholders in any of the strings within `value`. */
export function placeholdersIn(value: unknown): string[] {
  return Array.from(JSON.stringify(value).matchAll(PLACEHOLDER), ([, name = '']) => name);
}

/** The names of the secrets that a live run of the fixture needs. */
export function secretsUsedBy(fixture: Fixture, { config }: Project): string[] {
  const named = placeholdersIn([config, fixture.metadata, eventsOf(fixture, 'stdin')]).filter((name) =>
    name.startsWith('secret.'),
  );
  return [...new Set([...(config.secrets ?? []), ...named.map((name) => name.slice('secret.'.length))])];
}
