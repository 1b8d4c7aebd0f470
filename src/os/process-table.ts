import { readdirSync } from 'node:fs';
import { unlessThrown } from '../base/unless-thrown';
import { seemsBusy } from './busy';
import { errorCode, readIfPresent } from './disk';

export interface Thread {
  pid: string;
  /** Its folder in /proc. */
  folder: string;
  /** Of its program. */
  name: string;
  running: boolean;
  ticks: number;
}

/**
 * The live threads of a program and all that it started, oldest first. Undefined on a system that does not tell.
 * `withDetached` adds the children that have started sessions of their own.
 */
export function threadsOf(session: number, withDetached = false): Thread[] | undefined {
  if (process.platform !== 'linux') return undefined;
  const members = new Set<string | undefined>();
  return entriesOf('/proc').flatMap((pid) => {
    const { name, fields: own } = readStat(`/proc/${pid}`);
    const detached = Number(own[3]) !== session;
    if (detached && !(withDetached && members.has(own[1]))) return [];
    members.add(pid);
    return entriesOf(`/proc/${pid}/task`).flatMap((thread) => {
      const folder = `/proc/${pid}/task/${thread}`;
      const { fields } = readStat(folder);
      if (fields[0] === 'Z') return [];
      return {
        pid,
        folder,
        name,
        running: fields[0] === 'R' || fields[0] === 'D',
        ticks: Number(fields[11]) + Number(fields[12]),
      };
    });
  });
}

/** Stays the same for as long as every thread sleeps: undefined while one runs, and constant where the system does not tell. */
export function sleepToken(threads: readonly Thread[] | undefined): string | undefined {
  if (threads?.some(({ running }) => running)) return undefined;
  return (threads ?? []).map(({ folder, ticks }) => `${folder}:${ticks}`).join();
}

/** The same for a command, on any system. */
export function sleepTokenOf(session: number): string | undefined {
  const threads = threadsOf(session);
  return !threads && seemsBusy(session) ? undefined : sleepToken(threads);
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** The fields run from the state on: the parent is at 1, the session at 3, and processor time at 11 and 12. See proc_pid_stat(5). */
export function readStat(folder: string): { name: string; fields: string[] } {
  const stat = readIfPresent(`${folder}/stat`) ?? '';
  const end = stat.lastIndexOf(')');
  return { name: stat.slice(stat.indexOf('(') + 1, end), fields: stat.slice(end + 2).split(' ') };
}

/** The entries of a folder in /proc that are numbers, in order. */
export function entriesOf(folder: string): string[] {
  return (
    unlessThrown(() =>
      readdirSync(folder)
        .filter((name) => /^\d+$/.test(name))
        .sort((a, b) => Number(a) - Number(b)),
    ) ?? []
  );
}
