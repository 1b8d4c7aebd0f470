import { widthOf } from '../../base/cells';
import { shortDuration } from '../durations';
import { visibleRows, rowsAt, textOf } from '../grid';
import { box, button, element, inline, scrollWithin } from './dom';
import { pictureUrl } from './picture';
import type { Playhead } from './playhead';
import { drawRow } from './rows';

const PIPE_THUMBNAIL = { cols: 64, rows: 16 };
const SMALLEST = { cols: 24, rows: 6 };

/** The key frames. Tab stops at the current one alone. */
export function strip(playhead: Playhead): HTMLElement | undefined {
  const { keyFrames, frames, flow } = playhead.timeline;
  if (keyFrames.length === 0) return undefined;
  const screens = keyFrames.map(({ frame }) =>
    visibleRows(rowsAt(frames, frame), frames[frame]?.size ?? PIPE_THUMBNAIL),
  );
  // Cropped alike to the part that any of them uses, so that a few words are more than a speck.
  const cols = Math.max(SMALLEST.cols, ...screens.flat().map((row) => widthOf(textOf(row))));
  const rows = Math.max(SMALLEST.rows, ...screens.map((screen) => screen.length));
  const buttons = keyFrames.map(({ at, timeMs, label, picture }, index) => {
    const miniature = box('miniature', ...(screens[index] ?? []).map((row) => drawRow(row, false)));
    miniature.style.setProperty('--cols', String(cols));
    miniature.style.setProperty('--rows', String(rows));
    return button(
      { class: 'key-frame', 'aria-label': `Key frame ${index + 1}: ${label}`, title: label },
      () => playhead.seek(at),
      element(
        'div',
        { class: 'thumbnail', 'aria-hidden': 'true' },
        flow && picture !== undefined
          ? element('img', { src: pictureUrl(flow.pictures, picture) })
          : miniature,
      ),
      box('caption', inline('number', String(index + 1)), shortDuration(timeMs)),
    );
  });
  const view = element('div', { class: 'strip', role: 'toolbar', 'aria-label': 'Key frames' }, ...buttons);

  let current: number | undefined;
  playhead.follow(() => {
    const index = playhead.reached(keyFrames, ({ at }) => at);
    if (index === current) return;
    current = index;
    const stop = buttons[Math.max(0, index)];
    for (const each of buttons) {
      each.ariaCurrent = String(each === buttons[index]);
      each.tabIndex = each === stop ? 0 : -1;
    }
    if (!stop) return;
    if (view.contains(document.activeElement)) stop.focus({ preventScroll: true });
    scrollWithin(view, stop, 4);
  });
  return view;
}
