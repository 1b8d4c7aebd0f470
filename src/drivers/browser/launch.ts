import { mkdtempSync } from 'node:fs';
import path from 'node:path';
import type { Browser } from 'playwright-core';
import { excerpt, messageOf } from '../../base/display';
import type { ProcessContext } from '../../os/context';
import { findBrowser } from '../../os/flow-programs';
import { signalGroup } from '../../os/launch';
import { removeFolder } from '../../os/scratch';
import { serverKeyDigest } from '../../peers/certificate';

/** An editor's workers live on, and a browser takes much memory. */
const IDLE_MS = 30_000;
const LAUNCH_MS = 120_000;
const TEMP_VARIABLES = ['TMPDIR', 'TEMP', 'TMP'];

export interface Lease {
  browser: Browser;
  release(): Promise<void>;
}

let shared: { launched: Lease; idle?: NodeJS.Timeout } | undefined;

/** A worker's one browser without a window, or one with a window for this run alone. It throws what a user can correct. */
export async function leaseBrowser(inWindow: boolean, context: ProcessContext): Promise<Lease> {
  if (inWindow) return launch(true, context);
  clearTimeout(shared?.idle);
  if (shared && !shared.launched.browser.isConnected()) await shared.launched.release();
  const own = shared?.launched.browser.isConnected()
    ? shared
    : (shared = { launched: await launch(false, context) });
  const close = () => {
    shared = undefined;
    void own.launched.release();
  };
  return {
    browser: own.launched.browser,
    release: () => Promise.resolve(void (own.idle = setTimeout(close, IDLE_MS).unref())),
  };
}

async function launch(inWindow: boolean, context: ProcessContext): Promise<Lease> {
  const found = findBrowser();
  if ('lack' in found) throw new Error(found.lack);
  const { chromium } = await import('playwright-core');
  const folder = mkdtempSync(path.join(context.scratch, 'b'));
  const browser = await withTemporaryFolder(folder, () =>
    chromium.launch({
      executablePath: found.executable,
      headless: !inWindow,
      timeout: LAUNCH_MS,
      env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined, CHROME_CONFIG_HOME: folder },
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
      args: [
        // With no window, to imitate a graphics card costs more than to draw without. WebGL still works.
        ...(inWindow ? [] : ['--disable-gpu']),
        `--ignore-certificate-errors-spki-list=${serverKeyDigest()}`,
        // A page's calls go through the proxy. With these, the browser's own go nowhere.
        '--no-proxy-server',
        // It would ask about each form through the page's proxy. A browser refuses to connect to this port.
        '--autofill-server-url=http://127.0.0.1:1/',
        '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1',
      ],
    }),
  ).catch((error: unknown) => {
    removeFolder(folder);
    throw new Error(describeFailedLaunch(found.executable, messageOf(error)));
  });
  const pid = await processIdOf(browser);
  context.onGroup(pid, true);
  return {
    browser,
    async release() {
      await browser.close().catch(() => signalGroup(pid, 'SIGKILL'));
      context.onGroup(pid, false);
      removeFolder(folder);
    },
  };
}

/** Playwright has no option for where a profile goes. In the worker's folder it is removed however the worker ends. */
async function withTemporaryFolder<T>(folder: string, use: () => Promise<T>): Promise<T> {
  const before = TEMP_VARIABLES.map((name) => [name, process.env[name]] as const);
  for (const name of TEMP_VARIABLES) process.env[name] = folder;
  try {
    return await use();
  } finally {
    for (const [name, value] of before) {
      if (value === undefined) Reflect.deleteProperty(process.env, name);
      else process.env[name] = value;
    }
  }
}

async function processIdOf(browser: Browser): Promise<number> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  await session.detach();
  const own = processInfo.find(({ type }) => type === 'browser');
  if (!own) throw new Error('the browser does not tell its process id. Use Chrome, Edge or Chromium.');
  return own.id;
}

function describeFailedLaunch(executable: string, message: string): string {
  if (/X ?server|\$DISPLAY/i.test(message))
    return 'there is no display to open a window on. Record on a desktop, or give the actions in a file with --actions.';
  const [complaint = message] = /(?<=\[err\] ).+/.exec(message) ?? message.split('\n');
  return `${executable} did not start: ${excerpt(complaint, 200)}. Check that it runs, or name another browser in RETAKE_BROWSER.`;
}
