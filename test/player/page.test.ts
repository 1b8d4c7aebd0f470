import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';
import type { Page } from 'playwright-core';
import { findBrowser, openPage } from '../editor/browser';
import { Scope } from '../editor/scope';
import { retake } from '../support/cli';
import { event, fixtureText, stderr, stdin, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';
import { MARKUP, MENU } from './samples';

describe('an exported page', () => {
  const scope = new Scope();
  let page: Page;
  let complaints: string[] = [];
  let requests: string[] = [];
  before(async () => {
    page = await openPage(scope, findBrowser());
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('request', (request) => requests.push(request.url()));
  });
  after(() => scope.close());

  async function open(fixture: string, output = 'a.html'): Promise<void> {
    const project = TestProject.create({ '<b>&.session.json': fixture });
    assert.equal((await retake(project, ['export', '<b>&.session.json', '-o', output])).stderr, '');
    [complaints, requests] = [[], []];
    await page.goto(pathToFileURL(project.path(output)).href);
  }
  const screen = () => page.locator('.screen').innerText();
  const chosen = () => page.getByRole('option', { selected: true, name: ':' }).getAttribute('aria-label');

  it('is worked from the keyboard alone', async () => {
    await open(MENU);
    assert.match(await screen(), /Order 7/);
    await page.keyboard.press('Home');
    assert.equal((await screen()).trim(), '');
    await page.keyboard.press('ArrowRight');
    assert.match(await screen(), /❯ basil/);
    await page.keyboard.press(']');
    assert.match(await screen(), /❯ mushroom/);
    await page.keyboard.press('ArrowDown');
    assert.equal(await chosen(), 'input: down ×2');
    assert.equal(await page.getByRole('slider').getAttribute('aria-valuetext'), '31.0 s');
    for (const key of '+++ ') await page.keyboard.press(key);
    assert.equal(await page.getByLabel('Speed').inputValue(), '8');
    await page.locator('.chip', { hasText: 'exit 0' }).waitFor();
    await page.getByRole('button', { name: 'Play', exact: true }).waitFor();

    const stops = [];
    for (let count = 0; count < 9; count++) {
      await page.keyboard.press('Tab');
      stops.push((await page.locator(':focus').getAttribute('aria-label'))?.split(':')[0]);
    }
    assert.deepEqual(stops, [
      'Terminal',
      'Previous event',
      'Play',
      'Next event',
      'Speed',
      'Position',
      'Key frame 4',
      'Actions',
      'Detail',
    ]);
    assert.deepEqual(complaints, []);
  });

  it('jumps to a key frame, a call and a place on the scrubber', async () => {
    await open(MENU);
    await page.getByRole('button', { name: 'Key frame 1' }).click();
    assert.match(await screen(), /❯ basil/);
    await page.locator('.mark.call').first().click();
    assert.equal(await chosen(), 'call: → POST /orders');
    assert.match(await page.getByLabel('Detail').innerText(), /"topping": "わさび"/);
    const [mark, needle] = await Promise.all(
      ['.mark.call', '.needle'].map((each) => page.locator(each).first().boundingBox()),
    );
    assert.ok(mark && needle && Math.abs(mark.x + mark.width / 2 - needle.x) < 2);
    await page.getByRole('slider').click();
    assert.match(await screen(), /❯ mushroom/);
  });

  it('keeps pale and dark text readable in either theme', async () => {
    await open(fixtureText({ args: ['app'] }, stdout('\x1b[38;2;255;255;255mpale \x1b[38;2;0;0;0mdark\n')));
    const lightness = async (colorScheme: 'light' | 'dark') => {
      await page.emulateMedia({ colorScheme });
      const colours = await page.evaluate<string[]>(
        "[...document.querySelectorAll('.screen span[style]')].slice(-2).map((span) => getComputedStyle(span).color)",
      );
      return colours.map((colour) => Number(/^oklch\((\S+)/.exec(colour)?.[1]).toFixed(2));
    };
    assert.deepEqual(await lightness('light'), ['0.55', '0.00']);
    assert.deepEqual(await lightness('dark'), ['1.00', '0.58']);
  });

  it('reaches every line of a long output', async () => {
    await open(
      fixtureText(
        { args: ['seq'] },
        stdout(Array.from({ length: 700 }, (_, index) => `line ${index}\n`).join('')),
      ),
    );
    assert.match(await screen(), /line 699/);
    await page.getByRole('button', { name: '202 earlier lines' }).click();
    assert.match(await screen(), /^\$ seq\nline 0\n[^]*202 later lines$/);
  });

  const marked = fixtureText(
    { args: ['app', MARKUP], description: MARKUP },
    stdout(`${MARKUP}\uffff\0\n`),
    stderr(MARKUP),
    stdin(MARKUP),
    event('http', { event: 'request', method: 'GET', path: `/${MARKUP}`, text: MARKUP }),
  );

  it('keeps recorded markup as text, and may load and run nothing else', async () => {
    await open(marked);
    assert.equal(await page.title(), '<b>&.session.json');
    assert.equal((await screen()).split(MARKUP).length - 1, 4);
    await page.getByRole('option', { name: 'call:' }).click();
    assert.equal(await page.getByLabel('Detail').innerText(), MARKUP);
    assert.equal(await page.locator('img').count(), 0);
    assert.deepEqual([complaints, requests], [[], [page.url()]]);
    await assert.rejects(page.evaluate("fetch('data:,x')"), /Failed to fetch/);
    await assert.rejects(page.evaluate("document.body.innerHTML = '<b>'"), /TrustedHTML/);
  });

  it('keeps it as text in an SVG too', async () => {
    await open(marked, 'a.svg');
    const tags = await page.evaluate(
      "[...new Set([...document.querySelectorAll('*')].map((each) => each.localName))]",
    );
    assert.deepEqual(tags, ['svg', 'title', 'rect', 'text', 'g', 'tspan']);
    assert.ok((await page.locator('g').textContent())?.includes(`\n${MARKUP}\ufffd␀\n`));
  });
});
