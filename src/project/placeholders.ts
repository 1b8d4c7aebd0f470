const PLACEHOLDER = /\$\{(retake\.\w+|secret\.\w+|peer\.[\w-]+\.(?:url|address|cert))\}/g;

/** Turns placeholders into this run's values, and those values back into placeholders. */
export class Placeholders {
  private readonly values: Map<string, string>;

  /** `paths` gives each name's spellings, such as a path and its resolved form. The first is the one used. */
  constructor(private readonly paths: Readonly<Record<string, readonly [string, ...string[]]>>) {
    this.values = new Map(Object.entries(paths).map(([name, [value]]) => [name, value]));
  }

  /** Any `${…}` that has no value here is plain text. */
  expand(text: string): string {
    return text.replace(PLACEHOLDER, (whole, name: string) => {
      if (name.startsWith('secret.')) this.values.set(name, `retake-${name.replace('.', '-')}-0000`);
      return this.values.get(name) ?? whole;
    });
  }

  restore(text: string): string {
    const names = new Map<string, string>();
    for (const [name, value] of this.values) {
      for (const spelling of this.paths[name] ?? [value])
        if (text.includes(spelling)) names.set(spelling, name);
    }
    if (names.size === 0) return text;
    const longestFirst = [...names].sort(([a], [b]) => b.length - a.length);
    const pattern = new RegExp(longestFirst.map(([value, name]) => patternFor(name, value)).join('|'), 'g');
    return text.replace(pattern, (value) => `\${${names.get(value) ?? ''}}`);
  }
}

/** A root can be as short as /app, which is not to be found in /apple or /usr/app. The other values are unique. */
function patternFor(name: string, value: string): string {
  const literal = escapeRegExp(value);
  if (name !== 'retake.root') return literal;
  return value.length > 1
    ? String.raw`(?:(?<![\w.~-])|(?<=\x1b\[[\d;]*m|\s-[A-Z]))${literal}(?![\w-]|\.\w)`
    : '(?!)';
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** The first placeholder for a peer in any of the strings within `value`. */
export function findPeerPlaceholder(value: unknown): string | undefined {
  return JSON.stringify(value)
    .match(PLACEHOLDER)
    ?.find((placeholder) => placeholder.startsWith('${peer.'));
}
