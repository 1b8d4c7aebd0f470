import path from 'node:path';
import { Pool } from '../engine/pool';

export async function withPool<T>(jobs: number | undefined, use: (pool: Pool) => Promise<T>): Promise<T> {
  const pool = new Pool(path.join(__dirname, 'worker.js'), jobs);
  try {
    return await use(pool);
  } finally {
    await pool.close();
  }
}
