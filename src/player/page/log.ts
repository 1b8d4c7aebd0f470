import { shortDuration } from '../durations';
import type { ShownLogLine } from '../model';
import { box, element, fragment, inline, scrollWithin } from './dom';
import type { Playhead } from './playhead';

/** The console, server and network lines of a replay. The last that the playhead has reached is kept in sight. */
export function logPanel(playhead: Playhead, lines: readonly ShownLogLine[]): HTMLElement {
  const rows = lines.map(({ at, timeMs, source, text, isError }) => {
    const row = box(
      `log-line ${source}${isError ? ' failed' : ''}`,
      inline('source', source),
      inline('text', text),
      inline('time', shortDuration(Math.max(timeMs, 0))),
    );
    row.addEventListener('click', () => playhead.seek(at));
    return row;
  });
  const view = element(
    'div',
    { class: 'log', tabindex: '0', role: 'region', 'aria-label': 'Log' },
    fragment(rows),
  );
  let current: HTMLElement | undefined;
  playhead.follow(() => {
    const row = rows[playhead.reached(lines, ({ at }) => at)];
    view.classList.toggle('unreached', !row);
    if (row === current) return;
    current?.removeAttribute('aria-current');
    current = row;
    if (!row) return;
    row.ariaCurrent = 'true';
    scrollWithin(view, row, 20);
  });
  return box('panel', box('bar', element('h2', {}, 'Log'), inline('size', String(lines.length))), view);
}
