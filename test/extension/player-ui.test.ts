import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import path from 'node:path';
import type { FrameLocator } from 'playwright-core';
import { MARKUP, MENU } from '../player/samples';
import { videoSeconds } from '../player/video';
import { event, exit, fixtureText, stderr, stdin, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { until } from '../support/processes';
import { REPOSITORY, TestProject } from '../support/project';
import { useEditor } from './installed';
import type { Workbench } from './workbench';

const bill = (word: string) =>
  fixtureText(
    { format: 1, args: ['bill'] },
    stdout(`Table 4\n${word}: 5 EUR\nPay? `),
    stdin('y\n'),
    stderr(`${MARKUP}\n`),
    stdout('Paid\n'),
    exit({ code: 0 }),
  );

const greeting = (word: string) =>
  fixtureText(
    {
      format: 1,
      args: ['sh', '-c', 'printf "Name? "; read name; echo "Hello, $name"'],
      terminal: { cols: 40, rows: 8 },
    },
    event('screen', { lines: ['Name?\n'] }),
    stdin('Al\r'),
    event('screen', { lines: ['Name? Al\n', `${word}, Al\n`] }),
    exit({ code: 0 }),
  );

/** A few words on a large terminal, which is left blank. */
const wide = (word: string) =>
  fixtureText(
    {
      format: 2,
      args: [
        'sh',
        '-c',
        'printf "Name? "; read name; echo "Hello, $name"; read more; printf "\\033[H\\033[J"',
      ],
      terminal: { cols: 190, rows: 50 },
    },
    event('screen', { lines: ['Name?\n'] }),
    stdin('Al\r'),
    event('screen', { lines: ['Name? Al\n', `${word}, Al\n`] }),
    stdin('\r'),
    event('screen', { lines: [] }),
    exit({ code: 0 }),
  );

/** Fills a terminal of the standard size, with `word` in its top right corner. */
const full = (word: string) => {
  const rows = (corner: string) =>
    Array.from(
      { length: 23 },
      (_, row) => `${`row ${row} `.padEnd(75, '.')} ${row === 0 ? corner : 'same'}\n`,
    );
  return fixtureText(
    { format: 2, args: ['printf', '%s', rows('Done').join('')], terminal: {} },
    event('screen', { lines: rows(word) }),
  );
};

describe('the player in the installed extension', function () {
  const ui = useEditor(this);
  let project: TestProject;
  let bench: Workbench;
  let player: FrameLocator;
  before(async () => {
    project = TestProject.create({
      'retake.jsonc': '{"programs": {"bill": ["sh", "${retake.root}/bill.sh"]}}',
      'bill.sh': `printf 'Table 4\\nTotal: 5 EUR\\nPay? '; read answer; echo '${MARKUP}' >&2; echo Paid\n`,
      'bill.session.json': bill('Amount'),
      'greet.session.json': greeting('Hi'),
      'menu.session.json': MENU,
      'full.session.json': full('Over'),
      'wide.session.json': wide('Hi'),
    });
    cpSync(path.join(REPOSITORY, 'examples', 'shopping'), project.path('shopping'), { recursive: true });
    project.replace('shopping/index.html', "= 'Remove'", "= 'Got it'");
    bench = await ui.start(project, false);
    player = bench.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
  });
  after(ui.close);

  const button = (name: string) => player.getByRole('button', { name, exact: true });
  const screen = (name: string, text: string) =>
    player.getByRole('region', { name }).filter({ hasText: text });
  const background = () =>
    player
      .locator('body')
      .evaluate((body) => (globalThis as unknown as Styled).getComputedStyle(body).backgroundColor);

  it('opens from the lens, takes keys at once, and reveals an action in the fixture', async () => {
    const { page } = bench;
    await bench.openFile('menu.session.json');
    await bench.lens('Play').click();
    await screen('Terminal', 'Order 7').waitFor();
    await page.keyboard.press('Home');
    await page.keyboard.press(']');
    await screen('Terminal', '❯ basil').waitFor();
    for (const key of '+++ ') await page.keyboard.press(key);
    await player.locator('.chip', { hasText: 'exit 0' }).waitFor();
    await player.getByRole('button', { name: 'Key frame 2' }).click();
    await ui.screenshot('player-light');

    await page.keyboard.press('Tab');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    const line =
      MENU.split('\n').findLastIndex(
        (text, index, lines) => text.includes('"stdin"') && lines[index - 1]?.includes('31000'),
      ) + 1;
    await page.locator('.line-numbers.active-line-number', { hasText: String(line) }).waitFor();
    await page.keyboard.press('ArrowDown');
    await player.getByRole('option', { name: 'resize: 50×10', selected: true }).waitFor();
    await ui.screenshot('player-beside');
  });

  it('follows the file and the theme', async () => {
    project.replace('menu.session.json', '"cols": 60', '"cols": 1');
    await player
      .getByRole('alert')
      .filter({ hasText: /menu\.session\.json:\d+: .*must be at least 2/ })
      .waitFor();
    const light = await background();
    project.write({
      'menu.session.json': MENU,
      '.vscode/settings.json': '{"workbench.colorTheme": "Default Dark Modern"}',
    });
    await screen('Terminal', 'Order 7').waitFor();
    await player.locator('body.vscode-dark').waitFor();
    assert.notEqual(await background(), light);
    await ui.screenshot('player-dark');
    await bench.page.locator('.statusbar').click();
    await bench.runCommand('View: Close All Editors');
  });

  it('opens from the test tree, shows a failed replay side by side, and blesses it', async () => {
    await bench.openTesting();
    await bench.clickRowAction('bill', 'Play');
    await screen('Output', MARKUP).waitFor();
    await button('Replay').click();
    await screen('Actual', 'Total: 5 EUR').waitFor();
    assert.deepEqual(await player.locator('.screen .marked').allTextContents(), ['Amount:', 'Total:']);
    await ui.screenshot('player-changed');

    await button('Bless').press('Enter');
    await player.getByText('The last replay passed.').waitFor();
    await screen('Output', 'Total: 5 EUR').waitFor();
    assert.equal(project.read('bill.session.json'), bill('Total'));
  });

  it('offers Record again, and no Bless, when the shape changed', async () => {
    project.replace('bill.sh', 'echo Paid', 'echo Declined; exit 3');
    await button('Replay').click();
    await screen('Actual', 'Declined').waitFor();
    await player.locator('.verdict', { hasText: 'diverged' }).waitFor();
    await player.locator('main').press('n');
    await player.locator('.after .chip', { hasText: 'exit 3' }).waitFor();
    assert.equal(await button('Bless').count(), 0);
    await ui.screenshot('player-diverged');
    await button('Record again').click();
    await bench.page.locator('.quick-input-widget', { hasText: 'Record bill.session.json again' }).waitFor();
    await bench.page.keyboard.press('Escape');
    await bench.page.locator('.statusbar').click();
    await bench.runCommand('View: Close All Editors');
  });

  it('opens a terminal session that failed at the screen that changed', async () => {
    await bench.clickRowAction('greet', 'Run Test');
    await bench.row('greet', 'Failed').waitFor();
    await bench.clickRowAction('greet', 'Play');
    await screen('Expected', 'Hi, Al').waitFor();
    await screen('Actual', 'Hello, Al').waitFor();
    await ui.screenshot('player-terminal');
    await button('Bless').click();
    await bench.row('greet', 'Passed').waitFor();
    assert.equal(project.read('greet.session.json'), greeting('Hello'));
    await bench.page.locator('.statusbar').click();
    await bench.runCommand('View: Close All Editors');
  });

  it('plays a terminal session from its start at the first click', async () => {
    await bench.openFile('wide.session.json');
    await bench.lens('Play').click();
    await screen('Terminal', 'Hi, Al').waitFor();
    await player.getByRole('combobox', { name: 'Speed' }).selectOption('0.5');
    await button('Play').click();
    await screen('Terminal', 'Name?').filter({ hasNotText: 'Al' }).waitFor();
  });

  it('fits the columns and rows in use, so that both sides can be read', async () => {
    await button('Replay').click();
    await screen('Actual', 'Hello, Al').waitFor();
    await assertReadable('Al', 13);
    await ui.screenshot('player-wide');
    await bench.page.locator('.statusbar').click();
    await bench.runCommand('View: Close All Editors');
  });

  it('scrolls a full terminal to the word that changed, sooner than shrink it', async () => {
    await bench.openFile('full.session.json');
    await bench.lens('Play').click();
    await button('Replay').click();
    await screen('Actual', 'Done').waitFor();
    await assertReadable('row 0', 11);
    const pane = screen('Actual', 'Done');
    const [outer, word] = [await pane.boundingBox(), await pane.locator('.marked').boundingBox()];
    assert.ok(outer && word && word.y >= outer.y && word.x + word.width <= outer.x + outer.width);
    await ui.screenshot('player-full');
  });

  it('replays a flow for its video, moves that to an action, and blesses a changed label', async function () {
    needsProgram(this, 'ffmpeg', '-version');
    await bench.page.locator('.statusbar').click();
    await bench.runCommand('View: Close All Editors');
    await bench.openFile('add.session.json');
    await bench.lens('Play').click();
    // That takes the start of a browser, and two replays.
    await screen('Actual', 'Got it').waitFor({ timeout: 240_000 });
    const shownSeconds = () => videoSeconds(player.locator('video'));
    await until(async () => (await shownSeconds()) > 0.1);
    await screen('Log', 'POST /items 200').waitFor();
    await ui.screenshot('player-flow');
    await player.getByRole('option', { name: 'start:' }).click();
    await until(async () => (await shownSeconds()) < 0.1);

    await button('Bless').click();
    await player.getByText('The last replay passed.').waitFor();
    assert.match(project.read('shopping/flows/add.session.json'), /: Got it/);
    assert.equal(await player.locator('video').count(), 1);
  });

  it('asks for the address and the server of a new flow', async () => {
    await bench.page.locator('.statusbar').click();
    await bench.runCommand('Retake: Record Browser Flow');
    const box = bench.page.locator('.quick-input-widget');
    await box.filter({ hasText: 'first page' }).locator('input[type="text"]').fill('https://shop.test/');
    await box.getByText('must be the address of the server on this machine').waitFor();
    await bench.answerInput('Record Browser Flow', 'http://127.0.0.1:${retake.port}/?a&b');
    const server = box.filter({ hasText: 'starts the server' }).locator('input[type="text"]');
    assert.equal(await server.inputValue(), "--browser 'http://127.0.0.1:${retake.port}/?a&b' ");
    await server.press('Escape');
  });

  async function assertReadable(text: string, leastPx: number): Promise<void> {
    for (const side of ['Expected', 'Actual']) {
      const size = await screen(side, text)
        .locator('.sheet')
        .evaluate((sheet) => (globalThis as unknown as Styled).getComputedStyle(sheet).fontSize);
      assert.ok(parseFloat(size) >= leastPx, `${side} is at ${size}`);
    }
  }
});

interface Styled {
  getComputedStyle(element: unknown): { backgroundColor: string; fontSize: string };
}
