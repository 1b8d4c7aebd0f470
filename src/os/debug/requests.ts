import { renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { LaunchDebuggee, NodeDebuggee } from '../../model/debugging';

/*
 * A process asks for a debugger by leaving a file in the folder that a variable names. Files, since Node's hook has to
 * ask before the program's first line, when it cannot wait for a socket.
 */

export const DEBUG_VARIABLE = 'RETAKE_DEBUG';
export const [HOOK_SCRIPT, RELAY_SCRIPT] = ['debug-hook.js', 'debug-relay.js'];

export interface RelayRequest extends Pick<LaunchDebuggee, 'kind' | 'name' | 'args' | 'cwd' | 'hasInput'> {
  env: NodeJS.ProcessEnv;
  onTerminal: boolean;
}

export type Request = { pid: number } & (NodeDebuggee | RelayRequest);

export function fileOf(folder: string, id: string, part: 'request' | 'stdin' | 'end'): string {
  return path.join(folder, `${id}.${part}`);
}

/** Whoever finds the file finds all of it. */
export function leave(file: string, value: unknown): void {
  writeFileSync(`${file}.part`, JSON.stringify(value), { mode: 0o600 });
  renameSync(`${file}.part`, file);
}
