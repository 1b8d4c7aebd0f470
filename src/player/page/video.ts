import type { Flow, FlowReplay } from '../model';
import { box, element, inline } from './dom';
import { picturePane, PictureView } from './picture';
import type { Playhead } from './playhead';

/** A picture's time was rounded to that of a frame, by up to half a frame. */
const ROUNDING_MS = 40;
/** To seek makes a playing video stutter, so it may be this far off. */
const DRIFT_MS = 300;

let lastUrl: string | undefined;

/** The video, which follows the playhead. Where there is none, or it cannot be played, the key frames stand for it. */
export function videoPane(
  playhead: Playhead,
  { pictures }: Flow,
  { video, noVideo, slowdown }: FlowReplay,
): HTMLElement {
  const { keyFrames } = playhead.timeline;
  const frames = new PictureView(pictures, 'Key frame');
  const note = inline('size', slowdown > 1 && `${slowdown} times slower than the replay`);
  const lack = box('lack', noVideo !== undefined && `There is no video, since ${noVideo}`);
  playhead.follow(() => {
    if (!frames.view.hidden)
      frames.show(keyFrames[playhead.reached(keyFrames, ({ at }) => at)]?.picture ?? '');
  });
  if (!video) return picturePane('Key frames', 'video', note, frames.view, lack);

  if (lastUrl) URL.revokeObjectURL(lastUrl);
  const bytes = Uint8Array.from(atob(video.base64), (character) => character.charCodeAt(0));
  lastUrl = URL.createObjectURL(new Blob([bytes], { type: `video/${video.type}` }));
  const player = element('video', { src: lastUrl, 'aria-label': 'Video', preload: 'auto' });
  const holder = box('picture', player);
  player.muted = player.playsInline = frames.view.hidden = lack.hidden = true;
  const follow = () => {
    const dueMs = playhead.at + ROUNDING_MS;
    const offMs = Math.abs(player.currentTime * 1000 - dueMs);
    player.playbackRate = playhead.speed;
    if (playhead.playing ? offMs > DRIFT_MS * playhead.speed && !player.seeking : offMs > 1)
      player.currentTime = dueMs / 1000;
    if (!playhead.playing) player.pause();
    // A pause that follows at once rejects it.
    else if (player.paused) player.play().catch(() => undefined);
  };
  playhead.follow(follow);
  player.addEventListener('loadedmetadata', follow);
  player.addEventListener('click', () => playhead.toggle());
  player.addEventListener('error', () => {
    [holder.hidden, frames.view.hidden, lack.hidden] = [true, false, false];
    lack.textContent = 'This browser cannot play the video, so these are its key frames.';
    playhead.changeSpeed(undefined);
  });
  return picturePane('Video', 'video', note, holder, frames.view, lack);
}
