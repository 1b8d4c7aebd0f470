import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { setTimeout as delay } from 'node:timers/promises';
import { readIfPresent } from '../../src/os/disk';
import { CLI } from '../support/cli';

/** The most that the command and all below it hold at once, in megabytes of proportional set size. */
export async function peakMemory(cwd: string, args: string[], status = 0): Promise<number> {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, stdio: 'ignore' });
  const kibibytes = (pid: string): number => {
    const own = /^Pss: +(\d+)/m.exec(readIfPresent(`/proc/${pid}/smaps_rollup`) ?? '')?.[1] ?? 0;
    const children = readIfPresent(`/proc/${pid}/task/${pid}/children`)?.match(/\d+/g) ?? [];
    return children.reduce((sum, each) => sum + kibibytes(each), Number(own));
  };
  let peak = 0;
  while (child.exitCode === null && child.signalCode === null) {
    peak = Math.max(peak, kibibytes(String(child.pid)));
    await delay(50);
  }
  assert.equal(child.exitCode, status);
  return peak > 0 ? (peak * 1024) / 1e6 : NaN;
}
