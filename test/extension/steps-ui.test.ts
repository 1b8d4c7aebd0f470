import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { TestProject } from '../support/project';
import { useEditor } from './installed';
import type { Workbench } from './workbench';

const NOTES = `#!/bin/sh
case $1 in
  add) echo "$2" >> list; echo "Added $2" ;;
  list) cat -n list | tr -d '\\t' ;;
  stats) echo "took $$ms" ;;
esac
`;
const STORY = `Notes are kept in order.

  $ PATH="$TESTDIR/..:$PATH"
  $ notes add milk
  Added milk
  $ notes list | wc -l | tr -d ' '
  1

`;

describe('the installed extension, with a cram suite and no config', function () {
  const ui = useEditor(this);
  let bench: Workbench;
  const project = TestProject.create({ notes: NOTES, 'tests/story.t': STORY });
  const clearNotifications = () => bench.runCommand('Notifications: Clear All Notifications');

  before(async () => {
    bench = await ui.start(project, false);
  });
  after(ui.close);

  it('offers to add the suite, and then lists its steps', async () => {
    const offer = bench.notification('can run the commands in tests/story.t');
    await offer.waitFor();
    assert.equal(await bench.page.locator('.activitybar a[aria-label^="Testing"]').count(), 0);
    await offer.getByText('Choose Files to Add').click();
    await bench.page.locator('.quick-input-list .monaco-list-row', { hasText: 'tests/*.t' }).waitFor();
    await ui.screenshot('steps-offer');
    assert.equal(existsSync(project.path('retake.jsonc')), false);
    await bench.page.locator('.quick-input-action').getByText('OK').click();
    await bench.notification('Added the transcripts').waitFor();

    await bench.openTesting();
    await bench.expand('tests');
    await bench.openFile('story.t');
    await bench.page.locator('.statusbar').getByText('Cram', { exact: true }).waitFor();
    await bench.expand('story.t');
    await bench.clickRowAction('notes add milk', 'Run Test');
    for (const label of ['story.t', 'notes add milk', "notes list | wc -l | tr -d ' '"])
      await bench.row(label, 'Passed').waitFor();
    await clearNotifications();
  });

  it('shows what a typed command prints, and blesses it', async () => {
    await bench.page.locator('.editor-instance .view-line').first().click();
    await bench.page.keyboard.press('ControlOrMeta+End');
    await bench.page.keyboard.type('  $ notes add eggs');
    await bench.lens('Replay').click();
    await bench.row('notes add eggs', 'Failed').waitFor();
    await bench.markedText(' + Added eggs'.replaceAll(' ', '\u00a0'));
    await bench.lens('Bless').waitFor();
    await ui.screenshot('steps-typed');
    await bench.lens('Bless').click();
    await bench.row('notes add eggs', 'Passed').waitFor();
    await bench.runCommand('File: Save All');
    await bench.page.locator('.tab.active:not(.dirty)').waitFor();
    assert.equal(project.read('tests/story.t'), `${STORY}  $ notes add eggs\n  Added eggs`);
    await clearNotifications();
  });

  it('adds a step, and offers a wildcard where its output varies', async () => {
    await bench.lens('Add a Step').click();
    await bench.answerInput('The command to add', 'notes stats');
    await bench.terminalShows('Replay it once');
    await bench.typeInTerminal('n');
    await bench.notification('Added step 5').waitFor();
    await bench.terminalShows('Press any key');
    await ui.screenshot('steps-added');
    await bench.typeInTerminal('');
    await clearNotifications();

    await bench.lens('Replay').click();
    await bench.row('notes stats', 'Failed').waitFor();
    await (await bench.openQuickFixes(/took/)).getByText('Use a wildcard').waitFor();
    await ui.screenshot('steps-wildcard');
    await bench.page.keyboard.press('Enter');
    await bench.row('notes stats', 'Passed').waitFor();
  });

  it('shows a broken program at the step that it broke, and plays that', async () => {
    project.replace('notes', 'echo "Added $2"', 'echo "Noted $2"; test "$2" = milk');
    await bench.lens('Replay').click();
    for (const label of ['notes add milk', 'notes add eggs']) await bench.row(label, 'Failed').waitFor();
    await bench.row('notes stats', 'Passed').waitFor();
    await bench.page.locator('.codelens-decoration', { hasText: /diverged: .*exits.1/ }).waitFor();
    await ui.screenshot('steps-broken');
    assert.equal(await bench.lens('Bless').count(), 0);

    await bench.lens('Play').click();
    const player = bench.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
    await player.locator('.pane.after', { hasText: 'Noted milk' }).waitFor();
    await ui.screenshot('steps-player');
  });

  it('records it again after showing its commands', async () => {
    await bench.openFile('story.t');
    await bench.lens('Record again').click();
    const rows = bench.page.locator('.quick-input-list .monaco-list-row');
    await rows.filter({ hasText: 'notes add eggs' }).waitFor();
    await ui.screenshot('steps-again');
    await rows.filter({ hasText: 'Record tests/story.t again' }).click();
    await bench.terminalShows('all the same?');
    await bench.typeInTerminal('y');
    await bench.notification('Recorded tests/story.t again').getByText('Replay').click();
    await bench.row('story.t', 'Passed').waitFor();
  });
});
