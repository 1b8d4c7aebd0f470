import assert from 'node:assert/strict';
import { exit, fixtureText, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';
import { useEditor } from './installed';

const COUNT = 40;
const RENAMED = '"Amount:" is now "Total:"';

describe('reviewing many changes in the installed extension', function () {
  const ui = useEditor(this);
  after(ui.close);

  it('blesses forty fixtures with one click, and leaves the odd change and the unstable line to the user', async () => {
    const bill = (name: string, text: string) =>
      fixtureText({ format: 1, args: ['bill', name] }, stdout(text), exit({ code: 0 }));
    const names = Array.from({ length: COUNT }, (_, index) => `bills/${index}.session.json`);
    const project = TestProject.create({
      'retake.jsonc': '{\n  // Ours.\n  "programs": { "bill": ["sh", "${retake.root}/bill.sh"] }\n}\n',
      'bill.sh':
        'case $1 in fee) echo "Fee: 90";; gone) exit 3;; slow) echo "took $$ms";; *) echo "Total: $1";; esac\n',
      'fee.session.json': bill('fee', 'Fee: 9\n'),
      'gone.session.json': bill('gone', ''),
      'slow.session.json': bill('slow', 'took 1ms\n'),
      ...Object.fromEntries(names.map((name, index) => [name, bill(String(index), `Amount: ${index}\n`)])),
    });
    const bench = await ui.start(project, false);
    const { page } = bench;
    const change = (text: string) => page.locator('.customview-tree .monaco-list-row', { hasText: text });
    await bench.openTesting();
    await bench.clickViewAction('Run Tests');
    await bench.row('slow', 'Failed').waitFor();
    await bench.runCommand('Testing: Focus on Changes View');
    await change(`${RENAMED} in ${COUNT} fixtures`).waitFor();
    await page.keyboard.press('ControlOrMeta+;');
    await page.keyboard.press('p');
    await page.locator('.tab.active', { hasText: 'gone.session.json' }).waitFor();
    await change(RENAMED).hover();
    await ui.screenshot('changes');

    await change(RENAMED).locator('a[aria-label^="Bless"]').click();
    await bench.row('bills', 'Passed').waitFor();
    await change(RENAMED).waitFor({ state: 'detached' });
    await change('"9" is now "90" in 1 fixture').waitFor();
    names.forEach((name, index) =>
      assert.equal(project.read(name), bill(String(index), `Total: ${index}\n`)),
    );
    assert.equal(project.read('fee.session.json'), bill('fee', 'Fee: 9\n'));

    await bench.openFile('slow.session.json');
    await (
      await bench.openQuickFixes(/took.1ms/)
    )
      .getByText('Add the mask "duration" to this fixture')
      .waitFor();
    await ui.screenshot('mask-fix');
    await page.keyboard.press('Enter');
    await page.locator('.editor-instance .view-line', { hasText: '"masks"' }).waitFor();
    await bench.clickRowAction('slow', 'Run Test');
    await bench.row('slow', 'Passed').waitFor();
    await page.waitForFunction(
      "[...document.querySelectorAll('.view-line span span')].some((span) => span.textContent === '1ms' && getComputedStyle(span).opacity < 1)",
    );
    await ui.screenshot('masked');
  });
});
