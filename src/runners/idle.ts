import { readdirSync } from 'node:fs';
import { readIfPresent } from '../project/disk';

/**
 * A token that stays the same for as long as every thread of a process group sleeps: undefined while
 * one of them runs, and always the same on a system that does not tell.
 */
export function sleepToken(group: number): string | undefined {
  if (process.platform !== 'linux') return '';
  let token = '';
  for (const pid of numberedEntries('/proc')) {
    if (Number(statFields(`/proc/${pid}`)[2]) !== group) continue;
    for (const thread of numberedEntries(`/proc/${pid}/task`)) {
      const fields = statFields(`/proc/${pid}/task/${thread}`);
      if (fields[0] === 'R' || fields[0] === 'D') return undefined;
      token += `${thread}:${fields[11] ?? ''}:${fields[12] ?? ''} `;
    }
  }
  return token;
}

/** From the state on: parent, group, and at 11 and 12 the processor time used. See proc_pid_stat(5). */
function statFields(folder: string): string[] {
  const stat = readIfPresent(`${folder}/stat`) ?? '';
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

function numberedEntries(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => /^\d+$/.test(name));
  } catch {
    return [];
  }
}
