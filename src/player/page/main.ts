import type { PlayerRequest, PageContent } from '../model';
import { actionList } from './action-list';
import { box, element, present } from './dom';
import { header, verdictBar, type Ask } from './header';
import { Playhead } from './playhead';
import { pressKey } from './shortcuts';
import { stage } from './stage';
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
  const { actions, duration, keyFrames, frames } = show.timeline;
  const playhead = (current = new Playhead(show.timeline));
  const deck = box('deck', transport(playhead), tracks(playhead));
  const body = box(
    show.timeline.comparison ? 'body compared' : 'body',
    stage(playhead),
    box('controls', deck, strip(playhead)),
    actionList(playhead, (line) => ask?.({ kind: 'reveal', line })),
  );
  root.replaceChildren(...present([header(playhead, ask), verdictBar(playhead, show, ask), body]));

  playhead.speed = previous?.speed ?? 1;
  const difference = actions.find(({ kind }) => kind === 'difference');
  // A full-screen program leaves an empty screen behind.
  const opening = frames[0]?.size ? (keyFrames.at(-1)?.at ?? duration) : duration;
  if (difference) playhead.choose(difference);
  else playhead.seek(previous?.at ?? opening);
  playhead.atOpening = difference !== undefined || (previous?.atOpening ?? true);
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
