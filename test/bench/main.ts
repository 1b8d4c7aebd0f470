import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus } from 'node:os';
import type { Case } from './case';
import { grouping } from './grouping';

const CASES: readonly Case[] = [grouping];
const SAMPLES = 7;

async function sample(name: string): Promise<void> {
  const work = CASES.find((each) => each.name === name)?.prepare();
  if (!work) throw new Error(`no case is named "${name}"`);
  const start = performance.now();
  await work();
  console.log(performance.now() - start);
}

/** Each sample has a process of its own, so that it finds no cache filled, as a command does not. */
function measure({ name, targetMs }: Case): void {
  const args = [...process.execArgv, __filename, name];
  const times = Array.from({ length: SAMPLES }, () =>
    Number(execFileSync(process.execPath, args, { encoding: 'utf8' })),
  ).sort((a, b) => a - b);
  const [least = NaN, median = NaN, most = NaN] = [times[0], times[SAMPLES >> 1], times.at(-1)];
  const range = `${least.toFixed(0)} to ${most.toFixed(0)}`;
  const standing = median < targetMs ? 'under' : 'OVER';
  console.log(`${name}: ${median.toFixed(0)} ms (${range}), ${standing} the target of ${targetMs} ms`);
}

const [, , only] = process.argv;
if (only === undefined) {
  const machine = `${cpus()[0]?.model ?? process.arch}, ${availableParallelism()} cores`;
  console.log(`Medians of ${SAMPLES} cold runs. Node ${process.version}, ${machine}.`);
  CASES.forEach(measure);
} else {
  void sample(only);
}
