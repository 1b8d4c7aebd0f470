import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { killTree } from './kill';
import type { Scope } from './scope';

export interface Command {
  file: string;
  args: string[];
  env: NodeJS.ProcessEnv;
}

export interface Child {
  stdout: Readable;
  output: () => string;
  /** Never rejects. The code is null if the process was killed or could not start. */
  ended: Promise<number | null>;
}

export function startChild(scope: Scope, { file, args, env }: Command): Child {
  const windows = process.platform === 'win32';
  // Node runs a .cmd file only through a shell, and then quotes nothing.
  const shell = windows && file.endsWith('.cmd');
  const quote = (word: string) => (shell ? `"${word}"` : word);
  const child = spawn(quote(file), args.map(quote), {
    env,
    shell,
    detached: !windows,
    stdio: ['ignore', 'pipe', 'pipe'],
  });

  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (output += text));
  }
  let running = true;
  child.on('error', (error) => (output += error.message));
  const ended = new Promise<number | null>((resolve) => {
    child.on('close', (code) => {
      running = false;
      resolve(child.pid === undefined ? null : code);
    });
  });

  scope.defer(async () => {
    // The id of a process that has ended may belong to someone else by now.
    if (running && child.pid !== undefined) killTree(child.pid);
    // An orphan that inherited the pipes would otherwise hold them open.
    child.stdout.destroy();
    child.stderr.destroy();
    await ended;
  });
  return { stdout: child.stdout, output: () => output, ended };
}

export async function runChild(scope: Scope, purpose: string, command: Command): Promise<void> {
  const child = startChild(scope, command);
  if ((await child.ended) !== 0) throw new Error(`Could not ${purpose}:\n${child.output()}`);
}
