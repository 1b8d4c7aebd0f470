import type { Flow, ShownScreenshot } from '../model';
import { box, element } from './dom';
import { picturePane, PictureView } from './picture';
import type { Playhead } from './playhead';
import { textPanes } from './stage';
import { videoPane } from './video';

/** The video, and beside it the page's tree or the screenshots. */
export function flowStage(playhead: Playhead, flow: Flow): HTMLElement {
  const views = flow.hasPages ? textPanes(playhead) : screenshotPanes(playhead, flow);
  const panes = [...(flow.replay ? [videoPane(playhead, flow, flow.replay)] : []), ...views];
  return box(`stage panes-${panes.length}${flow.replay ? ' filmed' : ''}`, ...panes);
}

function screenshotPanes(playhead: Playhead, { screenshots, pictures }: Flow): HTMLElement[] {
  /** `choose` gives the index of a picture, or what to say in its place. */
  const pane = (title: string, side: string, choose: (screenshot: ShownScreenshot) => number | string) => {
    const view = new PictureView(pictures, title);
    const position = element('span', { class: 'size' });
    playhead.follow(() => {
      const index = playhead.reached(screenshots, ({ at }) => at);
      const screenshot = screenshots[index];
      view.show(screenshot ? choose(screenshot) : '');
      position.textContent = screenshot ? `${index + 1} of ${screenshots.length}` : '';
    });
    return picturePane(title, side, position, view.view);
  };
  const stored = ({ expected }: ShownScreenshot) => expected ?? 'The file is missing, or is no PNG.';
  if (screenshots.every(({ actual }) => actual === undefined)) return [pane('Screenshot', 'only', stored)];
  const unstable = playhead.timeline.comparison?.verdict === 'unstable';
  return [
    pane(unstable ? 'First replay' : 'Expected', 'before', stored),
    pane(unstable ? 'Second replay' : 'Actual', 'after', (each) => each.actual ?? stored(each)),
    pane('Changed pixels', 'only', ({ actual, changed }) =>
      actual === undefined ? 'None that count.' : (changed ?? 'The pictures cannot be laid over each other.'),
    ),
  ];
}
