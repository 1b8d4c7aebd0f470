import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { withLock } from './lock';
import { artifacts, findOnPath, isExecutable } from './paths';

export interface CodeServer {
  kind: 'code-server';
  install: string;
  node: string;
  entry: string;
}

export interface Desktop {
  kind: 'desktop';
  executable: string;
}

export type Editor = CodeServer | Desktop;

const codeServerVersion = '4.114.0';
const desktopVersion = '1.114.0';

export async function obtainEditor(): Promise<Editor> {
  const named = process.env.RETAKE_TEST_EDITOR;
  if (named) return namedEditor(path.resolve(named));
  const cache = path.resolve(process.env.XDG_CACHE_HOME || path.join(homedir(), '.cache'), 'retake');
  // Test files run side by side, and the second must not install over the first.
  return withLock<Editor>(
    path.join(cache, 'editor.lock'),
    async () =>
      condaCodeServer(cache) ?? {
        kind: 'desktop',
        executable: await downloadAndUnzipVSCode({ version: desktopVersion, cachePath: artifacts }),
      },
  );
}

function namedEditor(location: string): Editor {
  if (!isExecutable(location)) {
    const server = codeServerIn(location);
    if (server) return server;
  } else if (path.basename(location) === 'code-server') {
    const server = codeServerIn(path.resolve(realpathSync(location), '../..'));
    if (server) return server;
  } else {
    return { kind: 'desktop', executable: location };
  }
  throw new Error(
    `RETAKE_TEST_EDITOR: no editor at ${location}. ` +
      'Name a desktop VS Code executable or the folder of a code-server install, or unset it.',
  );
}

// bin/code-server is no use: conda's splits arguments at spaces and takes whichever node is on PATH.
function codeServerIn(install: string): CodeServer | undefined {
  for (const layout of ['.', 'share/code-server', 'lib/code-server']) {
    const entry = path.join(install, layout, 'out/node/entry.js');
    if (!existsSync(entry)) continue;
    const nodes = [path.join(install, layout, 'lib/node'), path.join(install, 'bin/node')];
    return { kind: 'code-server', install, entry, node: nodes.find(isExecutable) ?? process.execPath };
  }
  return undefined;
}

function condaCodeServer(cache: string): CodeServer | undefined {
  const prefix = path.join(cache, `code-server-${codeServerVersion}`);
  const installed = finishedInstall(prefix);
  if (installed) return installed;

  const micromamba = findOnPath('micromamba');
  // code-server has no Windows build.
  if (!micromamba || process.platform === 'win32') return undefined;

  console.log(`Installing code-server ${codeServerVersion} in ${prefix}. This happens once.`);
  rmSync(prefix, { recursive: true, force: true });
  const options = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  const { status } = spawnSync(micromamba, ['create', ...options, `code-server=${codeServerVersion}`], {
    stdio: 'inherit',
  });
  const server = status === 0 ? finishedInstall(prefix) : undefined;
  if (server) return server;
  throw new Error(
    `micromamba could not install code-server ${codeServerVersion} in ${prefix}. ` +
      'Try again, or name another editor in RETAKE_TEST_EDITOR.',
  );
}

// A conda prefix cannot be built elsewhere and renamed, but its history is written once every package is in place.
function finishedInstall(prefix: string): CodeServer | undefined {
  const history = path.join(prefix, 'conda-meta/history');
  const finished =
    existsSync(history) && readFileSync(history, 'utf8').includes(`::code-server-${codeServerVersion}-`);
  return finished ? codeServerIn(prefix) : undefined;
}
