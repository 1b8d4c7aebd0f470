import { spawnSync } from 'node:child_process';
import { jobTimeMs } from './windows/jobs';

/** A look costs a process on macOS, and Windows counts processor time in steps of 16 ms. */
const SAMPLE_MS = 200;
/** Of one processor. A program that only wakes for a timer takes less. */
const BUSY_SHARE = 0.1;

let last = { pid: 0, atMs: 0, timeMs: 0, isBusy: false };

/** For a system without /proc: whether a command, or something that it started, was working a moment ago. */
export function seemsBusy(pid: number): boolean {
  const atMs = performance.now();
  const isFirst = pid !== last.pid;
  if (!isFirst && atMs - last.atMs < SAMPLE_MS) return last.isBusy;
  const timeMs = process.platform === 'win32' ? jobTimeMs(pid) : 0;
  const isBusy =
    process.platform === 'win32'
      ? !isFirst && timeMs - last.timeMs > BUSY_SHARE * (atMs - last.atMs)
      : isGroupRunning(pid);
  last = { pid, atMs, timeMs, isBusy };
  return isBusy;
}

/** R is running. U, or D on other systems, is waiting for the disk. */
function isGroupRunning(group: number): boolean {
  const { stdout, status } = spawnSync('/bin/ps', ['-A', '-o', 'pgid=', '-o', 'stat='], { encoding: 'utf8' });
  return status === 0 && new RegExp(String.raw`^\s*${group}\s+[RUD]`, 'm').test(stdout);
}
