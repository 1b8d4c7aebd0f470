import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { isatty } from 'node:tty';
import type { LaunchEnd } from '../../model/debugging';
import { DEBUG_VARIABLE, fileOf, leave, type Request } from './requests';

/*
 * Runs in place of a program that a launch configuration is to start. It hands over the arguments, folder, environment
 * and input that it was given, and then prints and exits as the debugger says that the program did.
 */

const POLL_MS = 25;
/** The input of a server never ends. */
const QUIET_MS = 1000;

function saveInput(file: string): Promise<void> {
  return new Promise((resolve) => {
    const quiet = setTimeout(resolve, QUIET_MS);
    process.stdin.on('end', resolve).on('data', (chunk: Buffer) => {
      appendFileSync(file, chunk);
      quiet.refresh();
    });
  });
}

async function relay(folder: string, [name = '', ...args]: string[]): Promise<void> {
  const id = randomUUID();
  const [asking, stdin, end] = [
    fileOf(folder, id, 'request'),
    fileOf(folder, id, 'stdin'),
    fileOf(folder, id, 'end'),
  ];
  const onTerminal = isatty(0);
  writeFileSync(stdin, '');
  if (!onTerminal) await saveInput(stdin);
  const { pid, env } = process;
  const hasInput = statSync(stdin).size > 0;
  leave(asking, {
    kind: 'launch',
    pid,
    name,
    args,
    cwd: process.cwd(),
    env,
    hasInput,
    onTerminal,
  } satisfies Request);

  while (!existsSync(end)) await delay(POLL_MS);
  rmSync(asking);
  const ended = JSON.parse(readFileSync(end, 'utf8')) as LaunchEnd;
  for (const stream of ['stdout', 'stderr'] as const)
    await new Promise((resolve) => process[stream].on('error', resolve).write(ended[stream], resolve));
  process.exit(ended.code);
}

// A recorded signal would end the session at a moment that has nothing to do with the program.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'])
  process.on(signal, () => undefined);

const folder = process.env[DEBUG_VARIABLE];
if (folder) void relay(folder, process.argv.slice(2));
else {
  console.error(`retake: this program cannot be debugged, since its environment lacks ${DEBUG_VARIABLE}.`);
  process.exit(126);
}
