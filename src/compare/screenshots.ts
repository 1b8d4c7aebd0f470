import { screenshotChannel } from '../model/channels';
import type { Hunk, PicturePair } from '../model/hunks';
import { nameOfPicture, type Screenshot } from '../model/screenshots';
import { changeBetween, type Change } from './change';
import { changedRegion, countChangedPixels, digestOfRegion, pixelsOf } from './pictures';

/** One hunk for each screenshot that differs. Its lines name the two pictures by their digests. */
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

/** It goes by the region that differs alone, so a changed label is one change in all the screenshots that show it. */
export function changeOfPictures({ expected, actual, ignore }: PicturePair): Change {
  const region = expected && changedRegion(expected, actual, ignore);
  if (!region) {
    const whole = { removed: nameOfPicture(expected).trim(), added: nameOfPicture(actual).trim() };
    return { ...changeBetween(whole.removed, whole.added), ...whole, core: whole };
  }
  const { id } = changeBetween(
    digestOfRegion(expected, region, ignore),
    digestOfRegion(actual, region, ignore),
  );
  const core = { removed: `${region.width}×${region.height} pixels`, added: 'other pixels' };
  return { id, ...core, removed: `${core.removed} at ${region.x},${region.y}`, core };
}

/** The one that differs least from `expected`. Their order does not matter. */
export function nearestPicture(
  expected: Screenshot,
  pictures: readonly Uint8Array[],
): Uint8Array | undefined {
  const distances = pictures.map((png) => {
    const [hunk] = screenshotHunks([expected], [{ png }]);
    return { png, pixels: hunk?.pictures?.changedPixels ?? 0 };
  });
  return distances.sort((a, b) => a.pixels - b.pixels || Buffer.compare(a.png, b.png))[0]?.png;
}

/** What to do about the pictures that differ between two runs. Undefined if none does. */
export function adviceForVaryingPictures(hunks: readonly Hunk[]): string | undefined {
  const regions = hunks.flatMap(
    ({ pictures }) =>
      (pictures?.expected && changedRegion(pictures.expected, pictures.actual, pictures.ignore)) ?? [],
  );
  if (regions.length === 0) return undefined;
  const [x, y] = [Math.min(...regions.map(({ x }) => x)), Math.min(...regions.map(({ y }) => y))];
  const width = Math.max(...regions.map((each) => each.x + each.width)) - x;
  const height = Math.max(...regions.map((each) => each.y + each.height)) - y;
  return `Leave out the part of the screen that varies, under "desktop" in the fixture's metadata. This time it was "ignore": [{"x": ${x}, "y": ${y}, "width": ${width}, "height": ${height}}]. Widen that to all that may vary.`;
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
