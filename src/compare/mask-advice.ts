import type { Fixture } from '../model/fixture';
import type { Hunk } from '../model/hunks';
import { recordedRun } from '../model/run';
import type { Mask } from '../model/schema';
import { REPLAY_BUDGET_MS, unlessOutOfTime } from './budget';
import { fittingMasks } from './fitting-masks';
import { compareReplays } from './judge';
import type { Evidence } from './result';
import { adviceForVaryingPictures } from './screenshots';
import { clockMasksFor, isReordering } from './suggest-masks';

/**
 * The masks to propose for a result. With one replay they are presets under which it passes. With two, they make
 * those equal, and hide any clock that has moved on since the recording.
 */
export function masksForResult(fixture: Fixture, { actual, second, rules }: Evidence): Mask[] {
  const recorded = recordedRun(fixture);
  const find = () => {
    if (!second) return fittingMasks(fixture, recorded, actual, rules, false);
    const varying = fittingMasks(fixture, actual, second, rules, true);
    if (varying.length === 0) return [];
    const masks = [...rules.masks, ...varying];
    return [
      ...varying,
      ...clockMasksFor(compareReplays(fixture, recorded, actual, { ...rules, masks }), masks),
    ];
  };
  return unlessOutOfTime(REPLAY_BUDGET_MS, find) ?? [];
}

/** What to do about the hunks between two runs when no mask fits them. */
export function adviceWithoutMasks(hunks: readonly Hunk[], masks: readonly Mask[]): string {
  const forPictures = adviceForVaryingPictures(hunks);
  if (forPictures !== undefined) return forPictures;
  if (unlessOutOfTime(REPLAY_BUDGET_MS, () => isReordering(hunks, masks)))
    return 'The same lines come in another order, and a mask would hide what they say. Have the program sort them, or add a mask with "anyOrder": true and a "pattern" that matches them.';
  return hunks.every(({ removed, added }) => removed.length === added.length)
    ? 'No preset fits what varies. Make the output steady, or write a pattern for it under "masks".'
    : 'No mask fits that, since none hides a line that comes and goes. Make the output steady.';
}
