import path from 'node:path';
import { kernel, type Handle } from './kernel';

/*
 * Windows has no process groups, and soon gives the id of a process that has ended to another. So each command is put
 * in a job object, which all that it starts belongs to, and is ended through that and never by its id. The system ends
 * the job when its handle closes, also if this process dies. The structures here are those of 64-bit Windows.
 */

interface Job {
  handle: Handle;
  /** While this is open, no other process gets the command's id. */
  leader: Handle;
  /** What the command has left goes on until `endSparedJobs`. */
  spared: boolean;
}

const ACCOUNTING = { kind: 1, size: 48, userTimeAt: 0, kernelTimeAt: 8 };
const MEMBERS = { kind: 3, size: 8 + 8 * 1024, countAt: 4, idsAt: 8 };
const LIMITS = { kind: 9, size: 144, flagsAt: 16, killOnClose: 0x2000 };
const ACCESS = { terminate: 0x1, setQuota: 0x100, query: 0x1000, synchronize: 0x100000 };
const TICKS_PER_MS = 10_000;
const LONGEST_PATH = 32_768;
const ENDED = 0;
const LONGEST_END_MS = 2000;
/** The system starts one for each console. */
const CONSOLE_HOST = /^conhost\.exe$/i;

/** By the id of the command. */
const jobs = new Map<number, Job>();

/** Has `start` start a command, and puts that in a new job before it has had time to start others. */
export function startInJob<T extends { pid?: number }>(start: () => T): T {
  const calls = kernel();
  const started = start();
  if (started.pid === undefined) return started;
  const leader = calls.openProcess(ACCESS.terminate | ACCESS.setQuota, 0, started.pid);
  const handle = calls.createJob(null, null);
  // This fails for a command that has ended already.
  calls.assignToJob(handle, leader);
  const limits = Buffer.alloc(LIMITS.size);
  limits.writeUInt32LE(LIMITS.killOnClose, LIMITS.flagsAt);
  calls.setJob(handle, LIMITS.kind, limits, LIMITS.size);
  jobs.set(started.pid, { handle, leader, spared: false });
  return started;
}

/** Ends a command and all that it started, unless it is spared. Returns the names of those that were running. */
export function endJob(pid: number): string[] {
  const job = jobs.get(pid);
  if (!job || job.spared) return [];
  jobs.delete(pid);
  const calls = kernel();
  const members = memberIds(job)
    .map((id) => calls.openProcess(ACCESS.query | ACCESS.synchronize, 0, id))
    .filter((member) => member !== 0);
  const names = members.filter((member) => calls.wait(member, 0) !== ENDED).map(nameOf);
  calls.terminateJob(job.handle, 1);
  calls.terminateProcess(job.leader, 1);
  // Until they have gone, their files and folders cannot be removed.
  for (const member of members) calls.wait(member, LONGEST_END_MS);
  for (const handle of [...members, job.leader, job.handle]) calls.close(handle);
  return names.filter((name) => !CONSOLE_HOST.test(name));
}

export function spareJob(pid: number): void {
  const job = jobs.get(pid);
  if (job) job.spared = true;
}

export function endSparedJobs(): string[] {
  return [...jobs].flatMap(([pid, job]) => {
    if (!job.spared) return [];
    job.spared = false;
    return endJob(pid);
  });
}

/** The processor time of a command and all that it started. */
export function jobTimeMs(pid: number): number {
  const [job, times] = [jobs.get(pid), Buffer.alloc(ACCOUNTING.size)];
  if (job) kernel().queryJob(job.handle, ACCOUNTING.kind, times, ACCOUNTING.size, null);
  const ticks = times.readBigInt64LE(ACCOUNTING.userTimeAt) + times.readBigInt64LE(ACCOUNTING.kernelTimeAt);
  return Number(ticks) / TICKS_PER_MS;
}

function memberIds({ handle }: Job): number[] {
  const list = Buffer.alloc(MEMBERS.size);
  kernel().queryJob(handle, MEMBERS.kind, list, MEMBERS.size, null);
  return Array.from({ length: list.readUInt32LE(MEMBERS.countAt) }, (_, index) =>
    list.readUInt32LE(MEMBERS.idsAt + 8 * index),
  );
}

function nameOf(member: Handle): string {
  const [text, characters] = [Buffer.alloc(2 * LONGEST_PATH), Uint32Array.of(LONGEST_PATH)];
  return kernel().queryImageName(member, 0, text, characters)
    ? path.basename(text.toString('utf16le', 0, 2 * (characters[0] ?? 0)))
    : 'a child';
}
