import type { PlayerRequest, PageContent } from '../model';
import { actionList } from './action-list';
import { box, element, present } from './dom';
import { flowStage } from './flow-stage';
import { header, verdictBar, type Ask } from './header';
import { Playhead } from './playhead';
import { pressKey } from './shortcuts';
import { textPanes } from './stage';
import { strip } from './strip';
import { tracks } from './tracks';
import { transport } from './transport';

declare function acquireVsCodeApi(): { postMessage(request: PlayerRequest): void };

const root = document.body.appendChild(element('main', {}));
let current: Playhead | undefined;

function display(show: PageContent, ask?: Ask): void {
  const previous = current;
  previous?.stop();
  if (!show.timeline) {
    current = undefined;
    root.replaceChildren(element('p', { class: 'unplayable', role: 'alert' }, show.notice));
    return;
  }
  const { actions, duration, keyFrames, frames, flow } = show.timeline;
  const playhead = (current = new Playhead(show.timeline));
  const deck = box('deck', transport(playhead), tracks(playhead));
  const body = box(
    flow ? 'body flow' : show.timeline.comparison ? 'body compared' : 'body',
    flow ? flowStage(playhead, flow) : box('stage', ...textPanes(playhead)),
    box('controls', deck, strip(playhead)),
    actionList(playhead, (line) => ask?.({ kind: 'reveal', line })),
  );
  root.replaceChildren(...present([header(playhead, ask), verdictBar(playhead, show, ask), body]));

  playhead.speed = previous?.speed ?? 1;
  const differences = actions.filter(({ kind }) => kind === 'difference');
  const difference = (flow && differences.find(({ failed }) => failed)) ?? differences[0];
  // A full-screen program leaves an empty screen behind.
  const opening = frames[0]?.size ? (keyFrames.at(-1)?.at ?? duration) : duration;
  if (difference) playhead.choose(difference);
  // Each replay of a flow has times of its own.
  else playhead.seek(flow ? duration : (previous?.at ?? opening));
  playhead.atOpening = difference !== undefined || flow !== undefined || (previous?.atOpening ?? true);
}

document.addEventListener('keydown', (event) => current && pressKey(current, event));

const embedded = document.getElementById('show');
if (embedded) {
  display(JSON.parse(embedded.textContent) as PageContent);
} else {
  const editor = acquireVsCodeApi();
  const ask: Ask = (request) => editor.postMessage(request);
  window.addEventListener('message', ({ data, origin }: MessageEvent<string>) => {
    if (origin === window.origin) display(JSON.parse(data) as PageContent, ask);
  });
  ask({ kind: 'ready' });
}
