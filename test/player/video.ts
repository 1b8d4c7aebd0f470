import type { Locator } from 'playwright-core';

/** The time of the frame that a `<video>` shows. NaN while it loads or seeks. */
export function videoSeconds(video: Locator): Promise<number> {
  return video.evaluate((element) => {
    const { currentTime, readyState, seeking } = element as unknown as {
      currentTime: number;
      readyState: number;
      seeking: boolean;
    };
    return readyState >= 2 && !seeking ? currentTime : NaN;
  });
}
