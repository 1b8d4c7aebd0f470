import { screenshotChannel } from '../model/channels';
import type { Hunk } from '../model/hunks';
import { nameOfPicture, type Screenshot } from '../model/screenshots';
import { countChangedPixels, pixelsOf } from './pictures';

/**
 * One hunk for each screenshot that differs. Its lines name the two pictures by their digests, so that the same
 * change in several flows is one group.
 */
export function screenshotHunks(
  expected: readonly Screenshot[] = [],
  actual: readonly Screenshot[] = [],
): Hunk[] {
  return expected.flatMap(({ png: before, tolerance = 0, ignore }, index) => {
    const after = actual[index]?.png;
    if (!after || (before && Buffer.compare(before, after) === 0)) return [];
    const [old, now] = [before && pixelsOf(before), pixelsOf(after)];
    const changedPixels = old && now ? countChangedPixels(old, now, ignore) : undefined;
    if (changedPixels !== undefined && changedPixels <= tolerance) return [];
    return {
      channel: screenshotChannel(index),
      line: 0,
      removed: [nameOfPicture(old && before)],
      added: [nameOfPicture(after)],
      pictures: { expected: old && before, actual: after, changedPixels, ignore },
    };
  });
}

/** The recorded screenshots, with the new pictures of the hunks. */
export function withBlessedScreenshots(
  recorded: readonly Screenshot[],
  hunks: readonly Hunk[],
): Screenshot[] {
  return recorded.map((each, index) => ({
    ...each,
    png: hunks.find(({ channel }) => channel === screenshotChannel(index))?.pictures?.actual ?? each.png,
  }));
}
