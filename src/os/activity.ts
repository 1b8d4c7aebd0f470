import { readlinkSync } from 'node:fs';
import { excerpt } from '../base/display';
import { unlessThrown } from '../base/unless-thrown';
import { seemsBusy } from './busy';
import { readIfPresent } from './disk';
import { entriesOf, threadsOf, type Thread } from './process-table';
import { awaitedDescriptors, awaitsTimer, wakesByItself } from './syscall';

/** What a program is doing at one moment. `who` is the process in its tree that this is about. */
export type Activity =
  | { kind: 'busy' | 'network' | 'asleep'; who: string }
  /** With a connection open, or a timer set in its event loop, it may be reading stdin only on the side. */
  | { kind: 'input'; who: string; connected: boolean; timed?: boolean }
  | { kind: 'unknown' };

/** `stdinId` is what /proc calls the program's stdin. Descriptor numbers say nothing, since programs move them. */
export function readActivity(session: number, stdinId: string | undefined): Activity {
  const onTerminal = stdinId?.startsWith('/dev/') === true;
  const threads = threadsOf(session, onTerminal);
  if (!threads) return seemsBusy(session) ? { kind: 'busy', who: 'it' } : { kind: 'unknown' };
  const youngest = threads.at(-1);
  if (!youngest) return { kind: 'unknown' };
  const who = ({ name }: Thread) => `"${excerpt(name)}"`;
  const busy = threads.findLast(({ running }) => running);
  if (busy) return { kind: 'busy', who: who(busy) };

  const awaited = threads.map((thread) => ({ thread, descriptors: awaitedDescriptors(thread) }));
  const reader = awaited.find(({ thread, descriptors }) =>
    descriptors?.some((each) => [stdinId, onTerminal && '/dev/tty'].includes(targetOf(thread, each))),
  );
  const connected = findConnected(threads);
  if (reader) {
    const { thread } = reader;
    return {
      kind: 'input',
      who: who(thread),
      connected: connected !== undefined,
      timed: onTerminal ? threads.some(wakesByItself) : awaitsTimer(thread),
    };
  }
  if (stdinId === undefined || awaited.some(({ descriptors }) => !descriptors)) return { kind: 'unknown' };
  return { kind: connected ? 'network' : 'asleep', who: who(connected ?? youngest) };
}

/** Such as `"curl" is waiting on the network`. Empty where the system does not tell. */
export function describeActivity(activity: Activity, verb: 'is' | 'was'): string {
  if (activity.kind === 'unknown') return '';
  const doing = {
    busy: 'busy',
    input: 'waiting for input',
    network: 'waiting on the network',
    asleep: 'asleep',
  };
  return `${activity.who} ${verb} ${doing[activity.kind]}`;
}

export function describeTimeout(afterMs: number, activity: Activity): string {
  const doing = describeActivity(activity, 'was');
  return `timed out after ${afterMs} ms${doing && ` while ${doing}`}`;
}

function findConnected(threads: readonly Thread[]): Thread | undefined {
  const processes = threads.filter((thread, index) => thread.pid !== threads[index - 1]?.pid);
  return processes.findLast((thread) => {
    const targets = entriesOf(`${thread.folder}/fd`).map((descriptor) =>
      targetOf(thread, Number(descriptor)),
    );
    const sockets = targets.flatMap((target) => /^socket:\[(\d+)\]/.exec(target)?.[1] ?? []);
    if (sockets.length === 0) return false;
    // The tenth column is the socket's inode.
    const rows = ['tcp', 'tcp6'].flatMap((table) =>
      (readIfPresent(`${thread.folder}/net/${table}`) ?? '').split('\n'),
    );
    return rows.some((row) => sockets.includes(row.trim().split(/\s+/)[9] ?? ''));
  });
}

function targetOf({ folder }: Thread, descriptor: number): string {
  return unlessThrown(() => readlinkSync(`${folder}/fd/${descriptor}`)) ?? '';
}
