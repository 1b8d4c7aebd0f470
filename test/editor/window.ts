import path from 'node:path';
import { _electron, type Page } from 'playwright-core';
import { findBrowser, openPage, viewport } from './browser';
import { type ServerOptions, startCodeServer } from './code-server';
import { desktopCommandLine, desktopFlags, installOnDesktop } from './desktop';
import { editorEnvironment } from './environment';
import { killTree } from './kill';
import { type CodeServer, type Desktop, obtainEditor } from './obtain';
import { artifacts } from './paths';
import { createProfile, createWorkspace, type Settings } from './profile';
import { Scope } from './scope';

export interface WindowOptions {
  /** More than one makes a multi-root workspace. */
  folders: readonly string[];
  vsix: string;
  settings?: Settings;
  /** Leaves workspace trust on, so that the window starts in Restricted Mode. */
  workspaceTrust?: boolean;
}

export interface EditorWindow {
  page: Page;
  /** Returns the path of the image. */
  screenshot: (name: string) => Promise<string>;
  close: () => Promise<void>;
}

type Launch = Omit<ServerOptions, 'password'> & { vsix: string };

const timeout = 60_000;

export async function openWindow({ folders, settings, ...options }: WindowOptions): Promise<EditorWindow> {
  const editor = await obtainEditor();
  const scope = new Scope();
  try {
    const launch = {
      ...options,
      workspace: createWorkspace(scope, folders),
      profile: createProfile(scope, settings),
    };
    const page = await (editor.kind === 'desktop'
      ? openDesktop(scope, editor, launch)
      : openInBrowser(scope, editor, launch));
    await workbenchReady(page);
    const screenshot = async (name: string) => {
      const file = path.join(artifacts, 'screenshots', `${name}.png`);
      await page.screenshot({ path: file });
      return file;
    };
    return { page, screenshot, close: () => scope.close() };
  } catch (error) {
    await scope.close();
    throw error;
  }
}

async function openInBrowser(scope: Scope, editor: CodeServer, launch: Launch): Promise<Page> {
  // The browser starts first so that it ends last: closing it would orphan the extension host's children.
  const page = await openPage(scope, findBrowser());
  const { url } = await startCodeServer(scope, editor, launch);
  await page.goto(url.href, { timeout });
  return page;
}

async function openDesktop(scope: Scope, editor: Desktop, launch: Launch): Promise<Page> {
  await installOnDesktop(scope, desktopCommandLine(editor), launch.profile, launch.vsix);
  const application = await _electron.launch({
    executablePath: editor.executable,
    args: [
      launch.workspace,
      ...desktopFlags(launch.profile),
      ...(launch.workspaceTrust ? [] : ['--disable-workspace-trust']),
      '--no-sandbox',
      '--disable-gpu-sandbox',
    ],
    env: editorEnvironment(),
    timeout,
  });
  const main = application.process();
  // A polite quit can wait for ever on a question about unsaved files.
  scope.defer(async () => {
    if (main.pid === undefined || main.exitCode !== null || main.signalCode !== null) return;
    const closed = application.waitForEvent('close');
    killTree(main.pid);
    await closed;
  });
  const page = await application.firstWindow({ timeout });
  await page.setViewportSize(viewport);
  return page;
}

// The workbench is drawn well before it takes keys or has read the manifests of installed extensions.
async function workbenchReady(page: Page): Promise<void> {
  await page.locator('.monaco-workbench').waitFor({ timeout });
  await page.waitForFunction(
    (marks) => marks.every((mark) => performance.getEntriesByName(mark).length > 0),
    ['code/didStartWorkbench', 'code/didLoadExtensions'],
    { timeout, polling: 100 },
  );
}
