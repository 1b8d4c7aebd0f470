import { isRecord } from '../../base/checks';
import { splitLines } from '../../base/lines';
import { entriesOf } from '../../base/values';
import { likelihoodOf, seemsSecret } from '../../secrets/names';
import type { SecretValues } from '../../secrets/redactor';

const PLACEHOLDER = /\$\{secret\.(\w+)[^}]*\}/;
/** A shorter value is likelier a word, which would then be hidden everywhere. */
const LIKE_A_SECRET = /^[^\s$]{8,}$/;

/**
 * `listed`, and the secrets that two versions give away themselves. The commit that takes a secret out of a fixture
 * has it among its removed lines, where the variable that held it may long be gone.
 */
export function secretsBetween(before: unknown, after: unknown, listed: SecretValues): SecretValues {
  const secrets = new Map(listed);
  const add = (name: string, value: string) => {
    if (!LIKE_A_SECRET.test(value) || [...secrets.values()].includes(value)) return;
    let free = name.replace(/\W/g, '_');
    while (secrets.has(free)) free += '_';
    secrets.set(free, value);
  };
  const sides = [before, after].map((version) => {
    const lines = new Set<string>();
    visit(version, '', '', (text, name, holder) => {
      for (const line of splitLines(text)) lines.add(line);
      if (/^(?:env|overrideEnv)$/.test(holder) && seemsSecret(name, text)) add(name, text);
      if (/^(?:headers|trailers)$/.test(holder) && likelihoodOf(name, text, 'parameter') === 'certain')
        add(name, text.replace(/^\w+ /, ''));
    });
    return lines;
  }) as [Set<string>, Set<string>];
  for (const [own, other] of [sides, sides.toReversed()] as (typeof sides)[]) {
    const unshared = [...other].filter((line) => !own.has(line));
    for (const line of own) {
      const match = other.has(line) ? null : PLACEHOLDER.exec(line);
      if (!match) continue;
      const [start, rest] = [line.slice(0, match.index), line.slice(match.index + match[0].length)];
      const [end = ''] = rest.split('${');
      for (const each of unshared.filter((candidate) => candidate.startsWith(start))) {
        const stop = end === '' ? each.length : each.indexOf(end, start.length);
        if (stop !== -1) add(match[1] ?? '', each.slice(start.length, stop));
      }
    }
  }
  return secrets;
}

/** Tells of each string, with its key and the key above that. */
function visit(
  value: unknown,
  name: string,
  holder: string,
  onText: (text: string, name: string, holder: string) => void,
): void {
  if (typeof value === 'string') onText(value, name, holder);
  else if (Array.isArray(value)) for (const item of value) visit(item, name, holder, onText);
  else if (isRecord(value)) for (const [key, item] of entriesOf(value)) visit(item, key, name, onText);
}
