import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { unlessThrown } from '../base/unless-thrown';
import { statOf } from './disk';

/** Go's linker puts this in every binary. */
const GO_MARK = Buffer.from('\xff Go buildinf:', 'latin1');

/** Finds a program as a shell would, with the PATH that the program itself will get. */
export function findExecutable(name: string, cwd: string, env: NodeJS.ProcessEnv): string | undefined {
  const searched = name === path.basename(name) ? (env.PATH ?? env.Path ?? '') : undefined;
  const folders = searched?.split(path.delimiter).filter(Boolean) ?? [''];
  const names = process.platform === 'win32' ? namesOnWindows(name) : [name];
  for (const folder of folders) {
    const found = names.map((each) => path.resolve(cwd, folder, each)).find(isExecutable);
    if (found) return found;
  }
  return undefined;
}

/** So that one config serves every platform. There Python is "python", and a virtual environment has "Scripts" for "bin". */
function namesOnWindows(name: string): string[] {
  const own = name
    .replace(/(?<=venv[\\/])bin(?=[\\/][^\\/]+$)/, 'Scripts')
    .replace(/(?<=(?:^|[\\/])python)3$/, '');
  return [...new Set([name, own])].flatMap((stem) =>
    ['.exe', '.com', '.cmd', '.bat', ''].map((ending) => stem + ending),
  );
}

export function isGoProgram(file: string): boolean {
  return unlessThrown(() => readFileSync(file).includes(GO_MARK)) ?? false;
}

function isExecutable(file: string): boolean {
  // Most candidates are not there, which this tells at the least cost.
  if (!existsSync(file) || !statOf(file)?.isFile()) return false;
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Why `findExecutable` found nothing, with `remedy` for a program that is not there at all. */
export function describeMissing(name: string, cwd: string, remedy: string): string {
  const isThere = name !== path.basename(name) && statOf(path.resolve(cwd, name))?.isFile();
  return isThere
    ? `program "${name}" is not executable. Run "chmod +x" on it.`
    : `program "${name}" not found. ${remedy}`;
}
