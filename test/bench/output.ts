import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { exit, fixtureText, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';
import { race, retake, shown, times, type Row } from './measure';
import { peakMemory } from './memory';

function projectOf(lines: number, line: (index: number, isNew: boolean) => string, masks?: string[]) {
  const text = (isNew: boolean) => Array.from({ length: lines }, (_, index) => line(index, isNew)).join('');
  const metadata = { format: 2, args: ['cat', '${retake.root}/now.txt'], masks };
  return TestProject.create({
    'now.txt': text(true),
    'a.session.json': fixtureText(metadata, stdout(text(false)), exit({ code: 0 })),
  });
}

/** Every line differs in what the presets hide, and each core has two other processes to serve. */
export async function presets(): Promise<Row[]> {
  const line = (index: number, isNew: boolean) => {
    const id = `${index.toString(16).padStart(8, '0')}-0000-4000-8000-00000000000${Number(isNew)}`;
    return `2026-01-02T03:04:0${Number(isNew)}Z job ${id} took ${index % 90}${isNew ? '1' : ''}ms\n`;
  };
  const running = (lines: number) =>
    retake(projectOf(lines, line, ['timestamp', 'uuid', 'duration']).root, ['run'], /1 passed/);
  const contenders = { tenth: running(10_000), usual: running(100_000) };
  const spin = 'for (const end = Date.now() + 600_000; Date.now() < end; );';
  const load = Array.from({ length: 2 * availableParallelism() }, () =>
    spawn(process.execPath, ['-e', spin]),
  );
  const ms = await race(3, contenders).finally(() => load.forEach((child) => child.kill()));
  return [
    { work: '10,000 log lines under three presets, on a busy machine', figure: shown(ms.tenth) },
    {
      work: '… ten times that',
      figure: `${shown(ms.usual)}, ${times(ms.usual / ms.tenth)} the time`,
      target: 'near 10×',
      holds: ms.usual < 13 * ms.tenth,
    },
  ];
}

/** A stream may have 16 MiB, so 10 MB is the larger of the two sizes. */
export async function rewritten(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [megabytes, width] of [
    [1, 40],
    [10, 40],
    [10, 20],
  ] as const) {
    const line = (index: number, isNew: boolean) =>
      `${`${isNew ? 'new' : 'old'} ${index} `.padEnd(width - 1, 'x')}\n`;
    const { root } = projectOf((megabytes * 1e6) / width, line);
    const [run, bless] = [await peakMemory(root, ['run'], 1), await peakMemory(root, ['bless'])];
    rows.push({
      work: `${megabytes} MB of stdout in lines of ${width} bytes, all changed`,
      figure: `${run.toFixed(0)} MB to run, ${bless.toFixed(0)} MB to bless`,
      target: '500 MB',
      holds: Math.max(run, bless) < 500,
    });
  }
  return rows;
}
