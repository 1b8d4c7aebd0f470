import assert from 'node:assert/strict';
import { shell } from '../support/fixtures';
import type { TestProject } from '../support/project';
import type { Workbench } from './workbench';

/** For a window on the notes example, with its "sessions" folder expanded. */
export function describeLineCoverage(
  project: TestProject,
  workbench: () => Workbench,
  screenshot: (name: string) => Promise<unknown>,
): void {
  describe('the Coverage profile', () => {
    /** By the menu, since the row's own buttons are drawn anew when an earlier run ends. */
    const measure = async (label: string) => {
      await workbench().openMenu(label);
      await workbench().chooseFromMenu('Run Test with Coverage');
    };
    /** Goes to the line that holds `text`, and waits until the editor marks its number. */
    const isMarked = async (text: string, mark: 'hit' | 'miss') => {
      const [{ page }, lines] = [workbench(), project.read('notes.mjs').split('\n')];
      const number = String(lines.findIndex((line) => line.includes(text)) + 1);
      await page.locator('.tab.active', { hasText: 'notes.mjs' }).click();
      await page.keyboard.press('Control+G');
      await page.locator('.quick-input-box input').fill(`:${number}`);
      await page.locator('.quick-input-list .monaco-list-row', { hasText: `line ${number}` }).click();
      await page.locator(`.line-numbers.coverage-deco-${mark}`).getByText(number, { exact: true }).waitFor();
    };

    it('shows the lines that the fixtures reach, and those of one fixture', async () => {
      const bench = workbench();
      await measure('sessions');
      const file = bench.page.locator('.monaco-list-row:has(.test-coverage-bars)', { hasText: 'notes.mjs' });
      await file.getByText('96.88%').click();
      await isMarked('writeFileSync(FILE', 'hit');
      await isMarked('return false', 'miss');
      await screenshot('coverage');

      await bench.runCommand('Test: Filter Coverage by Test');
      const choices = bench.page.locator('.quick-input-list .monaco-list-row');
      await choices.getByText('help', { exact: true }).waitFor();
      assert.equal(await choices.count(), 1 + 8);
      await choices.getByText('help', { exact: true }).click();
      await isMarked('writeFileSync(FILE', 'miss');
      await isMarked('const FILE', 'hit');
      await screenshot('coverage-of-one');
    });

    it('says why there is none', async () => {
      const bench = workbench();
      project.write({ 'bare/plain.session.json': shell('true') });
      await measure('bare');
      await bench.notification('No coverage: 1 fixture (bare/plain.session.json) reached no line').waitFor();
      await bench.row('bare', 'Passed').waitFor();
      await screenshot('no-coverage');
    });
  });
}
