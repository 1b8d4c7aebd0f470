import { countChangedPixels, decodePng, type Pixels } from '../../compare/pictures';
import type { Frame, KeyFrame } from '../../model/artifacts';

const MOST_KEY_FRAMES = 15;
/** To read a frame is dear, so of a long animation only some are looked at. */
const MOST_SAMPLED = 60;

/** The first frame, the last, and those that differ most from the one before. The frames in sight at `moments` are always looked at. */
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
      if (!pixels) return [];
      const change = before ? countChangedPixels(before, pixels) / (pixels.width * pixels.height) : 1;
      before = pixels;
      return change > 0 ? [{ ...frame, change }] : [];
    });
  const weightOf = (frame: KeyFrame) => (frame === changes[0] || frame === changes.at(-1) ? 2 : frame.change);
  return changes
    .toSorted((a, b) => weightOf(b) - weightOf(a))
    .slice(0, MOST_KEY_FRAMES)
    .sort((a, b) => a.timeMs - b.timeMs);
}
