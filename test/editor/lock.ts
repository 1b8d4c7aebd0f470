import { mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { errorCode } from '../../src/os/disk';

const POLL_MS = 100;

/**
 * Runs `work` while no other process does. The lock is a folder that holds its owner's process id. Only an
 * empty folder can be replaced or removed, so two processes that both find the owner dead cannot both take over.
 */
export async function withLock<T>(lock: string, work: () => Promise<T>): Promise<T> {
  const [owner, claim] = [String(process.pid), `${lock}.${process.pid}`];
  mkdirSync(claim, { recursive: true });
  writeFileSync(path.join(claim, owner), '');
  while (!takes(claim, lock)) {
    removeIfAbandoned(lock);
    await delay(POLL_MS);
  }
  try {
    return await work();
  } finally {
    rmSync(path.join(lock, owner));
  }
}

function takes(claim: string, lock: string): boolean {
  try {
    renameSync(claim, lock);
    return true;
  } catch (error) {
    if (['ENOTEMPTY', 'EEXIST', 'EPERM'].includes(errorCode(error) ?? '')) return false;
    throw error;
  }
}

function removeIfAbandoned(lock: string): void {
  try {
    for (const holder of readdirSync(lock)) if (!isRunning(Number(holder))) rmSync(path.join(lock, holder));
    rmdirSync(lock);
  } catch (error) {
    if (!['ENOTEMPTY', 'ENOENT'].includes(errorCode(error) ?? '')) throw error;
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
