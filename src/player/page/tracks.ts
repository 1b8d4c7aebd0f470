import { shortDuration } from '../durations';
import type { ActionKind, Period } from '../model';
import { box, element, fragment, inline } from './dom';
import type { Playhead } from './playhead';

const LANES: [title: string, kinds: ActionKind[]][] = [
  ['Differences', ['difference']],
  ['Input', ['input', 'signal', 'resize']],
  ['Network', ['call']],
  ['stderr', ['stderr']],
];
/** Marks closer together than this part of the width would be drawn on each other. */
const FINEST = 1 / 1000;

/** The scrubber, and under it a lane for each kind of action, on one time scale. */
export function tracks(playhead: Playhead): HTMLElement {
  const { duration, actions, calls, idle } = playhead.timeline;
  const percent = (time: number) => `${(100 * time) / duration}%`;
  const placed = (className: string, { at, until, label }: Period) => {
    const made = element('span', { class: className, title: label });
    made.style.left = percent(at);
    if (until > at) made.style.width = percent(until - at);
    return made;
  };
  const thinned = <T extends { at: number }>(items: T[]) => [
    ...new Map(items.map((item) => [Math.round(item.at / duration / FINEST), item])).values(),
  ];

  const lanes = LANES.flatMap(([title, kinds]) => {
    const own = actions.filter(({ kind }) => kinds.includes(kind));
    if (own.length === 0) return [];
    const marks = thinned(own).map((action) => {
      const mark = placed(`mark ${action.kind}${action.failed ? ' failed' : ''}`, { ...action, until: 0 });
      mark.addEventListener('pointerdown', (event) => {
        event.stopPropagation();
        playhead.choose(action);
      });
      return mark;
    });
    const periods = kinds.includes('call') ? thinned(calls).map((call) => placed('period', call)) : [];
    return { title, view: box('lane', fragment([...periods, ...marks])) };
  });

  const range = { 'aria-valuemin': '0', 'aria-valuemax': String(duration) };
  const scrubber = element(
    'div',
    { class: 'scrubber', role: 'slider', tabindex: '0', 'aria-label': 'Position', ...range },
    box('rail', box('elapsed'), fragment(thinned(idle).map((period) => placed('idle', period)))),
    box('thumb'),
  );
  const scale = box('scale', scrubber, ...lanes.map(({ view }) => view), box('needle'));
  const seek = ({ clientX }: PointerEvent) => {
    const { left, width } = scale.getBoundingClientRect();
    playhead.seek(((clientX - left) / width) * duration);
  };
  scale.addEventListener('pointerdown', (event) => {
    scale.setPointerCapture(event.pointerId);
    seek(event);
  });
  scale.addEventListener('pointermove', (event) => {
    if (scale.hasPointerCapture(event.pointerId)) seek(event);
  });
  playhead.follow(() => {
    scale.style.setProperty('--at', percent(playhead.at));
    scrubber.ariaValueNow = String(Math.round(playhead.at));
    scrubber.ariaValueText = shortDuration(playhead.recordedMs);
  });
  const titles = lanes.length > 0 && box('titles', ...lanes.map(({ title }) => inline('', title)));
  return box('tracks', titles, scale);
}
