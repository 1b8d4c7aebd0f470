import { pairInOrder } from '../base/in-order';
import { findJsonValues, type JsonMember, type JsonValue } from './json-values';
import { replaceSpans } from './masks';

interface Sources {
  recorded: string;
  actual: string;
}

/**
 * `actual`, with its JSON in the spacing and key order of `recorded`. Every key and scalar is still
 * that of `actual`, so what then differs between the two is a real difference.
 */
export function inLayoutOf(recorded: string, actual: string): string {
  if (recorded === actual) return actual;
  const [models, values] = [findJsonValues(recorded), findJsonValues(actual)];
  const sources = { recorded, actual };
  const [[model], [only]] = [models, values];
  if (model && only && isAlone(recorded, model) && isAlone(actual, only))
    return recorded.slice(0, model.start) + print(sources, model, only) + recorded.slice(model.end);

  const partners = pairValues(models, values);
  return replaceSpans(actual, values, (value) => print(sources, partners.get(value), value));
}

function isAlone(text: string, { start, end }: JsonValue): boolean {
  return !/[^ \t\r\n]/.test(text.slice(0, start) + text.slice(end));
}

/** The model for each value: an equal one if there is one, else one like it, else the one in its place. */
function pairValues(models: readonly JsonValue[], values: readonly JsonValue[]): Map<JsonValue, JsonValue> {
  // Masked scalars can be equal by chance, which must not pull a value out of its place.
  const inStep =
    models.length === values.length && models.every(({ outline }, at) => outline === values[at]?.outline);
  const keys = inStep ? [] : [(value: JsonValue) => value.meaning, (value: JsonValue) => value.outline];
  return new Map(pairInOrder(models, values, ...keys, () => '').map(([model, value]) => [value, model]));
}

function print(sources: Sources, model: JsonValue | undefined, value: JsonValue): string {
  const { recorded, actual } = sources;
  if (model?.meaning === value.meaning) return recorded.slice(model.start, model.end);
  const [first, last] = [model?.members[0], model?.members.at(-1)];
  if (model?.kind !== value.kind || !first || !last || value.members.length === 0)
    return actual.slice(value.start, value.end);

  const opening = recorded.slice(model.start, first.start);
  const commas = commasOf(recorded, model);
  const usual =
    commas.at(-1) ?? (opening.includes('\n') ? `,${opening.slice(1)}` : commasOf(actual, value)[0]);
  const members = (value.kind === 'object' ? inKeyOrder(model, value) : inItemOrder(model, value)).map(
    ([known, member], index) => {
      const like = known ?? first;
      const colon = recorded.slice(like.start + like.key.length, like.value.start);
      const comma = index === 0 ? '' : (commas[index - 1] ?? usual ?? ',');
      return comma + member.key + colon + print(sources, known?.value, member.value);
    },
  );
  return opening + members.join('') + recorded.slice(last.value.end, model.end);
}

/** What stands between each member and the next. */
function commasOf(text: string, { members }: JsonValue): string[] {
  return members.slice(1).map((member, index) => text.slice(members[index]?.value.end, member.start));
}

type Placed = [model: JsonMember | undefined, member: JsonMember];

function inItemOrder(model: JsonValue, array: JsonValue): Placed[] {
  const byValue = new Map<JsonValue | undefined, JsonMember>(model.members.map((item) => [item.value, item]));
  const partners = pairValues(
    model.members.map(({ value }) => value),
    array.members.map(({ value }) => value),
  );
  return array.members.map((item) => [byValue.get(partners.get(item.value)), item]);
}

/** A new key follows the one that it followed when printed. */
function inKeyOrder(model: JsonValue, object: JsonValue): Placed[] {
  const known = new Map(model.members.map((member, rank) => [member.key, { member, rank }]));
  let rank = -1;
  return object.members
    .map((member) => ({ member, rank: (rank = known.get(member.key)?.rank ?? rank) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ member }) => [known.get(member.key)?.member, member]);
}
