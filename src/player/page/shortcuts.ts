import { SPEEDS, type Playhead } from './playhead';

const SCROLLING_KEYS = ['ArrowUp', 'ArrowDown', 'Home', 'End'];

/** docs/reference/player.md lists the keys. */
export function pressKey(playhead: Playhead, event: KeyboardEvent): void {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  const within = (selector: string) => target instanceof Element && target.closest(selector) !== null;
  const taken =
    within('select') ||
    (key === ' ' && within('button')) ||
    (SCROLLING_KEYS.includes(key) && within('.screen, .detail, .log'));
  if (ctrlKey || metaKey || altKey || taken) return;

  const { actions, keyFrames, duration } = playhead.timeline;
  const toAction = (direction: number) =>
    playhead.choose(playhead.action && actions[actions.indexOf(playhead.action) + direction]);
  const toKeyFrame = (direction: 1 | -1) => {
    const next =
      direction === 1
        ? keyFrames.find(({ at }) => at > playhead.at)
        : keyFrames.findLast(({ at }) => at < playhead.at);
    if (next) playhead.seek(next.at);
  };
  const sideways = (direction: 1 | -1) =>
    within('.strip') ? toKeyFrame(direction) : playhead.step(direction);
  const toSpeed = (direction: number) =>
    playhead.changeSpeed(SPEEDS[SPEEDS.indexOf(playhead.speed) + direction]);
  const commands: Partial<Record<string, () => void>> = {
    ' ': () => playhead.toggle(),
    ArrowLeft: () => sideways(-1),
    ArrowRight: () => sideways(1),
    ArrowUp: () => toAction(-1),
    ArrowDown: () => toAction(1),
    Home: () => playhead.seek(0),
    End: () => playhead.seek(duration),
    '[': () => toKeyFrame(-1),
    ']': () => toKeyFrame(1),
    '-': () => toSpeed(-1),
    '+': () => toSpeed(1),
    '=': () => toSpeed(1),
    p: () => playhead.stepToDifference(-1),
    n: () => playhead.stepToDifference(1),
  };
  const command = commands[key.length === 1 ? key.toLowerCase() : key];
  if (!command) return;
  event.preventDefault();
  command();
}
