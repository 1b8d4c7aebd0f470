import { excerpt } from '../base/display';
import { splitLines, type LineKey } from '../base/lines';
import { Numeral, printValue, type Value, type ValuePath } from '../base/values';
import { dottedPath } from '../json/validate';
import type { Difference } from '../model/amendment';

export interface FieldRules {
  /** Each the end of a dotted path, in which `*` is any one step: "id", "query.ts", "items.*.at". `$` is the top. */
  ignore: readonly string[];
  key: LineKey;
}

const FIELDS_SHOWN = 20;
const FIELDS_NAMED = 3;

export function findDifferences(before: Value, after: Value, rules: FieldRules): Difference[] {
  const isIgnored = ignoring(rules.ignore);
  const differences: Difference[] = [];
  const visit = (path: ValuePath, old: Value | undefined, now: Value | undefined) => {
    if (isIgnored(path)) return;
    if (old instanceof Map && now instanceof Map) {
      for (const key of new Set([...old.keys(), ...now.keys()]))
        visit([...path, key], old.get(key), now.get(key));
    } else if (Array.isArray(old) && Array.isArray(now)) {
      for (let index = 0; index < Math.max(old.length, now.length); index++)
        visit([...path, index], old[index], now[index]);
    } else if (!isSameScalar(path, old, now, rules.key)) {
      differences.push({ path, before: old, after: now });
    }
  };
  visit([], before, after);
  return differences;
}

/** Whether an entry of `ignore` names the field at a path. */
export function ignoring(entries: readonly string[]): (path: ValuePath) => boolean {
  const stepsOf = (name: string) => name.replace(/\[(\d+|\*)\]/g, '.$1').split('.');
  const endsIn = (path: ValuePath, steps: readonly string[]): boolean => {
    if (steps.length === 0) return true;
    if (path.length === 0) return steps.length === 1 && steps[0] === '$';
    // A name may itself hold dots or brackets, as "user.id" does in a query.
    const own = steps.at(-1) === '*' ? ['*'] : stepsOf(String(path.at(-1)));
    return (
      own.every((step, index) => step === steps.at(index - own.length)) &&
      endsIn(path.slice(0, -1), steps.slice(0, -own.length))
    );
  };
  const ignored = entries.map(stepsOf);
  // A body's field named "path" or "method" must not take the request's own with it.
  return (path) => ignored.some((steps) => (steps.length > 1 || path.length > 1) && endsIn(path, steps));
}

/** A text that is equal for values without differences, unless two masks hide different parts of one field. */
export function fingerprintOf(value: Value, { ignore, key }: FieldRules): string {
  const isIgnored = ignoring(ignore);
  const visit = (path: ValuePath, each: Value): string[] => {
    if (isIgnored(path)) return [];
    if (each instanceof Map || Array.isArray(each))
      return [...each.entries()].flatMap(([step, item]) => visit([...path, step], item));
    const masked = spellingsOf(path, each).find((text) => keyOf(text, key) !== text);
    const plain = each instanceof Numeral ? each.meaning : String(each);
    return [`${path.join('.')}=${masked === undefined ? plain : keyOf(masked, key)}`];
  };
  return visit([], value).sort().join('\n');
}

function isSameScalar(
  path: ValuePath,
  old: Value | undefined,
  now: Value | undefined,
  key: LineKey,
): boolean {
  if (old === now) return true;
  const numerals = old instanceof Numeral && now instanceof Numeral;
  if (numerals && old.meaning === now.meaning) return true;
  if (!numerals && (typeof old !== 'string' || typeof now !== 'string')) return false;
  const others = spellingsOf(path, now);
  return spellingsOf(path, old).some((text, index) => keyOf(text, key) === keyOf(others[index] ?? '', key));
}

/** A mask may name the field before its value, in any of the ways in which a program would print the two. */
export function leadsOf(name: string): string[] {
  return ['', `${name}=`, `${name}: `, `"${name}":`, `"${name}": `];
}

function spellingsOf(path: ValuePath, value: Value | undefined): string[] {
  const json = printValue(value);
  const bare = typeof value === 'string' ? value : json;
  return leadsOf(String(path.at(-1))).map((lead) => lead + (lead.startsWith('"') ? json : bare));
}

function keyOf(text: string, key: LineKey): string {
  return splitLines(text).map(key).join('');
}

/** Such as `json.items[2].id`. */
export function fieldName(path: ValuePath): string {
  return excerpt(dottedPath(path));
}

/** Such as `query.ts, json.items[].id`. */
export function fieldNames(differences: readonly Difference[]): string {
  const fields = [...new Set(differences.map(({ path }) => fieldName(path).replace(/\[\d+\]/g, '[]')))];
  return fields.slice(0, FIELDS_NAMED).join(', ') + (fields.length > FIELDS_NAMED ? ', …' : '');
}

/** Whether the two are calls of different things, and not one call with other fields. */
export function isOtherCall(differences: readonly Difference[]): boolean {
  return differences.some(({ path }) => ['origin', 'method', 'path'].includes(String(path[0])));
}

/** A `-` and a `+` line for each field. */
export function describeDifferences(differences: readonly Difference[]): string {
  const lines = differences.slice(0, FIELDS_SHOWN).flatMap((difference) => {
    const [before, after] = sidesOf(difference);
    const name = fieldName(difference.path);
    return [...(before ? [`- ${name}: ${before}`] : []), ...(after ? [`+ ${name}: ${after}`] : [])];
  });
  const more = differences.length - FIELDS_SHOWN;
  return [...lines, ...(more > 0 ? [`… and ${more} more`] : [])].join('\n');
}

/** Both values, short and visible; empty where absent. Long ones start shortly before they part. */
export function sidesOf({ before, after }: Difference): [string, string] {
  const [old = '', now = ''] = [before, after].map((value) => (value === undefined ? '' : printValue(value)));
  let same = 0;
  while (same < old.length && old[same] === now[same]) same++;
  // Cut at a space, since the rest of a credential would not be known for one.
  const start = same > 100 ? old.lastIndexOf(' ', same - 30) + 1 : 0;
  const show = (text: string) => (start > 0 ? '…' : '') + excerpt(text.slice(start), 200);
  return [show(old), show(now)];
}
