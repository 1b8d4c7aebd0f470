import { splitLines, withoutNewline } from '../base/lines';
import { escapeRegExp } from '../base/patterns';
import type { Fixture } from '../model/fixture';
import type { Hunk } from '../model/hunks';
import { presetOf, PRESETS } from '../model/presets';
import { textsOfRun, type Actual } from '../model/run';
import type { Mask } from '../model/schema';
import { compareReplays } from './judge';
import { lineHider } from './locate';
import { maskSpans } from './masks';
import type { Rules } from './rules';
import { clockMasksFor, isReordering, suggestMasks } from './suggest-masks';

/** More masks than this for one preset are harder to read than they are narrow. */
const MAX_LEADS = 3;

/**
 * The narrowest masks under which two runs have the same text, or none if no masks do that. Only with
 * `guess` do they go beyond the presets: a difference that repeats is more likely a change than noise.
 */
export function fittingMasks(
  fixture: Fixture,
  one: readonly Actual[],
  other: readonly Actual[],
  rules: Rules,
  guess: boolean,
): Mask[] {
  const hide = lineHider(textsOfRun([...one, ...other]));
  const compare = (masks: readonly Mask[]) =>
    compareReplays(fixture, one, other, { ...rules, masks: [...rules.masks, ...masks] });
  const fits = (masks: readonly Mask[]) => compare(masks).length === 0;
  const plain = compare([]);
  if (plain.length === 0) return [];
  if (fits([{ name: 'instants' }])) return [{ name: 'instants' }];

  const json: Mask[] = [{ name: 'json' }];
  const asJson = compare(json);
  const [base, left] = JSON.stringify(asJson) === JSON.stringify(plain) ? [[], plain] : [json, asJson];
  // A proposed pattern quotes its line, and is shown.
  const hunks = left.map((hunk) => ({ ...hunk, removed: hide(hunk.removed), added: hide(hunk.added) }));
  const clocks = clockMasksFor(hunks, rules.masks);
  let masks = [...base, ...clocks, ...suggestMasks(hunks, [...rules.masks, ...clocks], guess)];
  if (!fits(masks)) {
    const unordered = guess ? anyOrderMask(hunks, rules.masks) : [];
    return unordered.length > 0 && fits(unordered) ? unordered : [];
  }

  const lines = textsOfRun(one).flatMap(splitLines);
  for (const mask of masks) {
    const narrower = narrowings(mask, hunks, lines)
      .map((instead) => masks.flatMap((each) => (each === mask ? instead : [each])))
      .find(fits);
    masks = narrower ?? masks;
  }
  return masks;
}

/** For lines that only move, if they all start with the same word. */
function anyOrderMask(hunks: readonly Hunk[], masks: readonly Mask[]): Mask[] {
  const starts = new Set(
    hunks.flatMap(({ removed }) => removed.map((line) => /^ *\p{L}+\W/u.exec(withoutNewline(line))?.[0])),
  );
  const [start] = starts;
  return start && starts.size === 1 && isReordering(hunks, masks)
    ? [{ pattern: `^${escapeRegExp(start)}`, anyOrder: true }]
    : [];
}

/** A preset that would hide steady values too is tied to its words, and one whose values repeat is numbered. */
function narrowings(mask: Mask, hunks: readonly Hunk[], lines: readonly string[]): Mask[][] {
  const preset = presetOf(mask);
  if (preset === undefined) return [];
  const spansIn = maskSpans([mask]);
  const matchesIn = (line: string) =>
    spansIn(line).map(({ start, end }) => ({
      lead: /\S*\s*$/.exec(line.slice(Math.max(0, start - 24), start))?.[0].toWellFormed() ?? '',
      value: line.slice(start, end),
    }));
  const all = lines.flatMap(matchesIn);
  const again = new Set(hunks.flatMap(({ added }) => added.flatMap(matchesIn)).map(({ value }) => value));
  const varying = hunks
    .flatMap(({ removed }) => removed.flatMap(matchesIn))
    .filter(({ value }) => !again.has(value));
  const leads = new Set(varying.map(({ lead }) => lead));

  const canTie = leads.size <= MAX_LEADS && [...leads].every((lead) => /^\D*\p{L}\D*$/u.test(lead));
  const repeats = new Set(varying.map(({ value }) => value)).size < varying.length;
  const numbered = repeats && PRESETS[preset].identifies;
  return [
    ...(numbered ? [[{ ...mask, numbered }]] : []),
    ...(canTie && all.some(({ lead }) => !leads.has(lead))
      ? [[...leads].map((after) => ({ ...mask, after }))]
      : []),
  ];
}
