import fc from 'fast-check';

const DEFAULT_SEED = 20_240_229;

/** RETAKE_TEST_SEED picks other cases, and RETAKE_TEST_SCALE multiplies their number. */
function parametersFor(runs: number): { seed: number; numRuns: number } {
  return {
    seed: Number(process.env.RETAKE_TEST_SEED ?? DEFAULT_SEED),
    numRuns: runs * Number(process.env.RETAKE_TEST_SCALE ?? 1),
  };
}

export function forAll<T>(cases: fc.Arbitrary<T>, runs: number, holds: (value: T) => void): void {
  fc.assert(fc.property(cases, holds), { ...parametersFor(runs), includeErrorInReport: true });
}

/** For cases that are checked together, since another program judges them. */
export function samplesOf<T>(cases: fc.Arbitrary<T>, count: number): T[] {
  return fc.sample(cases, parametersFor(count));
}
