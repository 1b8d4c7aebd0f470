import type { SpawnOptions } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import type { Exit } from '../model/exit';
import { exitOf } from './signals';

/*
 * Node reports death by a signal that it has no name for as exit 0. Linux shows the true status in /proc until the
 * parent collects it, which Node's event loop does at once. So a thread starts the program, and holds its own loop
 * still until the status has been read from here.
 */
const THREAD = `
const { parentPort } = require('node:worker_threads');
parentPort.on('message', ({ file, args, options, gate }) => {
  const fail = ({ message, code }) => parentPort.postMessage({ kind: 'failed', message, code });
  try {
    const child = require('node:child_process').spawn(file, args, options).on('error', fail);
    if (child.pid === undefined) return;
    child.on('exit', (code, signal) => parentPort.postMessage({ kind: 'exited', code, signal }));
    parentPort.postMessage({ kind: 'started', pid: child.pid });
    Atomics.wait(gate, 0, 0);
  } catch (error) {
    fail(error);
  }
});`;

type Report =
  | { kind: 'started'; pid: number }
  | { kind: 'failed'; message: string; code?: string }
  | { kind: 'exited'; code: number | null; signal: string | null };

const idle: Worker[] = [];

/** Starts a program on Linux. Its `stdio` must be descriptors. */
export function spawnWithStatus(
  file: string,
  args: readonly string[],
  options: SpawnOptions,
): Promise<{ pid: number; exit: Promise<Exit> }> {
  const thread = idle.pop() ?? new Worker(THREAD, { eval: true, execArgv: [] });
  const gate = new Int32Array(new SharedArrayBuffer(4));
  let [pid, status] = [0, 0];
  const look = () => {
    const seen = pid === 0 || gate[0] === 1 ? undefined : statusOf(pid);
    if (seen === undefined) return;
    status = seen;
    Atomics.store(gate, 0, 1);
    Atomics.notify(gate, 0);
  };
  process.on('SIGCHLD', look);
  thread.ref();
  thread.postMessage({ file, args, options, gate });

  return new Promise((resolve, reject) => {
    let onExit: (exit: Exit) => void;
    const exit = new Promise<Exit>((settle) => (onExit = settle));
    thread.on('error', reject).on('message', (report: Report) => {
      if (report.kind === 'started') {
        pid = report.pid;
        resolve({ pid, exit });
        look();
        return;
      }
      process.off('SIGCHLD', look);
      thread.removeAllListeners('message').off('error', reject).unref();
      idle.push(thread);
      if (report.kind === 'failed') reject(Object.assign(new Error(report.message), { code: report.code }));
      // /proc shows 0 for a program that has changed its user.
      else
        onExit(
          report.signal ? { signal: report.signal } : report.code ? { code: report.code } : exitOf(status),
        );
    });
  });
}

/** Undefined while it runs. The state is the first field after the name, and the status the 50th: see proc_pid_stat(5). */
function statusOf(pid: number): number | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? Number(fields[49] ?? 0) : undefined;
  } catch {
    return 0;
  }
}
