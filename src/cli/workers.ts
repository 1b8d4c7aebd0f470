import path from 'node:path';
import { InvalidArgumentError } from 'commander';
import { Pool } from '../engine/pool';

export async function withPool<T>(
  jobs: number | undefined,
  use: (pool: Pool) => Promise<T>,
  kind = Pool,
): Promise<T> {
  const pool = new kind(path.join(__dirname, 'worker.js'), jobs);
  try {
    return await use(pool);
  } finally {
    await pool.close();
  }
}

export function parseJobs(value: string): number {
  if (!/^[1-9]\d{0,3}$/.test(value)) throw new InvalidArgumentError('Give a whole number from 1 to 9999.');
  return Number(value);
}
