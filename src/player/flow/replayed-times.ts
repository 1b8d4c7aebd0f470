import { videoTimeOf, type Artifacts } from '../../model/artifacts';
import type { TimedEvent } from '../timed-events';

/**
 * The events at the times of a replay, so that the playing time is the video's. A view comes with the last key frame
 * before the next action. What the replay did not reach is at the end.
 */
export function atReplayedTimes(steps: readonly TimedEvent[], artifacts: Artifacts): TimedEvent[] {
  const { actions, keyFrames, durationMs } = artifacts;
  const byEvent = new Map(actions.map((action) => [action.event, action]));
  let [timeMs, untilMs, at] = [0, actions[0]?.timeMs ?? durationMs, 0];
  return steps.map((step) => {
    const { kind, index } = step.event;
    if (kind === 'action' || kind === 'exit') {
      const action = byEvent.get(index);
      [timeMs, untilMs] = [action?.timeMs ?? durationMs, action?.endMs ?? durationMs];
    } else if (kind === 'page' || kind === 'screenshot') {
      const frameMs = keyFrames.findLast((frame) => frame.timeMs <= untilMs)?.timeMs ?? -1;
      timeMs = frameMs >= timeMs ? frameMs : untilMs;
    }
    at = Math.max(at + 1, videoTimeOf(artifacts, timeMs));
    return { ...step, at, timeMs };
  });
}
