import assert from 'node:assert/strict';
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { answer, get } from '../peers/support';
import { shell, shellWith, stdout } from '../support/fixtures';
import { until } from '../support/processes';
import { TestProject } from '../support/project';
import { useEditor } from './installed';
import { describeLineCoverage } from './line-coverage-ui';
import type { Workbench } from './workbench';

const PASSING = shell('true');

describe('results in the installed extension', function () {
  const ui = useEditor(this);
  const project = TestProject.copyOfExample('notes');
  let bench: Workbench;
  const change = (text: string) => bench.page.locator('.customview-tree .monaco-list-row', { hasText: text });
  const becomes = (label: string, state: string, dimmed = false) =>
    bench
      .row(label, state)
      .locator(`.computed-state${dimmed ? '.retired' : ':not(.retired)'}`)
      .waitFor();

  before(async () => {
    bench = await ui.start(project, false);
    await bench.openTesting();
    await bench.clickViewAction('Run Tests');
    await becomes('sessions', 'Passed');
    await bench.expand('sessions');
    await bench.runCommand('Testing: Focus on Changes View');
  });
  after(ui.close);

  it('dims results when the program is saved, with no "watch" key', async () => {
    project.write({ 'notes.mjs': `${project.read('notes.mjs')}\n` });
    await becomes('help', 'Passed', true);
  });

  it('reruns under a continuous run, and shows as current what a save, a bless or an undo brought', async () => {
    await bench.clickViewAction('Start Continuous Run');
    await bench.page.locator('.sidebar a[aria-label^="Stop Continuous Run"]').waitFor();
    project.replace('notes.mjs', 'Add a note', 'Add a new note');
    await becomes('help', 'Failed');
    await change('1 fixture adds the text "new"').hover();
    await ui.screenshot('continuous');
    await change('adds the text').locator('a[aria-label^="Bless"]').click();
    await becomes('help', 'Passed');
    await bench.notification('Blessed').getByText('Undo').click();
    await becomes('help', 'Failed');
    project.replace('sessions/help.session.json', 'Add a note', 'Add a new note');
    await becomes('help', 'Passed');
    await becomes('done', 'Passed');
  });

  it('lists and reruns fixtures in new nested folders, and in a renamed one', async () => {
    mkdirSync(project.path('a/b/c'), { recursive: true });
    project.write({ 'a/top.session.json': PASSING });
    await becomes('a', 'Passed');
    project.write({ 'a/b/c/deep.session.json': shell('false') });
    await becomes('a', 'Failed');
    renameSync(project.path('a'), project.path('moved'));
    await becomes('moved', 'Failed');
    project.write({ 'moved/b/c/deep.session.json': PASSING });
    await becomes('moved', 'Passed');
    rmSync(project.path('moved'), { recursive: true });
    await bench.row('moved').waitFor({ state: 'detached' });
    await bench.clickViewAction('Stop Continuous Run');
  });

  it('says so if a continuous run has no source to watch', async () => {
    project.replace('retake.jsonc', '"masks"', '"watch": ["scr/**"], "masks"');
    await becomes('help', 'Passed', true);
    await bench.clickViewAction('Start Continuous Run');
    await bench.notification('No source is watched').waitFor();
    await ui.screenshot('unwatched');
    await bench.clickViewAction('Stop Continuous Run');
    await bench.runCommand('Notifications: Clear All Notifications');
  });

  it('names a broken config in the Changes view', async () => {
    const config = project.read('retake.jsonc');
    project.write({ 'retake.jsonc': config.replace('"masks"', '"masks" "') });
    await change('Error in retake.jsonc').waitFor();
    await ui.screenshot('broken-config');
    project.write({ 'retake.jsonc': config });
    await change('Error in').waitFor({ state: 'detached' });
  });

  it('offers amend first, nothing for a locked fixture, and shows the warning of a pass', async () => {
    project.write({
      'more/retake.jsonc':
        '{\n  "env": { "URL": "${peer.api.url}" },\n  "peers": { "api": { "protocol": "http" } }\n}\n',
      'more/field.session.json': shell('curl -s $URL/a?n=1', get('/a?n=0'), answer('')),
      'more/spec.session.json': shellWith({ locked: true }, 'echo new', stdout('old\n')),
      'more/child.session.json': shellWith({ format: 2 }, 'sleep 600 >/dev/null 2>&1 &'),
      'more/id.session.json': shell('echo "took $$ms"', stdout('took 1ms\n')),
    });
    await bench.clickViewAction('Run Tests');
    await change('1 locked fixture fails').waitFor();
    await bench.openFile('spec.session.json');
    await bench.page.locator('.codelens-decoration', { hasText: 'Locked: written by hand' }).waitFor();
    await ui.screenshot('locked');

    await bench.openFile('field.session.json');
    await bench.lens('Update Recorded Requests').waitFor();
    await bench.runCommand('Problems: Focus on Problems View');
    await bench.page
      .locator('.markers-panel .monaco-list-row', { hasText: 'still running' })
      .first()
      .waitFor();
    await bench.page.locator('.test-error-content-widget').first().click();
    await bench.page.locator('.zone-widget .floating-click-widget', { hasText: 'Update Recorded' }).waitFor();
    await change('In 1 fixture: the request').hover();
    await ui.screenshot('amend-first');
    await change('In 1 fixture: the request').locator('a[aria-label^="Update Recorded"]').click();
    await bench.page.locator('.monaco-dialog-box').getByText('Update', { exact: true }).click();
    await until(() => project.read('more/field.session.json').includes('"/a?n=1"'));
  });

  it("saves the mask that the quick fix on an unstable fixture's first line adds to the config", async () => {
    await bench.openFile('id.session.json');
    await (await bench.openQuickFixes('{')).getByText('to this fixture').waitFor();
    await ui.screenshot('first-line-fix');
    await bench.page.keyboard.press('ArrowDown');
    await bench.page.keyboard.press('Enter');
    await until(() => project.read('more/retake.jsonc').includes('"masks": ["duration"]'));
    await bench.expand('more');
    await becomes('id', 'Passed');
    assert.doesNotMatch(project.read('more/id.session.json'), /masks/);
  });

  describeLineCoverage(project, () => bench, ui.screenshot);
});
