import { setTimeout as delay } from 'node:timers/promises';
import type { CDPSession } from 'playwright-core';

/* Playwright has a tap, and no other gesture. */

export interface Point {
  x: number;
  y: number;
}

const MOVES = 10;
/** Longer than any platform takes to call a press long. */
const LONG_PRESS_MS = 800;
/** A finger that rests before it lifts does not fling the page on, by a distance that would vary. */
const REST_MS = 150;
/** How far each finger is from the middle where the two are closest. */
const NEAREST = 30;

export function swipe(session: CDPSession, { x, y }: Point, dx: number, dy: number): Promise<void> {
  return gesture(session, (done) => [{ x: x + dx * done, y: y + dy * done }], MOVES, REST_MS);
}

export function longPress(session: CDPSession, point: Point): Promise<void> {
  return gesture(session, () => [point], 0, LONG_PRESS_MS);
}

export function pinch(session: CDPSession, { x, y }: Point, scale: number): Promise<void> {
  const from = NEAREST / Math.min(scale, 1);
  const fingers = (done: number) =>
    [-1, 1].map((side) => ({ x: x + side * from * (1 + (scale - 1) * done), y }));
  return gesture(session, fingers, MOVES, REST_MS);
}

/** `fingersAt` takes the share of the way that is done. */
async function gesture(
  session: CDPSession,
  fingersAt: (done: number) => Point[],
  moves: number,
  restMs: number,
): Promise<void> {
  const send = (type: 'touchStart' | 'touchMove' | 'touchEnd', fingers: Point[]) =>
    session.send('Input.dispatchTouchEvent', {
      type,
      touchPoints: fingers.map((point, id) => ({ ...point, id })),
    });
  await send('touchStart', fingersAt(0));
  for (let move = 1; move <= moves; move++) await send('touchMove', fingersAt(move / moves));
  await delay(restMs);
  await send('touchEnd', []);
}
