import { advance } from '../grid';
import type { Row, Timeline } from '../model';
import { captionsOf } from './captions';
import { printPicture } from './svg';
import { onTerminal, sizeOf } from './viewport';

export const FRAMES_PER_SECOND = 10;
const LAST_PICTURE_MS = 2000;

/** The SVG of each picture of a video, with the latest action as its caption. */
export function* videoFramesOf(timeline: Timeline): Generator<string> {
  const frames = onTerminal(timeline);
  const canvas = sizeOf(timeline);
  const actions = captionsOf(timeline);
  const title = timeline.frames[0]?.size ? timeline.command : timeline.name;
  const rows: Row[] = [];
  let [nextFrame, nextAction] = [0, 0];
  for (let at = 0; at < timeline.duration + LAST_PICTURE_MS; at += 1000 / FRAMES_PER_SECOND) {
    for (let due = frames[nextFrame]; due && due.at <= at; due = frames[++nextFrame]) advance(rows, due);
    while ((actions[nextAction]?.at ?? Infinity) <= at) nextAction++;
    const { size = canvas, cursor } = frames[nextFrame - 1] ?? {};
    yield printPicture({ title, caption: actions[nextAction - 1]?.label, size, rows, cursor }, canvas);
  }
}
