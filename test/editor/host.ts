import { cpSync } from 'node:fs';
import path from 'node:path';
import { runTests } from '@vscode/test-electron';
import { findBrowser } from './browser';
import { bundleSuite } from './bundle';
import { withDeadline } from './deadline';
import { desktopFlags } from './desktop';
import { unwantedVariables } from './environment';
import { type Editor, obtainEditor } from './obtain';
import { artifacts, repositoryRoot } from './paths';
import { createProfile, createWorkspace, type Settings } from './profile';
import { findProblem, formatOutcome } from './report';
import { readResult } from './result';
import { Scope } from './scope';

export interface HostOptions {
  /** A TypeScript file of mocha BDD tests. */
  suite: string;
  /** More than one makes a multi-root workspace. */
  folders: readonly string[];
  settings?: Settings;
  /** The folders of further extensions to install. */
  extensions?: readonly string[];
}

export async function runInExtensionHost({
  suite,
  folders,
  settings,
  extensions = [],
}: HostOptions): Promise<void> {
  const { executable, env } = launcherFor(await obtainEditor());
  const scope = new Scope();
  try {
    // VS Code gives a module the API object of the extension whose folder it is in.
    const folder = scope.temporaryFolder('suite-', artifacts);
    const resultFile = path.join(folder, 'result.json');
    const bundle = await bundleSuite(suite, folder, resultFile);

    const profile = createProfile(scope, settings);
    for (const each of extensions)
      cpSync(each, path.join(profile.extensions, path.basename(each)), { recursive: true });

    const run = runTests({
      vscodeExecutablePath: executable,
      extensionDevelopmentPath: repositoryRoot,
      extensionTestsPath: bundle.file,
      extensionTestsEnv: { ...unwantedVariables(), ...env },
      launchArgs: [createWorkspace(scope, folders), ...desktopFlags(profile)],
    }).then(
      () => undefined,
      (error: unknown) => `the editor failed. ${String(error)}`,
    );
    // After Ctrl-C the editor writes to its profile until it has stopped.
    scope.defer(async () => {
      await withDeadline(run, 10, () => 'the editor is still running.');
    });
    const editorProblem = await run;

    const result = readResult(resultFile);
    for (const outcome of result?.outcomes ?? []) console.log(formatOutcome(outcome, bundle.mapStack));
    const problem = findProblem(result) ?? editorProblem;
    if (problem) throw new Error(`${suite}: ${problem}`);
  } finally {
    await scope.close();
  }
}

function launcherFor(editor: Editor): { executable: string; env: Record<string, string> } {
  switch (editor.kind) {
    case 'desktop':
      return { executable: editor.executable, env: {} };
    case 'code-server':
      return {
        executable: path.join(__dirname, 'launcher.sh'),
        env: { RETAKE_TEST_EDITOR: editor.install, RETAKE_TEST_BROWSER: findBrowser() },
      };
  }
}
