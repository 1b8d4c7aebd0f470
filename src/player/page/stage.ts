import { extentOf } from '../grid';
import type { Action, Frame, Size, Timeline } from '../model';
import { box, element, inline } from './dom';
import { icon } from './icons';
import type { Playhead } from './playhead';
import { Screen } from './screen';

const SMALLEST: Size = { cols: 32, rows: 6 };

/** The terminal or the page's tree, or after a failed replay two of them. */
export function textPanes(playhead: Playhead): HTMLElement[] {
  const { frames, exit, comparison, flow } = playhead.timeline;
  const [left, right] =
    comparison?.verdict === 'unstable' ? ['First replay', 'Second replay'] : ['Expected', 'Actual'];
  // The same for both sides and for the whole session, so that the text keeps its size.
  const { cols, rows } = extentOf(frames[0]?.size ? [...frames, ...(comparison?.frames ?? [])] : []);
  const used = { cols: Math.max(cols, SMALLEST.cols), rows: Math.max(rows, SMALLEST.rows) };
  const panes = comparison
    ? [
        pane(playhead, left, 'before', frames, used, exit),
        pane(playhead, right, 'after', comparison.frames, used, comparison.exit),
      ]
    : [pane(playhead, flow ? 'Page' : frames[0]?.size ? 'Terminal' : 'Output', 'only', frames, used, exit)];

  let revealed: Action | undefined;
  playhead.follow(() => {
    const { action } = playhead;
    const difference = action !== revealed && !playhead.playing ? action?.difference : undefined;
    revealed = action;
    if (difference === undefined) return;
    const found = panes.map(({ screen }) => screen.rowOf(difference));
    panes.forEach(({ screen }, index) => {
      const own = found[index] ?? -1;
      screen.reveal(own === -1 ? Math.max(...found) : own);
    });
  });
  return panes.map(({ view }) => view);
}

function pane(
  playhead: Playhead,
  title: string,
  side: string,
  frames: readonly Frame[],
  used: Size,
  exit: Timeline['exit'],
) {
  const { flow } = playhead.timeline;
  const screen = new Screen(frames, used, title, flow !== undefined);
  const size = inline('size');
  const typed = inline('typed');
  const ending = inline(`chip ${exit.failed ? 'failed' : 'succeeded'}`, exit.label);
  const inputs = playhead.timeline.actions.filter(({ kind }) => kind === 'input' || kind === 'signal');
  playhead.follow(() => {
    const index = playhead.reached(frames, ({ at }) => at);
    screen.show(index);
    const frame = frames[index];
    size.textContent = frame?.size ? `${frame.size.cols}×${frame.size.rows}` : '';
    ending.hidden = playhead.at < playhead.timeline.duration || flow?.exits === false;
    const input = inputs[playhead.reached(inputs, ({ at }) => at)];
    typed.hidden = !input || !ending.hidden || flow !== undefined;
    if (input && typed.textContent !== input.label)
      typed.replaceChildren(icon(input.kind), inline('', input.label));
  });
  const bar = box('bar', element('h2', {}, title), size, typed, ending);
  return { screen, view: element('section', { class: `pane ${side}` }, bar, screen.view) };
}
