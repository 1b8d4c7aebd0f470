import { execFile } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { excerpt, messageOf } from '../../base/display';
import { ownCacheFolder } from '../disk';
import { findExecutable } from '../executable';
import { USER_ID } from '../platform';
import { CLOCK_VARIABLE, LIBRARY_PREFIX, spellSetting } from './setting';

/** The compiled library.c, or why there is none and what to do about it. */
export type Library = { file: string } | { lack: string; remedy?: string };

const run = promisify(execFile);
const TIMEOUT_MS = 60_000;

/** By the package manager that a system has, its arguments for a compiler and libc's headers. */
const INSTALL = {
  'apt-get': 'install gcc libc6-dev',
  dnf: 'install gcc',
  yum: 'install gcc',
  zypper: 'install gcc',
  apk: 'add gcc musl-dev',
  pacman: '-S gcc',
};

let known: Library | undefined;

/** It is compiled on first use. Each process sees it work once before relying on it. */
export async function clockLibrary(): Promise<Library> {
  // An editor's workers outlive a cache that is cleared, and the installing of a compiler.
  if (!(known && 'file' in known && existsSync(known.file))) known = await findOrCompile();
  return known;
}

async function findOrCompile(): Promise<Library> {
  if (process.platform !== 'linux') return { lack: 'outside Linux it sets only the clock of Node' };
  // LD_PRELOAD is split at both, and has no way to quote them.
  const folder = ownCacheFolder((each) => !/[\s:]/.test(each));
  const otherCache =
    'Set XDG_CACHE_HOME to a writable folder that allows execution and has no space in its path.';
  if (!folder) return { lack: 'there is no folder to keep its library in', remedy: otherCache };
  // `__dirname` is the folder of the bundle that this ends up in.
  const source = path.join(__dirname, 'lib', 'clock.c');
  const digest = createHash('sha256').update(readFileSync(source)).digest('hex').slice(0, 16);
  const file = path.join(folder, `${LIBRARY_PREFIX}${process.arch}-${digest}.so`);
  if (existsSync(file) && (await works(file))) return { file };

  const compiler = ['cc', 'gcc', 'clang'].map((name) => findExecutable(name, '/', process.env)).find(Boolean);
  if (!compiler) return { lack: 'that needs a C compiler, and none is on PATH', remedy: installLine() };
  // Other workers may be doing the same, and a program must never load half a file.
  const temp = `${file}.${randomUUID()}`;
  try {
    const flags = ['-shared', '-fPIC', '-O2', '-std=gnu11', '-w', '-o', temp, source, '-ldl'];
    await run(compiler, flags, { cwd: folder, timeout: TIMEOUT_MS });
    if (!(await works(temp)))
      return { lack: `programs do not load its library from ${folder}`, remedy: otherCache };
    renameSync(temp, file);
    return { file };
  } catch (error) {
    const said = messageOf(error);
    const why = excerpt(/\berror: .*/.exec(said)?.[0] ?? said.trim().split('\n').at(-1) ?? '');
    return { lack: `${compiler} cannot compile its library (${why})`, remedy: installLine() };
  } finally {
    rmSync(temp, { force: true });
  }
}

/** Whether the system's `date` follows it. */
async function works(file: string): Promise<boolean> {
  const env = {
    PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}`,
    LD_PRELOAD: file,
    [CLOCK_VARIABLE]: spellSetting({ mode: 'frozen', startMs: 1000, realStartMs: 0 }),
  };
  const said = await run('date', ['+%s'], { env, timeout: TIMEOUT_MS }).catch(() => undefined);
  return said?.stdout === '1\n';
}

function installLine(): string {
  const system = { PATH: '/usr/bin:/bin:/usr/sbin:/sbin' };
  const found = Object.entries(INSTALL).find(([manager]) => findExecutable(manager, '/', system));
  return found
    ? `Run: ${USER_ID === 0 ? '' : 'sudo '}${found.join(' ')}`
    : "Install gcc or clang, with libc's headers.";
}
