import path from 'node:path';
import { decodeBytes } from '../base/bytes';
import { escapeRegExp } from '../base/patterns';
import { inputOf } from '../model/channels';
import { eventsOf, givenIn, type Fixture } from '../model/fixture';
import { withStoredLineEnds } from '../os/platform';
import { Redactor, type Destination } from '../secrets/redactor';
import { replaceSpans, type Replacement } from '../secrets/search';
import { SHORTEST_SECRET } from '../secrets/spellings';
import { Folders, foldersOf } from './path-spellings';
import type { Project } from './project';
import { separatorsAfter } from './windows-paths';

const PLACEHOLDER = /\$\{(retake\.\w+|secret\.\w+(?:#[\da-f]+)?|peer\.[\w-]+\.(?:url|address|port|cert))\}/g;

const SECRET = 'secret.';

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

/** Without `work`, for text that is from no run. */
export function placeholdersFor(
  project: Project,
  work: string | undefined,
  secrets: Secrets,
  format = 1,
): Placeholders {
  const redactor = new Redactor(secrets.values, secrets.live, secrets.live ? undefined : format);
  return new Placeholders({}, foldersOf(project, work, format), redactor);
}

/** Turns placeholders into this run's values, and those values back into placeholders. */
export class Placeholders {
  private readonly spellings: Map<string, readonly string[]>;
  private readonly constants = new Map<string, string>([['retake.path_delimiter', path.delimiter]]);
  private readonly reversals: ((text: string) => string)[] = [];

  /** Of each name's spellings, the first is the one used. */
  constructor(
    spellings: Readonly<Record<string, readonly [string, ...string[]]>>,
    readonly folders = new Folders('exact'),
    readonly redactor = new Redactor(),
  ) {
    this.spellings = new Map(Object.entries(spellings));
  }

  add(name: string, value: string): void {
    this.spellings.set(name, [value]);
  }

  /** Output that holds the value keeps it, since it is the same in every run. */
  addConstant(name: string, value: string): void {
    this.constants.set(name, value);
  }

  /** A bare number may be the port by chance, so it counts only after a name of this machine or the word "port". */
  addPort(name: string, port: number): void {
    const spelt = new RegExp(
      String.raw`(?<=(?:127\.0\.0\.1|localhost|\[::1\]|port)(?:\W{1,4}|%3A))${port}(?!\d)`,
      'gi',
    );
    this.add(name, String(port));
    this.addReversal((text) =>
      text.includes(String(port)) ? text.replace(spelt, () => `\${${name}}`) : text,
    );
  }

  addPeer(name: string, values: Readonly<Record<string, string>>): void {
    for (const [part, value] of Object.entries(values)) this.add(`peer.${name}.${part}`, value);
  }

  /** For text that a peer serves in a form of this run. `reverse` gives the fixture's form, before any placeholder is sought. */
  addReversal(reverse: (text: string) => string): void {
    this.reversals.push(reverse);
  }

  has(name: string): boolean {
    return name.startsWith(SECRET)
      ? this.redactor.knows(name.slice(SECRET.length))
      : this.spellings.has(name) || this.constants.has(name) || this.folders.valueOf(name) !== undefined;
  }

  /** Any `${…}` that has no value here is plain text. */
  expand(text: string): string {
    return text.replace(PLACEHOLDER, (whole, name: string, offset: number) =>
      name.startsWith(SECRET)
        ? this.redactor.expand(name.slice(SECRET.length))
        : (this.folders.valueOf(name, text, offset) ??
          this.spellings.get(name)?.[0] ??
          this.constants.get(name) ??
          whole),
    );
  }

  /** In one pass, since a path may hold a secret's value by chance, and the reverse. */
  restore(live: string, to?: Destination, keepsFolders = false): string {
    const text = this.reversals.reduce((sofar, reverse) => reverse(sofar), live);
    return replaceSpans(text, [
      ...this.redactor.replacementsIn(text, to),
      ...this.replacementsIn(text, keepsFolders),
    ]);
  }

  /** For what a program has printed or written, whose line ends are its platform's. */
  restoreOutput(live: string): string {
    return withStoredLineEnds(this.restore(live));
  }

  /** For the parts of one flow. A value or character that a cut would split goes to the later part. */
  restoreAcross(parts: readonly Buffer[], isOutput = false): string[] {
    const restore = (bytes: Buffer) => this[isOutput ? 'restoreOutput' : 'restore'](decodeBytes(bytes));
    const whole = restore(Buffer.concat(parts));
    // `pending` starts where the last cut was clean, so that a long flow is not read again for each part.
    let [pending, base, cut] = [Buffer.alloc(0), 0, 0];
    return parts.map((part, index) => {
      pending = Buffer.concat([pending, part]);
      const [sofar, start] = [restore(pending), cut];
      while (cut - base < sofar.length && sofar[cut - base] === whole[cut]) cut++;
      if (cut - base === sofar.length) [pending, base] = [Buffer.alloc(0), cut];
      return whole.slice(start, index === parts.length - 1 ? undefined : cut);
    });
  }

  private replacementsIn(text: string, keepsFolders: boolean): Replacement[] {
    const present = keepsFolders ? [] : this.folders.spellingsIn(text);
    for (const [name, spellings] of this.spellings) {
      // A bare port is just a number, which other text may hold by chance.
      if (/[._]port$/.test(name)) continue;
      const end = /^peer\.|^retake\.proxy$/.test(name) ? String.raw`(?!\d)` : '';
      for (const spelling of spellings.filter((each) => text.includes(each)))
        present.push({ text: spelling, pattern: escapeRegExp(spelling) + end, stored: `\${${name}}` });
    }
    if (present.length === 0) return [];
    const byText = new Map(present.map((each) => [each.text, each]));
    const longestFirst = present.sort((a, b) => b.text.length - a.text.length).map(({ pattern }) => pattern);
    return [...text.matchAll(new RegExp(longestFirst.join('|'), 'g'))].flatMap(({ index, 0: value }) => {
      const [{ stored = value, isOfWindows = false } = {}, to] = [byText.get(value), index + value.length];
      const own = { from: index, to, text: stored };
      return isOfWindows ? [own, ...separatorsAfter(text, to, value)] : own;
    });
  }
}

/** The names, such as "secret.TOKEN", of the placeholders in any of the strings within `value`, base64 or not. */
export function placeholdersIn(value: unknown): string[] {
  const text = JSON.stringify(value, (key, each: unknown) =>
    key === 'base64' && typeof each === 'string' ? Buffer.from(each, 'base64').toString() : each,
  );
  return Array.from(text.matchAll(PLACEHOLDER), ([, name = '']) => name);
}

/** The names of the secrets that a live run of the fixture needs. */
export function secretsUsedBy(fixture: Fixture, { config }: Project): string[] {
  const named = placeholdersIn([
    config,
    givenIn(fixture),
    eventsOf(fixture, 'stdin').map(inputOf),
    eventsOf(fixture, 'action').map(({ data }) => data),
  ]).filter((name) => name.startsWith('secret.'));
  return [...new Set([...(config.secrets ?? []), ...named.map((name) => name.slice('secret.'.length))])];
}
