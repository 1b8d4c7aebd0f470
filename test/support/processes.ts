import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { readIfPresent } from '../../src/os/disk';

/** For what announces itself by no event, such as the end of another's child. It gives up before mocha does. */
export async function until(holds: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = performance.now() + 50_000;
  while (!(await holds())) {
    if (performance.now() > deadline) throw new Error(`never came true: ${holds.toString()}`);
    await delay(10);
  }
}

/** A zombie has ended, though in a container nothing may ever reap it. */
export function hasEnded(pid: number): boolean {
  const ps = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  if (ps.error) throw ps.error;
  return /^\s*(Z|$)/.test(ps.stdout);
}

/** Waits for a program to write a line of process ids to `file`. */
export async function pidsIn(file: string): Promise<number[]> {
  await until(() => existsSync(file) && readFileSync(file, 'utf8').endsWith('\n'));
  return readFileSync(file, 'utf8').trim().split(/\s+/).map(Number);
}

/** For a fixture's shell: the pid of the worker that runs it, which is its parent or its forker's. */
export const WORKER_PID =
  '$(case $(ps -o comm= -p $PPID) in (perl) ps -o ppid= -p $PPID;; (*) echo $PPID;; esac)';

/** The living processes whose command or environment names `folder`. It needs /proc. */
export function processesNaming(folder: string): number[] {
  const names = (pid: string, part: string) => readIfPresent(`/proc/${pid}/${part}`)?.includes(folder);
  return readdirSync('/proc')
    .filter((pid) => /^\d+$/.test(pid) && ['cmdline', 'environ'].some((part) => names(pid, part)))
    .map(Number);
}
