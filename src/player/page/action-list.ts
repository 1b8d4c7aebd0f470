import { shortDuration } from '../durations';
import type { Action } from '../model';
import { box, element, fragment, inline, scrollWithin } from './dom';
import { icon } from './icons';
import { logPanel } from './log';
import type { Playhead } from './playhead';

const SIGNS: Partial<Record<string, string>> = { '-': 'removed', '+': 'added' };

/** The actions, and what the current one carries. */
export function actionList(playhead: Playhead, reveal: (line: number) => void): HTMLElement {
  const { actions, flow } = playhead.timeline;
  const items = new Map(actions.map((action, index) => [action, drawItem(action, index)]));
  const list = element(
    'div',
    { class: 'actions', role: 'listbox', tabindex: '0', 'aria-label': 'Actions' },
    fragment(items.values()),
  );
  for (const [action, item] of items) {
    item.addEventListener('click', () => {
      playhead.choose(action);
      reveal(action.line);
    });
  }
  list.addEventListener('keydown', ({ key }) => {
    if (key === 'Enter' && playhead.action) reveal(playhead.action.line);
  });

  const place = inline('size');
  const title = element('h2', {});
  const detail = element('div', { class: 'detail', tabindex: '0', role: 'region', 'aria-label': 'Detail' });
  let current: Action | undefined;
  playhead.follow(() => {
    const { action } = playhead;
    const item = action && items.get(action);
    if (!item || action === current) return;
    if (current) items.get(current)?.setAttribute('aria-selected', 'false');
    current = action;
    item.ariaSelected = 'true';
    list.setAttribute('aria-activedescendant', item.id);
    title.textContent = action.kind;
    place.textContent = `line ${action.line}`;
    detail.replaceChildren(fragment(drawDetail(action)));
    detail.scrollTop = 0;
    scrollWithin(list, item, item.offsetHeight);
  });
  return element(
    'aside',
    {},
    box('panel', box('bar', element('h2', {}, 'Actions'), inline('size', String(actions.length))), list),
    box('panel', box('bar', title, place), detail),
    flow?.replay && logPanel(playhead, flow.replay.log),
  );
}

function drawItem({ kind, label, timeMs, failed, skipped }: Action, index: number): HTMLElement {
  return element(
    'div',
    {
      class: `action ${kind}${failed ? ' failed' : ''}${skipped ? ' skipped' : ''}`,
      id: `action-${index}`,
      role: 'option',
      'aria-selected': 'false',
      'aria-label': `${kind}: ${label}`,
      title: label,
    },
    icon(kind),
    inline('label', label),
    inline('time', skipped ? 'not reached' : shortDuration(timeMs)),
  );
}

function drawDetail({ label, detail = label, difference }: Action): HTMLElement[] {
  const classOf = (line: string) => (difference === undefined ? '' : (SIGNS[line.charAt(0)] ?? 'remark'));
  return detail
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => box(classOf(line), line));
}
