import type { Value, ValuePath } from '../base/values';
import type { Difference } from './amendment';
import { CONTENT_KEYS } from './traffic-schema';

export type Fields = Map<string, Value>;

/** Makes the stored data of a message, `to`, what `from` is in the fields that differ. */
export function copyDifferences(differences: readonly Difference[], from: Fields, to: Fields): void {
  for (const { path } of differences) {
    // Or the first header to be stored would bring all the others that the program sends.
    if (path[0] === 'headers' && from.has('headers') && !to.has('headers'))
      setInOrder(to, 'headers', new Map(), [...from.keys()]);
    for (const stored of storedPaths(path, to, from)) copyField(stored, from, to);
  }
}

/** Where a fixture keeps what was compared under `path`. */
function storedPaths(path: ValuePath, recorded: Fields, actual: Fields): ValuePath[] {
  const [field = '', name] = path;
  if (field === 'path' || field === 'query') return [['path']];
  if (field === 'headers' || field === 'trailers') {
    const names = [recorded, actual].flatMap((data) => {
      const headers = data.get(field);
      return headers instanceof Map ? [...headers.keys()] : [];
    });
    return names.filter((each) => each.toLowerCase() === name).map((each) => [field, each]);
  }
  if (!['json', 'payload', 'form', 'text', 'base64'].includes(String(field))) return [path];
  const isValue = (field === 'json' || field === 'payload') && recorded.has(field) && actual.has(field);
  return isValue ? [path] : [...CONTENT_KEYS, 'payload'].map((key) => [key]);
}

/** Makes `to` at `path` what `from` is there. Where either has no such place, it copies the nearest that holds it. */
function copyField([step = '', ...rest]: ValuePath, from: Value, to: Value): void {
  const [source, target] = [valueAt(from, [step]), valueAt(to, [step])];
  const alike =
    (source instanceof Map && target instanceof Map) || (Array.isArray(source) && Array.isArray(target));
  if (rest.length > 0 && alike) copyField(rest, source, target);
  else if (Array.isArray(to)) {
    if (source === undefined) to.length = Math.min(to.length, Number(step));
    else to[Number(step)] = source;
  } else if (to instanceof Map && from instanceof Map) {
    if (source === undefined) to.delete(String(step));
    else setInOrder(to, String(step), source, [...from.keys()]);
  }
}

/** A new key goes after the one that it follows in `order`. */
function setInOrder(fields: Fields, key: string, value: Value, order: readonly string[]): void {
  const previous = order.slice(0, order.indexOf(key)).findLast((each) => fields.has(each));
  const entries = [...fields];
  const later = fields.has(key) ? [] : entries.slice(entries.findIndex(([each]) => each === previous) + 1);
  for (const [each] of later) fields.delete(each);
  for (const [each, item] of [[key, value] as const, ...later]) fields.set(each, item);
}

export function valueAt(value: Value | undefined, [step, ...rest]: ValuePath): Value | undefined {
  if (step === undefined) return value;
  if (value instanceof Map) return valueAt(value.get(String(step)), rest);
  return Array.isArray(value) ? valueAt(value[Number(step)], rest) : undefined;
}
