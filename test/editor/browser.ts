import path from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { findOnPath, isExecutable } from './paths';
import type { Scope } from './scope';

export const viewport = { width: 1400, height: 900 };

const browserFlags = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  // With no graphics card, to imitate one costs more than to draw without.
  '--disable-gpu',
  '--no-first-run',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

export function findBrowser(): string {
  const named = process.env.RETAKE_TEST_BROWSER;
  if (named) {
    const browser = isExecutable(named) ? path.resolve(named) : findOnPath(named);
    if (browser) return browser;
    throw new Error(`RETAKE_TEST_BROWSER: no executable at ${named}. Name Chromium or Chrome, or unset it.`);
  }
  const browser = findOnPath('chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable');
  if (browser) return browser;
  throw new Error(
    'The editor tests show code-server in Chromium, and there is none on PATH. ' +
      'Install it (on Debian: apt-get install chromium), name its executable in RETAKE_TEST_BROWSER, ' +
      'or name a desktop VS Code in RETAKE_TEST_EDITOR.',
  );
}

export async function openPage(scope: Scope, executablePath: string): Promise<Page> {
  const browser = await chromium.launch({
    executablePath,
    args: browserFlags,
    // Playwright's handlers would exit before the scope has ended everything else.
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  });
  scope.defer(() => browser.close());
  return browser.newPage({
    viewport,
    locale: 'en-US',
    reducedMotion: 'reduce',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
}
