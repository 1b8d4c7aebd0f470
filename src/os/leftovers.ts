import { existsSync, openSync, readlinkSync, readSync } from 'node:fs';
import { homedir } from 'node:os';
import { excerpt } from '../base/display';
import { unlessThrown } from '../base/unless-thrown';
import { isWithin, readIfPresent } from './disk';
import { entriesOf, readStat } from './process-table';
import { endJob, endSparedJobs, spareJob } from './windows/jobs';

/** A command that has been started in a session of its own. */
export interface Started {
  pid: number;
  /** The run's scratch folder, by which a child is known that has left the session. Without it, only the command's own group is ended. */
  work?: string;
  /** It ended a while ago, so its id may be another's by now. */
  isPast?: boolean;
}

interface Process {
  pid: number;
  parent: number;
  group: number;
  session: number;
  name: string;
  /** It has had a signal that ends it, or is on its way out. */
  dying: boolean;
}

/** Beyond so many ids, listing all processes is quicker than asking for each. */
const MOST_PROBES = 256;
/** A child may start another before it is ended. */
const MOST_ROUNDS = 10;
const EXITING_FLAGS = 0x404;
const SIGKILL_BIT = 1 << 8;

let loadFile: number | undefined;
const loadText = Buffer.alloc(128);
let ancestors: Set<number> | undefined;

/** Ends all that a command has left running, also in other groups and sessions. Returns their names. */
export function endLeftovers(started: Started): string[] {
  if (process.platform === 'win32') return endOnWindows(started).map((name) => `"${excerpt(name)}"`);
  // Here only its group is known, and the id of one that ended a while ago may be another's.
  if (process.platform !== 'linux') return !started.isPast && kill(-started.pid) ? ['a child'] : [];
  const ended = new Map<number, Process>();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const found = findLeftovers(started).filter(({ pid }) => !ended.has(pid));
    if (found.length === 0) break;
    for (const each of found) {
      ended.set(each.pid, each);
      kill(each.pid);
    }
  }
  return [...ended.values()].filter(({ dying }) => !dying).map(({ name }) => `"${excerpt(name)}"`);
}

/** Nothing there tells a daemon from another child, so all go on where daemons are to. */
function endOnWindows({ pid, work, isPast }: Started): string[] {
  if (isPast) return endSparedJobs();
  if (work === undefined) spareJob(pid);
  return endJob(pid);
}

/** The id that was handed out last. Undefined on a system that does not tell. */
export function lastProcessId(): number | undefined {
  if (process.platform !== 'linux') return undefined;
  try {
    const length = readSync((loadFile ??= openSync('/proc/loadavg', 'r')), loadText, { position: 0 });
    return Number(loadText.toString('latin1', 0, length).split(' ')[4]);
  } catch {
    return undefined;
  }
}

/** False only if nothing has outlived a command that was started after `pid`. An ancestor of this process would have adopted it. */
export function mayHaveOrphansAfter(pid: number | undefined): boolean {
  if (pid === undefined) return true;
  const adopters = (ancestors ??= new Set([1, ...lineOf(process.ppid)]));
  const { last, processes } = lookAfter(pid);
  return last <= pid || processes.some(({ parent }) => adopters.has(parent));
}

function lineOf(pid: number): number[] {
  return pid > 1 ? [pid, ...lineOf(Number(readStat(`/proc/${pid}`).fields[1]))] : [];
}

function findLeftovers({ pid, work, isPast }: Started): Process[] {
  const { last, processes } = lookAfter(pid);
  if (work === undefined) return processes.filter(({ group }) => group === pid);
  const members = new Set<number>();
  return processes.filter((each) => {
    // An older session is that of a server which a setup command started.
    const isOurs =
      (each.session === pid && !isPast) ||
      members.has(each.parent) ||
      (isBetween(each.session, pid - 1, last) && placesOf(each).some((place) => isWithin(work, place)));
    if (isOurs) members.add(each.pid);
    return isOurs;
  });
}

/** Ids are handed out in turn, so after a short run only a few can be its children. */
function lookAfter(after: number): { last: number; processes: Process[] } {
  const last = lastProcessId() ?? 0;
  const pids =
    last >= after && last - after <= MOST_PROBES
      ? Array.from({ length: last - after }, (_, index) => after + 1 + index).filter((pid) =>
          existsSync(`/proc/${pid}`),
        )
      : entriesOf('/proc').map(Number);
  const processes = pids.flatMap((pid) => {
    const { name, fields } = readStat(`/proc/${pid}`);
    const [state, isThread] = [fields[0], fields[35] === '-1'];
    if (!state || state === 'Z' || state === 'X' || isThread) return [];
    const dying = Boolean(Number(fields[6]) & EXITING_FLAGS || Number(fields[28]) & SIGKILL_BIT);
    return {
      pid,
      name,
      parent: Number(fields[1]),
      group: Number(fields[2]),
      session: Number(fields[3]),
      dying,
    };
  });
  return { last, processes };
}

/** Ids start again from the lowest once they are used up. */
function isBetween(pid: number, after: number, last: number): boolean {
  return last >= after ? pid > after && pid <= last : pid > after || pid <= last;
}

/**
 * Its HOME, and its folder if it is an orphan.
 * A daemon may overwrite its environment with a title. What a person starts in the folder, such as a shell or
 * an editor, has a parent or that person's HOME.
 */
function placesOf({ pid, parent }: Process): string[] {
  const home = /(?:^|\0)HOME=([^\0]*)/.exec(readIfPresent(`/proc/${pid}/environ`) ?? '')?.slice(1) ?? [];
  return (
    unlessThrown(() =>
      parent === 1 && home[0] !== homedir() ? [...home, readlinkSync(`/proc/${pid}/cwd`)] : home,
    ) ?? home
  );
}

function kill(pid: number): boolean {
  return unlessThrown(() => process.kill(pid, 'SIGKILL')) ?? false;
}
