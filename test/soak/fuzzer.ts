import { createContext, Script } from 'node:vm';
import fc from 'fast-check';
import { SEED } from './dice';

/** No case is larger than a few kilobytes, so one that takes this long has hung. */
const HANG_MS = 30_000;

/** Tries `count` cases, and prints what became of them. True if none failed. */
export type Fuzzer = (count: number) => boolean;

/** `check` throws, or names the outcome. `wanted` must be among them, or the cases missed their aim. */
export function fuzzer<T>(
  name: string,
  cases: fc.Arbitrary<T>,
  wanted: string,
  check: (value: T) => string,
): Fuzzer {
  return (count) => {
    const [script, context] = [new Script('work()'), createContext({})];
    const outcomes = new Map<string, number>();
    const holds = (value: T) => {
      context.work = () => check(value);
      const outcome = script.runInContext(context, { timeout: HANG_MS }) as string;
      outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
    };
    const run = fc.check(fc.property(cases, holds), { seed: SEED, numRuns: count, plugins: [fc.unbiased()] });
    if (run.failed) {
      const [input] = (run.counterexample ?? []) as unknown[];
      console.log(`${name}: case ${run.numRuns} of seed ${SEED} fails.`, run.errorInstance);
      console.log(Buffer.isBuffer(input) ? input.toString() : fc.stringify(input));
      return false;
    }
    const counts = [...outcomes]
      .sort(([, a], [, b]) => b - a)
      .map(([outcome, times]) => `${times} ${outcome}`);
    console.log(`${name}: ${run.numRuns} cases of seed ${SEED}: ${counts.join(', ')}`);
    return outcomes.has(wanted);
  };
}
