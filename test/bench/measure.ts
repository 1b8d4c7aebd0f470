import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { findOnPath } from '../editor/paths';
import { CLI } from '../support/cli';

/** One line of the report. `holds` is absent where there is no target. */
export interface Row {
  work: string;
  figure: string;
  target?: string;
  holds?: boolean;
}

export type Benchmark = () => Row[] | Promise<Row[]>;

/** It gives its own time in milliseconds, and throws if the work went wrong. */
export type Contender = () => number | Promise<number>;

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

/** Medians. The contenders take turns, after a round that is not counted, so that a drift of the machine hits all alike. */
export async function race<Name extends string>(
  rounds: number,
  contenders: Record<Name, Contender>,
): Promise<Record<Name, number>> {
  const entries = Object.entries<Contender>(contenders).map(([name, run]) => ({
    name,
    run,
    times: [] as number[],
  }));
  for (let round = 0; round <= rounds; round++) for (const { run, times } of entries) times.push(await run());
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times.slice(1))])) as Record<
    Name,
    number
  >;
}

export function command(cwd: string, [program = '', ...args]: string[], says = /^/, status = 0): Contender {
  return () => {
    const start = performance.now();
    const done = spawnSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 1 << 28 });
    const elapsed = performance.now() - start;
    assert.equal(done.status, status, `${program}: ${done.stderr}${done.stdout.slice(-2000)}`);
    assert.match(done.stdout, says);
    return elapsed;
  };
}

export function retake(cwd: string, args: string[], says: RegExp, status = 0): Contender {
  return command(cwd, [process.execPath, CLI, ...args], says, status);
}

/** Another tool, which need not be installed. */
export function rival(program: string, make: () => Contender): Contender {
  return findOnPath(program) ? make() : () => NaN;
}

/** `least` is how many times as fast Retake is to be. */
export function against(name: string, own: number, other: number, least?: number): Row {
  if (Number.isNaN(other)) return { work: `… ${name}`, figure: 'not installed' };
  return {
    work: `… ${name}`,
    figure: `${shown(other)}; Retake is ${times(other / own)} as fast`,
    ...(least !== undefined && { target: `${least}× as fast`, holds: other >= least * own }),
  };
}

export function after(prepare: () => unknown, contender: Contender): Contender {
  return () => {
    prepare();
    return contender();
  };
}

export const shown = (ms: number) =>
  Math.abs(ms) < 1000 ? `${ms.toFixed(Math.abs(ms) < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;
export const times = (ratio: number) => `${ratio.toFixed(2)}×`;
