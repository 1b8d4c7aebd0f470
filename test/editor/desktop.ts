import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { resolveCliPathFromVSCodeExecutablePath } from '@vscode/test-electron';
import { runChild } from './child';
import { editorEnvironment } from './environment';
import type { Desktop } from './obtain';
import { type Profile, profileFlags } from './profile';
import type { Scope } from './scope';

export function desktopFlags(profile: Profile): string[] {
  return [
    ...profileFlags(profile),
    '--disable-telemetry',
    '--disable-crash-reporter',
    '--disable-updates',
    '--disable-experiments',
    '--skip-welcome',
    '--skip-release-notes',
    // Otherwise a new profile asks to unlock the user's keyring.
    '--use-inmemory-secretstorage',
  ];
}

/** The `code` script beside the application. Only that one installs extensions. */
export function desktopCommandLine({ executable }: Desktop): string {
  const commandLine = resolveCliPathFromVSCodeExecutablePath(realpathSync(executable));
  if (existsSync(commandLine)) return commandLine;
  throw new Error(
    `${executable} has no ${commandLine} beside it. ` +
      'RETAKE_TEST_EDITOR must name the application itself, not the `code` script that starts it.',
  );
}

export function installOnDesktop(
  scope: Scope,
  commandLine: string,
  profile: Profile,
  vsix: string,
): Promise<void> {
  return runChild(scope, `install ${vsix}`, {
    file: commandLine,
    args: [...profileFlags(profile), '--disable-telemetry', '--install-extension', path.resolve(vsix)],
    // Under WSL the script would wait for an answer.
    env: { ...editorEnvironment(), DONT_PROMPT_WSL_INSTALL: '1' },
  });
}
