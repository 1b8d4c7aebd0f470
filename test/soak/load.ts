import { spawn } from 'node:child_process';

/** It ends when its stdin does, so it cannot outlive a soak that is killed. A background job ignores Ctrl-C. */
const BUSY = "trap '' INT; while :; do :; done & read -r line; kill $!";

export async function whileBusy<T>(processes: number, work: () => Promise<T>): Promise<T> {
  const load = Array.from({ length: processes }, () =>
    spawn('sh', ['-c', BUSY], { stdio: ['pipe', 'ignore', 'ignore'] }),
  );
  try {
    return await work();
  } finally {
    for (const { stdin } of load) stdin.end();
  }
}
