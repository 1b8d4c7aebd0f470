import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { type Command, runChild, startChild } from './child';
import { withDeadline } from './deadline';
import { editorEnvironment } from './environment';
import type { CodeServer } from './obtain';
import { type Profile, profileFlags } from './profile';
import type { Scope } from './scope';

export interface ServerOptions {
  profile: Profile;
  /** A folder or a .code-workspace file. */
  workspace: string;
  vsix?: string;
  workspaceTrust?: boolean;
  password?: string;
}

export interface RunningServer {
  url: URL;
  /** Settles, with what the server printed, when it stops. */
  ended: Promise<string>;
}

const serverFlags = [
  '--bind-addr=127.0.0.1:0',
  '--disable-telemetry',
  '--disable-update-check',
  '--disable-getting-started-override',
  '--disable-proxy',
  '--ignore-last-opened',
];

export async function startCodeServer(
  scope: Scope,
  editor: CodeServer,
  { profile, workspace, vsix, workspaceTrust, password }: ServerOptions,
): Promise<RunningServer> {
  const scratch = scope.temporaryFolder('retake-server-');
  const config = path.join(scratch, 'config.yaml');
  // JSON is YAML. A file keeps the password out of the process list.
  writeFileSync(config, JSON.stringify(password ? { auth: 'password', password } : { auth: 'none' }));
  const command = (args: string[]): Command => ({
    file: editor.node,
    args: [editor.entry, `--config=${config}`, ...profileFlags(profile), ...args],
    env: {
      ...editorEnvironment(),
      EXTENSIONS_GALLERY: '{}',
      // Its logs and sockets go to these, whatever --user-data-dir says.
      XDG_DATA_HOME: scratch,
      XDG_RUNTIME_DIR: scratch,
      TMPDIR: scratch,
    },
  });

  if (vsix) await runChild(scope, `install ${vsix}`, command(['--install-extension', path.resolve(vsix)]));

  const trustFlags = workspaceTrust ? [] : ['--disable-workspace-trust'];
  const server = startChild(scope, command([...serverFlags, ...trustFlags]));
  const ended = server.ended.then(server.output);
  const listening = new Promise<URL>((resolve, reject) => {
    server.stdout.on('data', () => {
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+\/)/.exec(server.output())?.[1];
      if (address) resolve(new URL(address));
    });
    void ended.then((output) => reject(new Error(`code-server stopped before it listened:\n${output}`)));
  });
  const url = await withDeadline(listening, 60, () => `code-server is not listening:\n${server.output()}`);
  url.search = `${workspace.endsWith('.code-workspace') ? 'workspace' : 'folder'}=${encodePath(workspace)}`;
  return { url, ended };
}

export function encodePath(file: string): string {
  return file.split('/').map(encodeURIComponent).join('/');
}
