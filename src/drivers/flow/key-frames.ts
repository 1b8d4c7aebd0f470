import { countChangedPixels, decodePng, type Pixels } from '../../compare/pictures';
import { MOST_KEY_FRAMES, type Frame, type KeyFrame } from '../../model/artifacts';

/** To read a frame is dear, so of a long animation only some are looked at. */
const MOST_SAMPLED = 60;
/** A caret that blinks changes fewer. */
const LEAST_PIXELS = 100;

/**
 * The first frame that shows anything, the last, and those that differ most from the one before. The frames in sight
 * at `moments` are always looked at, and in them the least change counts.
 */
export function keyFramesOf(frames: readonly Frame[], moments: readonly number[]): KeyFrame[] {
  const stride = Math.ceil(frames.length / MOST_SAMPLED);
  const marked = new Set(
    [...moments, Infinity].map((moment) => frames.findLast(({ timeMs }) => timeMs <= moment)),
  );
  let before: Pixels | undefined;
  const changes = frames
    .filter((frame, index) => index % stride === 0 || marked.has(frame))
    .flatMap((frame): KeyFrame[] => {
      const pixels = decodePng(frame.png);
      if (!pixels || (!before && !marked.has(frame) && isBlank(pixels))) return [];
      const area = pixels.width * pixels.height;
      const changed = before ? countChangedPixels(before, pixels) : area;
      if (changed < (marked.has(frame) ? 1 : LEAST_PIXELS)) return [];
      before = pixels;
      return [{ ...frame, change: changed / area }];
    });
  const weightOf = (frame: KeyFrame) => (frame === changes[0] || frame === changes.at(-1) ? 2 : frame.change);
  return changes
    .toSorted((a, b) => weightOf(b) - weightOf(a))
    .slice(0, MOST_KEY_FRAMES)
    .sort((a, b) => a.timeMs - b.timeMs);
}

/** Each pixel equals the next. */
function isBlank({ data }: Pixels): boolean {
  return data.subarray(4).equals(data.subarray(0, -4));
}
