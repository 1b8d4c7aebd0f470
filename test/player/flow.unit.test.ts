import assert from 'node:assert/strict';
import { encodePng } from '../../src/compare/pictures';
import { keyFramesOf } from '../../src/drivers/flow/key-frames';
import { FlowLog } from '../../src/drivers/flow/log';
import type { Artifacts } from '../../src/model/artifacts';
import { timelineOf } from '../../src/player/timeline';
import { action, button, flow, page } from '../support/flows';
import { fixtureOf, play, playFailed, screensOf } from './samples';

const ADD = flow('list', [
  page('- button "Add"'),
  action('fill', { label: 'Key', value: `${'x'.repeat(270)}made-up-secret-value` }),
  action('click', button('Add')),
  page('- listitem: milk'),
]);

/** White, with so many black pixels. */
function png(black: number): Uint8Array {
  const data = Buffer.alloc(100 * 100 * 4, 255).fill(Buffer.from([0, 0, 0, 255]), 0, black * 4);
  return encodePng({ width: 100, height: 100, data });
}

describe('the timeline of a flow', () => {
  it('has the recorded pages where there is no replay, and no part of a secret', () => {
    const timeline = play(ADD, { KEY: 'made-up-secret-value' });
    assert.deepEqual(screensOf(timeline.frames), ['', '- button "Add"', '- listitem: milk']);
    assert.deepEqual(
      timeline.actions.map(({ kind }) => kind),
      ['start', 'input', 'input'],
    );
    assert.doesNotMatch(JSON.stringify(timeline), /made-up/);
  });

  it('marks what changed in a page, and leaves out a page that the replay did not reach', () => {
    const { comparison } = playFailed(ADD, { pages: ['- button "Put"\n'] });
    assert.deepEqual(screensOf(comparison?.frames), ['', '- button «"Put"»']);
  });

  it("plays at the video's times, with each page at the frame that first showed it", () => {
    const artifacts: Artifacts = {
      size: { width: 100, height: 100 },
      durationMs: 500,
      slowdown: 4,
      keyFrames: [50, 330].map((timeMs) => ({ timeMs, png: png(timeMs), change: 1 })),
      actions: [
        { event: 1, timeMs: 100, endMs: 300 },
        { event: 2, timeMs: 300, endMs: 500 },
      ],
      log: [-80, 310].map((timeMs) => ({ timeMs, source: 'server', text: '\x1b]0;title\x07' })),
    };
    const result = { path: '', verdict: 'passed' as const, reason: '', hunks: [], durationMs: 0, artifacts };
    const timeline = timelineOf(fixtureOf(ADD), new Map(), result);
    const { actions, frames, keyFrames, duration } = timeline;
    const log = timeline.flow?.replay?.log ?? [];
    assert.deepEqual(
      [actions, frames, keyFrames, log].map((items) => items.map(({ at }) => at)),
      [
        [0, 400, 1200],
        [0, 200, 1320],
        [200, 1320],
        [0, 1240],
      ],
    );
    assert.deepEqual([duration, log[0]?.text], [2000, '␛]0;title␇']);
  });
});

describe('the key frames of a flow', () => {
  const chosen = (blacks: number[], moments: number[] = []) =>
    keyFramesOf(
      blacks.map((black, timeMs) => ({ timeMs, png: png(black) })),
      moments,
    ).map(({ timeMs }) => timeMs);

  it('leave out a blank start and a blinking caret, but not a small result of an action', () => {
    assert.deepEqual(chosen([0, 500, 520, 500, 900, 905, 905], [5]), [1, 4, 5]);
  });

  it('are the first, the last and the greatest changes, 15 in all', () => {
    const steps = [200, ...Array<number>(10).fill(150), ...Array<number>(13).fill(500), 101];
    const blacks = steps.map((_, index) => steps.slice(0, index + 1).reduce((sum, each) => sum + each));
    assert.deepEqual(chosen(blacks), [0, ...Array.from({ length: 14 }, (_, index) => 11 + index)]);
  });

  it('are taken in the order of drawing, not of arrival', () => {
    const log = new FlowLog(true);
    for (const timeMs of [10, 30, 20]) log.addFrame(png(timeMs), timeMs);
    assert.deepEqual(
      log.frames.map(({ timeMs }) => timeMs),
      [10, 20, 30],
    );
  });
});
