import { isDeepStrictEqual } from 'node:util';
import { findNodeAtLocation } from 'jsonc-parser';
import { toValue } from '../../base/values';
import type { Value, ValuePath } from '../../base/values';
import { editsTowards } from '../../json/edit-value';
import { commentsIn, layoutOf } from '../../json/layout';
import { valueOfNode } from '../../json/parse-value';
import { applyEdits } from '../../json/splice';
import type { Amendment, Difference } from '../../model/amendment';
import type { Fixture } from '../../model/fixture';
import { CONTENT_KEYS } from '../../model/traffic-schema';
import { documentOf, treeOf } from './nodes';
import { parseFixture } from './read';

type Fields = Map<string, Value>;

/** The fixture with the fields that differ, and no others, as the program now sends them; or why there is none. */
export function amendFixture(fixture: Fixture, amendments: readonly Amendment[]): Fixture | string {
  const { text } = fixture.source;
  const layout = layoutOf(text, treeOf(fixture));
  const wanted = valueOfNode(text, treeOf(fixture));
  const edits = amendments.flatMap(({ eventIndex, actual, differences }) => {
    const at = ['events', eventIndex, 'data'];
    const [node, data] = [findNodeAtLocation(treeOf(fixture), at), valueAt(wanted, at)];
    if (!node || !(data instanceof Map)) throw new Error(`event ${eventIndex} has no data`);
    copyDifferences(differences, toValue(actual) as Fields, data);
    noteChecked(differences, data);
    return editsTowards(layout, node, data);
  });

  const amended = parseFixture({ ...fixture.source, text: applyEdits(text, edits) });
  if (!amended.ok) return `the edited fixture would be invalid (${amended.problems[0].message})`;
  const { source, tree } = documentOf(amended.value);
  const comments = (whole: string) => commentsIn(whole, { offset: 0, length: whole.length }).sort();
  if (!isDeepStrictEqual(comments(source.text), comments(text)))
    return 'the edit would lose a comment. Make it by hand.';
  return isDeepStrictEqual(valueOfNode(source.text, tree), wanted)
    ? amended.value
    : 'the edit would not hold the new requests. Make it by hand.';
}

/** Makes the stored data of a message, `to`, what `from` is in the fields that differ. */
export function copyDifferences(differences: readonly Difference[], from: Fields, to: Fields): void {
  for (const { path } of differences) {
    for (const stored of storedPaths(path, to, from)) copyField(stored, from, to);
  }
}

/** A header that has come or gone is one that is compared. */
function noteChecked(differences: readonly Difference[], data: Fields): void {
  const checked = data.get('checked');
  if (!Array.isArray(checked)) return;
  const names = new Set(checked);
  for (const { path, after } of differences.filter((each) => each.path[0] === 'headers'))
    names[after === undefined ? 'delete' : 'add'](String(path[1]));
  data.set('checked', [...names]);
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

function valueAt(value: Value | undefined, [step, ...rest]: ValuePath): Value | undefined {
  if (step === undefined) return value;
  if (value instanceof Map) return valueAt(value.get(String(step)), rest);
  return Array.isArray(value) ? valueAt(value[Number(step)], rest) : undefined;
}
