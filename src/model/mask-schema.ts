import { closest } from 'fastest-levenshtein';
import * as v from 'valibot';
import * as is from '../base/checks';
import { matchesOnlyEmpty } from '../base/pattern-width';
import { printValue } from '../base/values';
import { PRESET_NAMES, presetOf, PRESETS } from './presets';

function nearestPreset(given: unknown): string {
  const name = typeof given === 'string' ? given.toLowerCase() : '';
  const nearest = /^te?mp/.test(name) ? 'temp-path' : closest(name, PRESET_NAMES);
  return `Did you mean "${nearest}"?`;
}

const preset = v.picklist(PRESET_NAMES, ({ input }) => `is not a preset. ${nearestPreset(input)}`);

const fields = is.closed({
  name: v.optional(is.text),
  pattern: v.optional(is.pattern),
  preset: v.optional(preset),
  after: v.optional(is.name),
  numbered: v.optional(is.flag),
  anyOrder: v.optional(is.flag),
});

export type Mask = v.InferOutput<typeof fields>;

/** As a file spells it: a preset may be just its name. */
export type MaskEntry = string | Mask;

function faultOf(mask: Mask): string | undefined {
  if (mask.anyOrder && mask.pattern === undefined)
    return 'has "anyOrder" and no "pattern". Add one for the lines whose order does not count.';
  if (mask.anyOrder && mask.numbered) return 'has "anyOrder", so it hides no values. Remove "numbered".';
  if (mask.pattern !== undefined)
    return mask.preset === undefined ? undefined : 'has both "pattern" and "preset". Choose one.';
  const name = presetOf(mask);
  if (name === undefined) {
    return mask.name === undefined
      ? 'has neither "pattern" nor "preset". Add one.'
      : `has no "pattern", and its name is not a preset. ${nearestPreset(mask.name)}`;
  }
  const option = (['numbered', 'after'] as const).find((key) => mask[key]);
  if (option === undefined || PRESETS[name].pattern !== undefined) return undefined;
  return `cannot have "${option}", since "${name}" hides no values. Remove it.`;
}

const object = v.pipe(
  fields,
  v.rawCheck(({ dataset, addIssue }) => {
    const message = dataset.typed && !dataset.issues ? faultOf(dataset.value) : undefined;
    if (message) addIssue({ message });
  }),
  v.forward(
    v.partialCheck(
      [['pattern'], ['anyOrder']],
      ({ pattern, anyOrder }) => pattern === undefined || anyOrder === true || !matchesOnlyEmpty(pattern),
      'can match nothing but the empty string, so it hides nothing. Make it match the text that varies.',
    ),
    ['pattern'],
  ),
);

const either = v.union([preset, object], 'must be a preset such as "uuid", or an object with a "pattern".');

// The union alone would report one vague fault, in place of the exact one.
export const mask = v.lazy((value) => {
  if (typeof value === 'string') return preset;
  return is.isRecord(value) ? object : either;
});

export function maskOf(entry: MaskEntry): Mask {
  return typeof entry === 'string' ? { name: entry } : entry;
}

/** The shortest spelling. */
export function entryOf(mask: Mask): MaskEntry {
  const name = presetOf(mask);
  if (name === undefined) return mask;
  const { after, numbered } = mask;
  return after || numbered ? { preset: name, ...(after && { after }), ...(numbered && { numbered }) } : name;
}

/** As they would stand in a file. */
export function spellMasks(masks: readonly Mask[]): string {
  return printValue(masks.map(entryOf), { spaced: true });
}
