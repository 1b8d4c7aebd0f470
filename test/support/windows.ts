import { spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, copyFileSync, existsSync, openSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { cacheFolder } from '../../src/os/disk';
import { CLI, UNSET, type Call, type CallOptions, type JsonReport } from './cli';
import { skipIfMissing } from './needs';
import { REPOSITORY, TestProject } from './project';

/* Runs Node for Windows: natively there, and elsewhere under Wine, as `.ci/run` installs it. */

export const UNDER_WINE = process.platform !== 'win32';

const TOOLS = path.join(cacheFolder(), 'tools-windows');
const BINARIES = path.join(REPOSITORY, 'dist/node_modules/@koromix/koffi-win32-x64');

let wineVariables: NodeJS.ProcessEnv = {};

export function windowsPath(file: string): string {
  return UNDER_WINE ? `Z:${file.replaceAll('/', '\\')}` : file;
}

/** For a suite. It gets a prefix of its own, and so a Wine server that no other run of the tests uses. */
export function useWindows(): void {
  if (!UNDER_WINE) return;
  const server = (flag: string) =>
    spawnSync('wineserver', [flag], { env: { ...process.env, ...wineVariables }, stdio: 'ignore' });
  before(function () {
    const isInstalled = existsSync(path.join(TOOLS, 'prefix/ready')) && server('--version').status === 0;
    skipIfMissing(this, isInstalled ? undefined : 'Wine or its Node is not installed (.ci/run does that)');
    if (!existsSync(BINARIES))
      throw new Error('dist/ lacks the binaries for Windows. Run "npm run package".');
    const prefix = TestProject.create();
    for (const name of ['system.reg', 'user.reg', 'userdef.reg', '.update-timestamp'])
      copyFileSync(path.join(TOOLS, 'prefix', name), prefix.path(name));
    for (const name of ['drive_c', 'dosdevices'])
      symlinkSync(path.join(TOOLS, 'prefix', name), prefix.path(name));
    wineVariables = {
      WINEPREFIX: prefix.root,
      WINEPATH: windowsPath(path.join(TOOLS, 'node')),
      WINEDEBUG: '-all',
      WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
      DISPLAY: undefined,
      XDG_CACHE_HOME: undefined,
    };
    // It stays for so many seconds without a client, which spares each test its start.
    server('--persistent=30');
  });
  after(() => {
    if (wineVariables.WINEPREFIX) server('--kill');
  });
}

/** Its streams are files, since Node under Wine cannot use a pipe of Linux. */
export function startWindowsNode(
  project: TestProject,
  args: string[],
  { env, cwd = '.', input }: CallOptions = {},
): { child: ChildProcess; done: Promise<Call> } {
  const streams = TestProject.create({ stdin: Buffer.from(input ?? ''), stdout: '', stderr: '' });
  const stdio = ['stdin', 'stdout', 'stderr'].map((name) => openSync(streams.path(name), 'r+'));
  const child = spawn(
    UNDER_WINE ? 'wine' : process.execPath,
    UNDER_WINE ? [path.join(TOOLS, 'node/node.exe'), ...args] : args,
    {
      cwd: project.path(cwd),
      env: { ...process.env, ...UNSET, ...wineVariables, ...env },
      stdio,
    },
  );
  stdio.forEach((descriptor) => closeSync(descriptor));
  const done = once(child, 'close').then(() => ({
    status: child.exitCode,
    stdout: streams.read('stdout'),
    stderr: streams.read('stderr'),
  }));
  return { child, done };
}

export function startOnWindows(project: TestProject, args: string[], options?: CallOptions) {
  return startWindowsNode(project, [windowsPath(CLI), ...args], options);
}

export function onWindows(project: TestProject, args: string[], options?: CallOptions): Promise<Call> {
  return startOnWindows(project, args, options).done;
}

export async function jsonOnWindows(
  project: TestProject,
  args: string[],
  options?: CallOptions,
): Promise<JsonReport> {
  const { status, stdout, stderr } = await onWindows(project, [...args, '--json'], options);
  if (stdout === '') throw new Error(`it exited ${status ?? 'by a signal'} with no report: ${stderr}`);
  return { status, ...(JSON.parse(stdout) as Omit<JsonReport, 'status'>) };
}
