import { spawn, type ChildProcess } from 'node:child_process';
import type { Server } from 'node:net';
import { text } from 'node:stream/consumers';
import { excerpt } from '../base/display';
import { readIfPresent } from './disk';
import { findExecutable } from './executable';

/*
 * A keeper process holds a network namespace that has nothing but its own loopback. It opens the peers' ports in
 * there and hands them over, so the peers run here, where they can reach an upstream. One keeper serves all the
 * runs of a worker, one after the other, and leaves when the worker does.
 */

const KEEPER = `
process.on('message', () => {
  const server = require('node:net').createServer().listen(0, '127.0.0.1', () => {
    process.send('port', server, () => server.close());
  });
});
process.send('ready');`;

const BRING_UP =
  'ip link set lo up 2>/dev/null || ifconfig lo up 2>/dev/null || { echo "neither ip nor ifconfig works" >&2; exit 1; }; exec "$@"';

export interface Isolation {
  /** Put before a command, it starts that in the private network. */
  wrapper: string[];
  listen(): Promise<Server>;
}

const APPARMOR_SETTING = 'apparmor_restrict_unprivileged_userns';
const NEEDS = 'It needs user namespaces, util-linux and iproute2';

let current: { keeper: ChildProcess; isolation: Isolation } | undefined;

/** Where the system cannot do this it throws, with why and what to do. */
export async function isolatedNetwork(): Promise<Isolation> {
  if (!current?.keeper.connected) current = await startKeeper();
  return current.isolation;
}

/** It throws what a run would. */
export async function tryIsolation(): Promise<void> {
  (await startKeeper()).keeper.disconnect();
}

function refusal(why: string, remedy = NEEDS): Error {
  return new Error(`cannot isolate the network: ${why}. ${remedy}; or remove "network".`);
}

function keeperFailure(complaint: string): Error {
  const why = excerpt(complaint) || 'its keeper process ended';
  if (readIfPresent(`/proc/sys/kernel/${APPARMOR_SETTING}`)?.trim() !== '1') return refusal(why);
  return refusal(
    `AppArmor restricts user namespaces, as it does on Ubuntu 24.04 (${why})`,
    `To lift that for the whole machine, run "sudo sysctl kernel.${APPARMOR_SETTING}=0"`,
  );
}

async function startKeeper(): Promise<NonNullable<typeof current>> {
  if (process.platform !== 'linux')
    throw refusal('that needs Linux', 'Run it there, or set "platforms": ["linux"]');
  const env = { ...process.env, PATH: `${process.env.PATH ?? ''}:/usr/sbin:/sbin`, NODE_OPTIONS: undefined };
  const [unshare, nsenter] = ['unshare', 'nsenter'].map((name) => findExecutable(name, '/', env));
  if (!unshare || !nsenter) throw refusal('unshare or nsenter, of util-linux, is not installed');
  const keeper = spawn(
    unshare,
    [
      '--map-current-user',
      '--net',
      '--keep-caps',
      '/bin/sh',
      '-c',
      BRING_UP,
      'sh',
      process.execPath,
      '-e',
      KEEPER,
    ],
    { env, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] },
  );
  const complaint = keeper.stderr ? text(keeper.stderr) : Promise.resolve('');
  const answer = () =>
    new Promise<unknown>((resolve, reject) => {
      const fail = () => void complaint.then((why) => reject(keeperFailure(why)));
      keeper.once('close', fail).once('message', (_, handle) => {
        keeper.off('close', fail);
        resolve(handle);
      });
    });
  keeper.on('error', () => undefined);
  await answer();
  const isolation = {
    wrapper: [nsenter, '--target', String(keeper.pid), '--user', '--net', '--preserve-credentials', '--'],
    listen() {
      keeper.send('listen');
      return answer() as Promise<Server>;
    },
  };
  return { keeper, isolation };
}
