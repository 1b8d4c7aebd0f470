import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { runChild } from './child';
import { startCodeServer } from './code-server';
import { prepareDemo } from './demo';
import { desktopCommandLine, desktopFlags, installOnDesktop } from './desktop';
import { editorEnvironment } from './environment';
import { killTree } from './kill';
import { type CodeServer, obtainEditor } from './obtain';
import { findOnPath, repositoryRoot } from './paths';
import { createProfile } from './profile';
import { Scope } from './scope';

const vsix = path.join(repositoryRoot, 'dist/retake.vsix');

const instructions = `
One help string in notes.mjs has changed since its fixture was recorded.

  1. Open the Testing view (the flask on the left) and click Run Tests.
  2. Open help.session.json, which fails, to see what changed.
  3. Click Bless. The fixture takes the new text and passes.

This is a copy of examples/notes. Press Ctrl-C to end the editor and delete it.`;

async function start(scope: Scope): Promise<void> {
  if (!existsSync(vsix)) throw new Error(`${vsix} is missing. Run "npm start", which packages it first.`);
  const folder = path.join(scope.temporaryFolder('retake-demo-'), 'notes');
  prepareDemo(folder);

  const code = findDesktopCode();
  if (code) return showOnDesktop(scope, code, folder, process.getuid?.() !== 0);
  const editor = await obtainEditor();
  switch (editor.kind) {
    case 'code-server':
      return serve(scope, editor, folder);
    case 'desktop':
      // An unpacked download on Linux lacks the setuid helper that the sandbox needs.
      return showOnDesktop(scope, desktopCommandLine(editor), folder, process.platform !== 'linux');
  }
}

// In a remote terminal or WSL, `code` ignores our folders and would install into the user's own editor.
function findDesktopCode(): string | undefined {
  const code = findOnPath('code');
  if (!code || realpathSync(code).includes('remote-cli')) return undefined;
  return process.env.WSL_DISTRO_NAME ? undefined : code;
}

async function showOnDesktop(scope: Scope, code: string, folder: string, sandbox: boolean): Promise<void> {
  const profile = createProfile(scope);
  await installOnDesktop(scope, code, profile, vsix);
  // The script detaches the application, which leaves its process id here for as long as it runs.
  const lock = path.join(profile.userData, 'code.lock');
  scope.defer(() => {
    const pid = existsSync(lock) ? Number(readFileSync(lock, 'utf8')) : NaN;
    if (pid > 1) killTree(pid);
  });
  console.log(`\nOpening ${folder} in VS Code.\n${instructions}`);
  const flags = ['--wait', '--new-window', '--disable-workspace-trust', ...(sandbox ? [] : ['--no-sandbox'])];
  await runChild(scope, 'open VS Code', {
    file: code,
    args: [folder, ...flags, ...desktopFlags(profile)],
    env: { ...editorEnvironment(), DONT_PROMPT_WSL_INSTALL: '1' },
  });
}

async function serve(scope: Scope, editor: CodeServer, workspace: string): Promise<void> {
  const password = randomBytes(12).toString('hex');
  const profile = createProfile(scope);
  const { url, ended } = await startCodeServer(scope, editor, { profile, workspace, vsix, password });
  console.log(`\nOpen      ${url.href}\nPassword  ${password}\n${instructions}`);
  throw new Error(`code-server stopped:\n${await ended}`);
}

const scope = new Scope();
start(scope)
  .catch((error: unknown) => {
    // After Ctrl-C the editor stops because we ended it.
    if (!scope.isClosing) console.error(error instanceof Error ? error.message : error);
    process.exitCode = 1;
  })
  .finally(() => void scope.close());
