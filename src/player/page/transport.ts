import { shortDuration } from '../durations';
import { box, button, element, inline } from './dom';
import { icon } from './icons';
import { SPEEDS, type Playhead } from './playhead';

/** The buttons, the clock and the speed. */
export function transport(playhead: Playhead): HTMLElement {
  const step = (name: 'previous' | 'next', label: string, key: string, direction: 1 | -1) =>
    button(
      { class: 'tool', 'aria-label': label, title: `${label} (${key})` },
      () => playhead.step(direction),
      icon(name),
    );
  const play = button({ class: 'play', title: 'Play or pause (Space)' }, () => playhead.toggle());
  const now = inline('now');
  const speed = element(
    'select',
    { 'aria-label': 'Speed', title: 'Speed (- and +)' },
    ...SPEEDS.map((each) => element('option', { value: String(each) }, `${each}×`)),
  );
  speed.addEventListener('change', () => playhead.changeSpeed(Number(speed.value)));

  playhead.follow(() => {
    const label = playhead.playing ? 'Pause' : 'Play';
    if (play.ariaLabel !== label) play.replaceChildren(icon(playhead.playing ? 'pause' : 'play'));
    play.ariaLabel = label;
    now.textContent = shortDuration(playhead.recordedMs);
    if (Number(speed.value) !== playhead.speed) speed.value = String(playhead.speed);
  });
  const total = shortDuration(playhead.timeline.steps.at(-1)?.[1] ?? 0);
  return box(
    'transport',
    step('previous', 'Previous event', '←', -1),
    play,
    step('next', 'Next event', '→', 1),
    element(
      'span',
      { class: 'clock', title: playhead.timeline.flow?.replay ? 'Time of the replay' : 'Recorded time' },
      now,
      ` / ${total}`,
    ),
    speed,
  );
}
