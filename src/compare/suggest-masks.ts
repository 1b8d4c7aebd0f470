import { withoutNewline } from '../base/lines';
import { pairLines } from '../base/pair';
import { findWordGaps } from '../base/words';
import type { Hunk } from '../model/hunks';
import { PRESET_NAMES, PRESETS } from '../model/presets';
import type { Mask } from '../model/schema';
import { REPLAY_BUDGET_MS, unlessOutOfTime } from './budget';
import { CLOCKS, masksInPlace } from './guessed-masks';
import { lineKey } from './masks';

/** A number of ten digits is a time only if it is the present one, which is for `clocksIn` to tell. */
const USUAL: readonly Mask[] = PRESET_NAMES.filter(
  (name) => PRESETS[name].pattern && name !== 'unix-time',
).map((name) => ({ name }));

const DAY_MS = 24 * 60 * 60 * 1000;
/** How many different lines are worth a try. More than that is no output to mask. */
const MAX_TRIES = 50;

/**
 * Masks under which each replaced line of the hunks equals its replacement. Added and removed lines have none.
 * With `guess`, a pattern is made up for what no preset covers.
 */
export function suggestMasks(hunks: readonly Hunk[], existing: readonly Mask[], guess = true): Mask[] {
  return unlessOutOfTime(REPLAY_BUDGET_MS, () => findMasks(hunks, existing, guess)) ?? [];
}

function findMasks(hunks: readonly Hunk[], existing: readonly Mask[], guess: boolean): Mask[] {
  const masks = [...existing];
  let [settled, tries] = [lineKey(masks, false), 0];
  const known = settled;
  const isMovedLine = movedParts(hunks, (line) => [known(line)]);
  const isMovedWord = movedParts(hunks, wordsOf);
  for (const [before, after] of pairsOf(hunks.filter(({ pictures }) => !pictures))) {
    if (settled(before) === settled(after) || isMovedLine(known(before))) continue;
    if (++tries > MAX_TRIES) break;
    const gaps = guess ? findWordGaps(before, after) : [];
    const isNoise = !gaps.some(({ from, removed }) =>
      wordsOf(before.slice(from, from + removed)).some(isMovedWord),
    );
    const guesses = guess && isNoise ? masksInPlace(withoutNewline(before), withoutNewline(after)) : [];
    masks.push(...fewest([...USUAL, ...guesses], masks, before, after));
    settled = lineKey(masks, false);
  }
  return masks.slice(existing.length);
}

/** Whether nothing of the hunks is left under the masks. */
export function masksSettle(hunks: readonly Hunk[], masks: readonly Mask[]): boolean {
  const key = lineKey(masks, false);
  const settles = ({ removed, added, pictures }: Hunk) =>
    !pictures && removed.map(key).join('') === added.map(key).join('');
  return unlessOutOfTime(REPLAY_BUDGET_MS, () => hunks.every(settles)) ?? false;
}

/** The preset for a time under which nothing of the hunks is left. */
export function clockMaskFor(hunks: readonly Hunk[], existing: readonly Mask[]): string | undefined {
  const first = hunks[0]?.added ?? [];
  return clocksIn(first).find((clock) => masksSettle(hunks, [...existing, clock]))?.name;
}

/** The presets for a time that some replaced line needs. Two replays within one second do not show those. */
export function clockMasksFor(hunks: readonly Hunk[], existing: readonly Mask[]): Mask[] {
  const masks = [...existing];
  const pairs = pairsOf(hunks).filter(([, after]) => clocksIn([after]).length > 0);
  for (const [before, after] of pairs.slice(0, MAX_TRIES))
    masks.push(...fewest(clocksIn([after]), masks, before, after));
  return masks.slice(existing.length);
}

function clocksIn(lines: readonly string[]): Mask[] {
  const isNow = (digits: string) => Math.abs(Number(digits) * 1000 - Date.now()) < DAY_MS;
  return [
    ...(lines.some((line) => /\d:\d\d:\d/.test(line)) ? CLOCKS : []),
    ...(lines.some((line) => line.match(/(?<!\d)\d{10}/g)?.some(isNow)) ? [{ name: 'unix-time' }] : []),
  ];
}

/** Those of `candidates` that it takes to make two lines equal, preferring the earlier. None if all do not suffice. */
function fewest(
  candidates: readonly Mask[],
  existing: readonly Mask[],
  before: string,
  after: string,
): Mask[] {
  const settles = (more: readonly Mask[]) => {
    const key = lineKey([...existing, ...more], false);
    return key(before) === key(after);
  };
  if (!settles(candidates)) return [];
  return candidates.reduceRight(
    (needed, mask) => {
      const without = needed.filter((other) => other !== mask);
      return settles(without) ? without : needed;
    },
    [...candidates],
  );
}

function pairsOf(hunks: readonly Hunk[]): (readonly [string, string])[] {
  return hunks.flatMap(({ removed, added }) =>
    pairLines(removed, added).flatMap((partner, line) =>
      partner === -1 ? [] : [[removed[line] ?? '', added[partner] ?? ''] as const],
    ),
  );
}

/** Whether both runs have a part equally often. Then it has only moved, and a mask would hide what the lines say. */
function movedParts(hunks: readonly Hunk[], partsOf: (line: string) => string[]): (part: string) => boolean {
  const balance = new Map<string, number>();
  const count = (lines: readonly string[], step: number) => {
    for (const part of lines.flatMap(partsOf)) balance.set(part, (balance.get(part) ?? 0) + step);
  };
  for (const { removed, added } of hunks) {
    count(removed, -1);
    count(added, 1);
  }
  return (part) => balance.get(part) === 0;
}

/** Whether the hunks hold the same lines in another order, apart from what presets hide. */
export function isReordering(hunks: readonly Hunk[], masks: readonly Mask[]): boolean {
  const key = lineKey([...masks, ...USUAL], false);
  const isMoved = movedParts(hunks, (line) => [key(line)]);
  return hunks.every(({ removed, added }) => [...removed, ...added].every((line) => isMoved(key(line))));
}

function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}
