import { createHash } from 'node:crypto';

export const SEED = Number(process.env.RETAKE_TEST_SEED ?? 20_240_229);

/** A number in [0, 1) that depends only on the seed and `names`. */
export function roll(...names: (string | number)[]): number {
  return (
    createHash('sha256')
      .update([SEED, ...names].join())
      .digest()
      .readUInt32BE() /
    2 ** 32
  );
}
