import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { prepareDemo } from '../editor/demo';
import { shell } from '../support/fixtures';
import { TestProject } from '../support/project';
import { useEditor } from './installed';
import type { Workbench } from './workbench';

const HELP = 'sessions/help.session.json';

describe('the installed extension', function () {
  const ui = useEditor(this);
  let bench: Workbench;

  describe('on the example with a changed help text', () => {
    let project: TestProject;
    let recorded: string;

    before(async () => {
      project = TestProject.create();
      prepareDemo(project.root);
      project.replace('notes.mjs', "throw new UsageError('add needs the text of a note')", 'return');
      recorded = project.read(HELP);
      bench = await ui.start(project, false);
      await bench.openTesting();
      await bench.expand('sessions');
      await bench.expand('add');
      await bench.openFile('help.session.json');
    });
    after(ui.close);

    it('runs the fixtures, and marks the changed words', async () => {
      await bench.clickViewAction('Run Tests');
      for (const label of ['help', 'no-text']) await bench.row(label, 'Failed').waitFor();
      for (const label of ['first', 'list', 'done', 'export', 'unknown-command'])
        await bench.row(label, 'Passed').waitFor();
      await bench.markedText('new\u00a0');
      await bench.lens('Bless').waitFor();
      await ui.screenshot('changed');
    });

    const ways: Record<string, () => Promise<void>> = {
      "the inline diff's button": async () => {
        await bench.page.locator('.test-error-content-widget').click();
        await bench.page.locator('.zone-widget .monaco-diff-editor', { hasText: /Add.a.new.note/ }).waitFor();
        await ui.screenshot('inline-diff');
        await bench.page.locator('.zone-widget .floating-click-widget').click();
      },
      "the diff editor's title bar": async () => {
        await bench.lens('Show Diff').click();
        await bench.page.locator('.editor-instance .monaco-diff-editor .line-insert').first().waitFor();
        await ui.screenshot('transcript-diff');
        await bench.page.locator('.editor-actions a[aria-label^="Bless"]').click();
      },
      'the lens': () => bench.lens('Bless').click(),
      'the quick fix': async () => {
        await (await bench.openQuickFixes(/add.TEXT/)).getByText('Bless').waitFor();
        await bench.page.keyboard.press('Enter');
      },
      "the fixture's row": () => bench.clickRowAction('help', 'Bless'),
      "the folder's menu": async () => {
        await bench.openMenu('sessions');
        await bench.chooseFromMenu('Bless');
      },
      'the title of the Testing view': () => bench.clickViewAction('Bless All'),
    };
    for (const [way, click] of Object.entries(ways)) {
      it(`blesses from ${way}, and undoes`, async () => {
        await bench.lens('Bless').waitFor();
        await click();
        await bench.row('help', 'Passed').waitFor();
        assert.equal(project.read(HELP), recorded.replace('Add a note', 'Add a new note'));

        await bench.notification('Blessed').getByText('Undo').click();
        await bench.row('help', 'Failed').waitFor();
        assert.equal(project.read(HELP), recorded);
        await bench.runCommand('Notifications: Clear All Notifications');
      });
    }

    it('says what diverged, and offers no Bless', async () => {
      await bench.openFile('no-text.session.json');
      await bench.page.locator('.editor-instance .testing-run-glyph').click();
      await bench.page
        .locator('.test-error-content-widget', { hasText: 'exited 2 when recorded, now succeeds' })
        .click();
      await bench.page.locator('.zone-widget', { hasText: /cannot.be.blessed/ }).waitFor();
      await bench.lens('Show Diff').waitFor();
      await ui.screenshot('diverged');
      assert.equal(await bench.lens('Bless').count(), 0);
      assert.deepEqual(
        await bench.page.locator('.zone-widget .floating-click-widget:visible').allTextContents(),
        ['Record Again'],
      );
      const menu = await bench.openMenu('no-text');
      assert.deepEqual([menu.includes('Show Diff'), menu.includes('Bless')], [true, false]);
    });
  });

  describe('in an untrusted workspace', () => {
    after(ui.close);

    it('lists fixtures, and runs nothing until the workspace is trusted', async () => {
      const project = TestProject.create({
        'retake.jsonc': '{"build": ["touch", "built"]}',
        'a.session.json': shell('touch "${retake.root}/ran"'),
      });
      const executed = () => ['built', 'ran'].filter((name) => existsSync(project.path(name)));
      bench = await ui.start(project, true);
      await bench.openTesting();
      await bench.openFile('a.session.json');
      await bench.lens('Replay').click();
      const refusal = bench.notification('runs nothing in an untrusted workspace');
      await refusal.waitFor();
      await ui.screenshot('untrusted');
      assert.deepEqual(executed(), []);

      await refusal.getByText('Manage Trust').click();
      await bench.page
        .locator('.workspace-trust-editor .monaco-button', { hasText: /^Trust/ })
        .first()
        .click();
      await bench.page.locator('.statusbar', { hasNotText: 'Restricted Mode' }).waitFor();
      await bench.runCommand('View: Close All Editors');
      await bench.clickRowAction('a', 'Run Test');
      await bench.row('a', 'Passed').waitFor();
      assert.deepEqual(executed(), ['built', 'ran']);
    });
  });
});
