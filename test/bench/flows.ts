import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { findBrowser } from '../../src/os/flow-programs';
import { copiesOfFlow } from '../support/flows';
import { REPOSITORY, TestProject } from '../support/project';
import { against, command, race, retake, shown, type Row } from './measure';

const FLOWS = 20;
const WORKERS = '2';
const PLAYWRIGHT = path.join(REPOSITORY, 'node_modules', '@playwright', 'test', 'cli.js');

/** The flow "add" of examples/shopping as a test. The server keeps its list, so there too each has its own. */
function specOf(fixture: string): string {
  const { events } = JSON.parse(fixture) as { events: { kind: string; data: { lines?: string[] } }[] };
  const [start, typed, signedIn, filled, added] = events
    .flatMap(({ data }) => data.lines?.join('') ?? [])
    .map(
      (page) =>
        `await expect(page.locator('body')).toMatchAriaSnapshot(${JSON.stringify(page.replace('••••', 'sesame'))});`,
    );
  return `
    import { spawn } from 'node:child_process';
    import { once } from 'node:events';
    import { expect, test } from '@playwright/test';
    for (let index = 0; index < ${FLOWS}; index++)
      test('add ' + index, async ({ page }) => {
        const port = String(19000 + index);
        const server = spawn('node', ['server.mjs', port], { env: { ...process.env, SHOPPING_PASSWORD: 'sesame' } });
        try {
          await once(server.stdout, 'data');
          await page.goto('http://127.0.0.1:' + port);
          ${start ?? ''}
          await page.getByLabel('Password').fill('sesame');
          ${typed ?? ''}
          await page.getByRole('button', { name: 'Sign in' }).click();
          ${signedIn ?? ''}
          await page.getByRole('textbox', { name: 'Item' }).fill('milk');
          ${filled ?? ''}
          await page.getByRole('button', { name: 'Add' }).click();
          ${added ?? ''}
        } finally {
          server.kill();
        }
      });`;
}

export async function flows(): Promise<Row[]> {
  const browser = findBrowser();
  if ('lack' in browser) return [{ work: `${FLOWS} browser flows`, figure: 'no browser is installed' }];
  const project = TestProject.copyOfExample('shopping');
  const launchOptions = {
    executablePath: browser.executable,
    args: ['--disable-gpu', '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  };
  project.write({
    ...copiesOfFlow(project, ['add'], FLOWS),
    'add.spec.mjs': specOf(project.read('flows/add.session.json')),
    'playwright.config.mjs': `export default ${JSON.stringify({ fullyParallel: true, reporter: 'dot', use: { launchOptions } })};`,
  });
  symlinkSync(path.join(REPOSITORY, 'node_modules'), project.path('node_modules'));
  const passed = new RegExp(`${FLOWS} passed`);
  const ms = await race(3, {
    own: retake(project.root, ['run', 'copies', '--jobs', WORKERS], passed),
    playwright: command(project.root, [process.execPath, PLAYWRIGHT, 'test', '--workers', WORKERS], passed),
  });
  return [
    { work: `${FLOWS} browser flows, on ${WORKERS} workers`, figure: shown(ms.own) },
    against('Playwright Test', ms.own, ms.playwright, 1),
  ];
}
