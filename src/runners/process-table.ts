import { readdirSync } from 'node:fs';
import { readIfPresent } from '../project/disk';

export interface Thread {
  pid: string;
  /** Its folder in /proc. */
  folder: string;
  /** Of its program. */
  name: string;
  running: boolean;
  ticks: number;
}

/** The live threads of a program and all that it started, oldest first. Undefined on a system that does not tell. */
export function threadsOf(session: number): Thread[] | undefined {
  if (process.platform !== 'linux') return undefined;
  return entriesOf('/proc').flatMap((pid) => {
    const { name, fields: own } = readStat(`/proc/${pid}`);
    if (Number(own[3]) !== session) return [];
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

/** The fields run from the state on: the session is at 3, and processor time at 11 and 12. See proc_pid_stat(5). */
function readStat(folder: string): { name: string; fields: string[] } {
  const stat = readIfPresent(`${folder}/stat`) ?? '';
  const end = stat.lastIndexOf(')');
  return { name: stat.slice(stat.indexOf('(') + 1, end), fields: stat.slice(end + 2).split(' ') };
}

/** The entries of a folder in /proc that are numbers, in order. */
export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => /^\d+$/.test(name))
      .sort((a, b) => Number(a) - Number(b));
  } catch {
    return [];
  }
}
