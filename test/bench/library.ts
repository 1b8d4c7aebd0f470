import { launch } from '../api/session/support';
import { TestProject } from '../support/project';
import { median, shown, type Row } from './measure';

const ROUNDS = 200;
const TARGET_MS = 20;

/** For each Enter it prints the time on the system's monotonic clock, and an end that the secret filter holds back. */
const STAMP = `process.stdin.on('data', () => process.stdout.write('at ' + process.hrtime.bigint() + ' items'));`;

async function delays(wait: 'waitFor' | 'waitForScreen', terminal: boolean): Promise<number[]> {
  await using session = await launch({
    args: ['node', '-e', STAMP],
    cwd: TestProject.create().root,
    env: { API_TOKEN: 's3cr3t-made-up-0123456789' },
    terminal,
  });
  const times: number[] = [];
  for (let last = ''; times.length < ROUNDS;) {
    const pattern = new RegExp(String.raw`at (?!${last} )(\d+) items$`);
    const seen = session[wait](pattern).then(([, stamp = '']) => ({ stamp, now: process.hrtime.bigint() }));
    await session.press('Enter');
    const { stamp, now } = await seen;
    times.push(Number(now - BigInt(stamp)) / 1e6);
    last = stamp;
  }
  return times;
}

export async function library(): Promise<Row[]> {
  const measured = {
    'A session, from printed text to the end of its wait, on pipes': await delays('waitFor', false),
    '… on a terminal': await delays('waitFor', true),
    '… on the screen': await delays('waitForScreen', true),
  };
  return Object.entries(measured).map(([work, times]) => {
    const slow = times.toSorted((a, b) => a - b)[Math.floor(ROUNDS * 0.95)] ?? NaN;
    return {
      work,
      figure: `${shown(median(times))}; 95% within ${shown(slow)}`,
      target: `${TARGET_MS} ms`,
      holds: slow < TARGET_MS,
    };
  });
}
