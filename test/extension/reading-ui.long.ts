import assert from 'node:assert/strict';
import { TestProject } from '../support/project';
import { useEditor } from './installed';

const FIXTURE = String.raw`{
  // Comments and trailing commas are no fault.
  "metadata": { "args": ["notes", "add", "oat milk"], "duration": 3964079 },
  "events": [
    { "time_ms": 1, "kind": "stdin", "data": { "text": "y\n" } },
    { "time_ms": 2, "kind": "grpc", "data": { "method": "/notes.Notes/Add", "event": "request" } },
    { "time_ms": 3, "kind": "stderr", "data": { "lines": ["almost full\n"] } },
    {
      "time_ms": 1200,
      "kind": "stdout",
      "data": {
        "lines": [
          "\u001b[1;32mSaved\u001b[0m    \u001b[30;43m 1 note \u001b[0m\n",
          "\n",
          "  [link](https://example.com) <img src=x> **text** $(zap)\n",
        ],
      },
    },
    { "time_ms": 1201, "kind": "exit", "data": { "code": 0 } },
  ],
}
`;

describe('reading a fixture in the installed extension', function () {
  const ui = useEditor(this);
  after(ui.close);

  it('shows hints, colours, a hover, the outline, completion and the transcript', async () => {
    // Without a harness, the call would get a warning.
    const config = '{"harness": {"command": ["true"]}}';
    const bench = await ui.start(
      TestProject.create({ 'add.session.json': FIXTURE, 'retake.jsonc': config }),
      false,
    );
    const { page } = bench;
    const inEditor = (text: string | RegExp) =>
      page.locator('.view-line span span', { hasText: text }).first();
    await bench.openFile('add.session.json');
    await inEditor(/\$.notes.add.'oat.milk'/).waitFor();
    await inEditor(/exit.0/).waitFor();
    await page.waitForFunction(`new Set(
      [...document.querySelectorAll('.view-line span span')]
        .filter((span) => /^"(stdin|grpc|stderr|stdout)"$/.test(span.textContent))
        .map((span) => getComputedStyle(span).color),
    ).size === 4`);

    await page.locator('.pane-header', { hasText: 'Outline' }).click();
    await page.locator('.outline-element', { hasText: 'stderr: almost full' }).waitFor({ state: 'attached' });
    await inEditor('Saved').hover();
    const block = page.locator('.monaco-hover pre');
    await block.locator('span[style*="ansiGreen"]', { hasText: 'Saved' }).waitFor();
    await ui.screenshot('reading');
    assert.equal(
      await block.textContent(),
      'Saved     1 note \n\n  [link](https://example.com) <img src=x> **text** $(zap)\n',
    );
    assert.equal(await block.locator('a, img, .codicon').count(), 0);

    await inEditor('"code"').click();
    await page.keyboard.press('End');
    for (let left = ' } },'.length; left > 0; left--) await page.keyboard.press('ArrowLeft');
    await page.keyboard.type(', ');
    await page.keyboard.press('Control+Space');
    await page.locator('.suggest-widget .monaco-list-row', { hasText: 'run_error' }).waitFor();
    await ui.screenshot('reading-completion');
    assert.equal(await page.locator('.squiggly-error, .squiggly-warning').count(), 0);
    await page.keyboard.press('Escape');

    await bench.runCommand('Retake: Open Run Text');
    await page.locator('.view-line', { hasText: '[stderr]' }).waitFor();
    await bench.runCommand('Retake: Copy Command');
    await page.locator('.statusbar', { hasText: 'Copied the command' }).waitFor();
  });
});
