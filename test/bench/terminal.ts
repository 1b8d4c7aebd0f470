import assert from 'node:assert/strict';
import { retake as call } from '../support/cli';
import { TestProject } from '../support/project';
import { race, retake, shown, times, type Row } from './measure';

const FILE = 'a.session.json';
const SCRIPT = `while printf '> '; read word; do seq 20 | sed "s/^/the answer to $word, line /"; done`;
/** Ten times the steps may cost a little more than ten times as much. */
const MOST_GROWTH = 12;

async function session(steps: number) {
  const project = TestProject.create();
  const input = Array.from({ length: steps }, (_, index) => `question ${index}\n`).join('');
  const started = performance.now();
  const { status, stderr } = await call(project, ['record', FILE, '--terminal', '--', 'sh', '-c', SCRIPT], {
    input,
  });
  assert.equal(status, 0, stderr);
  const record = performance.now() - started;
  const ms = await race(3, {
    replay: retake(project.root, ['run'], /1 passed/),
    export: retake(project.root, ['export', FILE, '--format', 'cast'], /question 0/),
  });
  return { bytes: Buffer.byteLength(project.read(FILE)), record, ...ms };
}

/** A prompt whose every answer adds twenty lines to the scrollback. */
export async function terminal(): Promise<Row[]> {
  const [short, long] = [await session(10), await session(100)];
  const row = (work: string, key: keyof typeof short, show = shown): Row => ({
    work,
    figure: `${show(long[key])} against ${show(short[key])}: ${times(long[key] / short[key])}`,
    target: `${MOST_GROWTH}×`,
    holds: long[key] / short[key] < MOST_GROWTH,
  });
  return [
    row(
      'A terminal session of 100 steps against 10: the file',
      'bytes',
      (bytes) => `${Math.round(bytes / 1000)} kB`,
    ),
    row('… recording it', 'record'),
    row('… replaying it', 'replay'),
    row('… exporting it', 'export'),
  ];
}
