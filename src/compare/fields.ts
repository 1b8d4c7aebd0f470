import { splitLines } from '../session/channels';
import { excerpt } from '../session/display';
import type { Message } from '../session/traffic';
import { dottedPath } from '../session/validate';
import { Numeral, printValue } from '../session/values';
import type { Value, ValuePath } from '../session/values';
import type { LineKey } from './masks';

/** A field that differs between two values. A side on which it is absent is undefined. */
export interface Difference {
  path: ValuePath;
  before: Value | undefined;
  after: Value | undefined;
}

export interface FieldRules {
  /** Each the end of a dotted path, in which `*` is any one step: "id", "query.ts", "items.*.at". `$` is the top. */
  ignore: readonly string[];
  key: LineKey;
}

const FIELDS_SHOWN = 20;

export function findDifferences(before: Value, after: Value, rules: FieldRules): Difference[] {
  const ignored = rules.ignore.map((name) => name.replace(/\[(\d+|\*)\]/g, '.$1').split('.'));
  const isIgnored = (path: ValuePath) =>
    ignored.some(
      (steps) =>
        // A body's field named "path" or "method" must not take the request's own with it.
        (steps.length > 1 || path.length > 1) &&
        steps.length <= path.length + 1 &&
        steps.every((step, index) =>
          step === '*'
            ? path.length + index >= steps.length
            : step === String(['$', ...path].at(index - steps.length)),
        ),
    );
  const differences: Difference[] = [];
  const visit = (path: ValuePath, old: Value | undefined, now: Value | undefined) => {
    if (isIgnored(path)) return;
    if (old instanceof Map && now instanceof Map) {
      for (const key of new Set([...old.keys(), ...now.keys()]))
        visit([...path, key], old.get(key), now.get(key));
    } else if (Array.isArray(old) && Array.isArray(now)) {
      for (let index = 0; index < Math.max(old.length, now.length); index++)
        visit([...path, index], old[index], now[index]);
    } else if (!isSameScalar(String(path.at(-1)), old, now, rules.key)) {
      differences.push({ path, before: old, after: now });
    }
  };
  visit([], before, after);
  return differences;
}

function isSameScalar(name: string, old: Value | undefined, now: Value | undefined, key: LineKey): boolean {
  if (old === now) return true;
  const numerals = old instanceof Numeral && now instanceof Numeral;
  if (numerals && old.meaning === now.meaning) return true;
  if (!numerals && (typeof old !== 'string' || typeof now !== 'string')) return false;
  // A mask may name the field along with its value, in any of the ways in which a program would print the two.
  const spellings = (value: Value | undefined) => {
    const [json, bare] = [printValue(value), typeof value === 'string' ? value : printValue(value)];
    const texts = [bare, `${name}=${bare}`, `${name}: ${bare}`, `"${name}":${json}`, `"${name}": ${json}`];
    return texts.map((text) => splitLines(text).map(key).join(''));
  };
  const [first, second] = [spellings(old), spellings(now)];
  return first.some((text, index) => text === second[index]);
}

/** Such as `json.items[2].id`. */
export function fieldName(path: ValuePath): string {
  return excerpt(dottedPath(path));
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

/** A recorded request, and how the program now makes it. */
export interface Amendment {
  eventIndex: number;
  call: string;
  actual: Message;
  differences: Difference[];
}
