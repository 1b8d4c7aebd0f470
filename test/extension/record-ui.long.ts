import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { answer, get } from '../peers/support';
import { retakeJson, verdicts } from '../support/cli';
import { exit, fixtureText, stdout } from '../support/fixtures';
import { hasEnded, pidsIn, until } from '../support/processes';
import { TestProject } from '../support/project';
import { useEditor } from './installed';
import type { Workbench } from './workbench';

const GREET = 'sessions/sh-greet.session.json';

describe('recording in the installed extension', function () {
  const ui = useEditor(this);
  let bench: Workbench;
  const project = TestProject.create({
    'greet.sh': 'printf "Name: "; read name; echo "Hello, $name"\n',
    'watch.sh': 'trap "echo stopped; exit 0" INT; echo watching; while :; do sleep 600 & wait; done\n',
  });
  const passes = async (name: string) =>
    assert.deepEqual(verdicts(await retakeJson(project, ['run', name])), { [name]: 'passed' });
  const ofScript = (name: string) =>
    fixtureText({ args: ['sh', `\${retake.root}/${name}.sh`] }, stdout('old\n'), exit({ code: 0 }));

  const state = TestProject.create();
  const got = () => (existsSync(project.path('got')) ? project.read('got') : '');

  before(async () => {
    process.env.XDG_STATE_HOME = state.root;
    bench = await ui.start(project, false).finally(() => delete process.env.XDG_STATE_HOME);
  });
  afterEach(async () => {
    await bench.runCommand('Notifications: Clear All Notifications');
    await bench.runCommand('Terminal: Kill All Terminals');
  });
  after(ui.close);

  it('records a first session in a terminal, opens it, and offers a replay', async () => {
    await bench.runCommand('Retake: Record Session');
    await bench.answerInput('The command to record', 'sh greet.sh');
    assert.equal(await bench.answerInput('Where to save'), GREET);
    await bench.terminalShows('Name:');
    await bench.typeInTerminal('Adx', 'Backspace');
    await bench.typeInTerminal('a');
    await bench.terminalShows('Replay it once');
    await bench.page.locator('.tab.active', { hasText: 'sh-greet.session.json' }).waitFor();
    await bench.typeInTerminal('y');
    await bench.terminalShows('The replay passed.');
    await bench.lens('Record again').waitFor();
    await ui.screenshot('recorded');
    assert.match(project.read(GREET), /"text": "Ada\\n"[^]*"Hello, Ada\\n"/);
  });

  it('records again from the lens, sends a new question to the person, shows old against new, and undoes', async () => {
    const before = project.read(GREET);
    project.replace('greet.sh', 'echo "Hello', 'printf "Shout? [y/N] "; read loud; echo "Hello$loud');
    await bench.lens('Record again').click();
    await bench.page.locator('.quick-input-widget', { hasText: 'This runs live' }).waitFor();
    await ui.screenshot('record-again-asks');
    assert.equal(await bench.answerInput('This runs live'), 'sh ${retake.root}/greet.sh');
    await bench.notification('Shout? [y/N]').getByText('Show Terminal').click();
    await bench.typeInTerminal('n');
    await bench.page.locator('.editor-instance .monaco-diff-editor', { hasText: /Hellon,.Ada/ }).waitFor();
    await ui.screenshot('recorded-again');
    await passes(GREET);

    await bench.notification('again').getByText('Undo').click();
    await until(() => project.read(GREET) === before);
  });

  it('records a terminal session key by key, at the standard size', async () => {
    const name = 'pick.session.json';
    project.write({ 'pick.sh': `stty raw -echo; printf 'Pick\\none'; head -c 3 | od -An -c\n` });
    await bench.runCommand('Retake: Record Terminal Session');
    await bench.answerInput('The command to record', 'sh pick.sh');
    await bench.answerInput('Where to save', name);
    await bench.terminalShows('one');
    assert.equal(await bench.page.locator('.terminal-wrapper.active .xterm-rows > div').count(), 24);
    await ui.screenshot('recording-terminal');
    await bench.typeInTerminal('', 'ArrowDown');
    await bench.terminalShows('Replay it once');
    await bench.typeInTerminal('y');
    await bench.terminalShows('The replay passed.');
    await ui.screenshot('recorded-terminal');
    assert.match(project.read(name), /"cols": 80,\s+"rows": 24[^]*" {4}one\\n"[^]*"text": "\\u001b\[B"/);
  });

  it('records Ctrl-C as a signal, and deletes the new fixture on undo', async () => {
    const name = 'watch.session.json';
    await bench.runCommand('Retake: Record Session');
    await bench.answerInput('The command to record', 'sh watch.sh');
    await bench.answerInput('Where to save', name);
    await bench.terminalShows('watching');
    await bench.typeInTerminal('', 'Control+c');
    await bench.terminalShows('Replay it once');
    await bench.typeInTerminal('');
    assert.match(project.read(name), /"signal": "interrupt"[^]*"stopped\\n"/);
    await passes(name);
    await bench.runCommand('Retake: Undo Last Change');
    await until(() => !existsSync(project.path(name)));
    const deleted = bench.notification('Deleted the new recording');
    const [, copy = ''] = /kept at (\S+json)/.exec(await deleted.innerText()) ?? [];
    await ui.screenshot('recording-deleted');
    await deleted.getByText('Redo', { exact: true }).click();
    await until(() => existsSync(project.path(name)));
    assert.equal(project.read(name), readFileSync(copy, 'utf8'));
  });

  it('undoes what a notification names and runs nothing, then the masked recording from the history', async () => {
    const [name, later, old] = ['count.session.json', 'later.session.json', ofScript('count')];
    project.write({ [name]: old, 'count.sh': 'echo ran | tee -a "$(dirname "$0")/got"\n', got: '' });
    await bench.openFile(name);
    await bench.lens('Record again').click();
    await bench.answerInput('This runs live');
    await bench.notification(`Recorded ${name} again`).waitFor();
    await bench.runCommand('Retake: Record Session');
    await bench.answerInput('The command to record', `--verify sh -c 'echo took $$ms'`);
    await bench.answerInput('Where to save', later);
    await bench.terminalShows('Add them');
    await bench.page.keyboard.press('Enter');
    await bench.terminalShows('Added.');

    await bench.runCommand('Notifications: Show Notifications');
    await bench.notification(`Recorded ${name} again`).getByText('Undo', { exact: true }).click();
    await until(() => project.read(name) === old);
    assert.match(project.read(later), /"masks"/);
    await bench.runCommand('Retake: Undo from History');
    const row = bench.page.locator('.quick-input-list .monaco-list-row', {
      hasText: `Recording of ${later}`,
    });
    await row.waitFor();
    await ui.screenshot('history');
    await row.click();
    await until(() => !existsSync(project.path(later)));
    assert.equal(got(), 'ran\n');
  });

  it('takes variables and options, catches a taken name in its box, and asks for the secret next time', async () => {
    const [name, token] = ['token.session.json', '9f8e7d6c5b4a3928'];
    const box = bench.page.locator('.quick-input-widget');
    project.write({ 'token.sh': 'echo "$TOKEN" | tee out.md "$(dirname "$0")/got"\n' });
    await bench.runCommand('Retake: Record Session');
    await box
      .filter({ hasText: 'The command to record' })
      .locator('input[type="text"]')
      .fill(`TOKEN=${token} sh token.sh`);
    await box.locator('[aria-label^="Add an Option"]').click();
    await box.locator('.monaco-list-row', { hasText: '--output' }).waitFor();
    await ui.screenshot('record-options');
    await box.locator('.monaco-list-row', { hasText: '--output' }).click();
    await bench.answerInput('--output: record', '*.md');
    await box.filter({ hasText: 'The command to record' }).waitFor();
    await ui.screenshot('record-box');
    assert.equal(
      await bench.answerInput('The command to record'),
      `--output '*.md' TOKEN=${token} sh token.sh`,
    );
    assert.doesNotMatch(await bench.answerInput('Where to save', 'token.sh'), /9f8e/);
    await bench.answerInput('exists already', name);
    await bench.terminalShows('Replay it once');
    assert.match(project.read(name), /"TOKEN": "\$\{secret.TOKEN\}"[^]*"out.md"/);

    await bench.page.locator('.tab.active', { hasText: name }).waitFor();
    await bench.runCommand('Retake: Play');
    const player = bench.page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
    await player.getByRole('region', { name: 'Output' }).click();
    await bench.runCommand('Retake: Record Again');
    await bench.answerInput('This runs live');
    const password = box.filter({ hasText: 'the secret TOKEN' }).locator('input[type="password"]');
    await password.waitFor();
    await bench.page.keyboard.type(`new${token}`);
    await ui.screenshot('record-secret');
    await password.press('Enter');
    await bench.notification(`Left ${name} alone`).waitFor();
    assert.equal(got(), `new${token}\n`);
    for (const text of [project.read(name), await bench.page.locator('body').innerText()])
      assert.ok(!text.includes(token));
    await bench.runCommand('View: Close All Editors');
  });

  it('makes one bless of a double click on a group, and restores all of it', async () => {
    const old = ofScript('same');
    const names = Array.from({ length: 43 }, (_, index) => `same/${index}.session.json`);
    project.write({ 'same.sh': 'echo same\n', ...Object.fromEntries(names.map((name) => [name, old])) });
    await bench.openTesting();
    await bench.clickRowAction('same', 'Run Test');
    await bench.runCommand('Testing: Focus on Changes View');
    const group = bench.page
      .locator('.customview-tree .monaco-list-row', { hasText: /43.*same|same.*43/ })
      .first();
    await group.hover();
    await group.locator('a[aria-label^="Bless"]').dblclick();
    await bench.row('same', 'Passed').waitFor();
    await bench.runCommand('Notifications: Show Notifications');
    await bench.notification('Blessed 43 fixtures').waitFor();
    await ui.screenshot('blessed-once');
    assert.equal(await bench.notification('bless').count(), 1);
    await bench.notification('Blessed 43 fixtures').getByText('Undo', { exact: true }).click();
    await bench.notification('Restored 43 fixtures').waitFor();
    for (const name of names) assert.equal(project.read(name), old);
    await bench.runCommand('View: Show Explorer');
  });

  it('names the error that keeps it from blessing', async () => {
    project.write({ 'broken/retake.jsonc': '{}', 'broken/half.session.json': '{"metadata": {' });
    await bench.openFile('half.session.json');
    await bench.lens('Replay').waitFor();
    await bench.runCommand('Retake: Bless');
    await bench.notification('Not blessed: broken/half.session.json:1').waitFor();
    project.write({ 'broken/retake.jsonc': '{\n"masks": 3}', 'broken/half.session.json': ofScript('same') });
    await bench.runCommand('Retake: Bless');
    await bench.notification('Not blessed: broken/retake.jsonc:2').waitFor();
    await ui.screenshot('bless-error');
    assert.equal(await bench.notification('Nothing to bless').count(), 0);
  });

  it("asks before a diverged result's button replaces a success with a failure", async () => {
    const [name, old] = ['fails.session.json', ofScript('fails')];
    project.write({ [name]: old, 'fails.sh': 'echo down >&2; exit 7\n' });
    await bench.openFile(name);
    await bench.lens('Replay').click();
    await bench.page.locator('.test-error-content-widget').click();
    await bench.page.locator('.zone-widget .floating-click-widget', { hasText: 'Record Again' }).click();
    await bench.answerInput('This runs live');
    await bench.terminalShows('Replace the recording all the same?');
    await bench.typeInTerminal('n');
    await bench.notification('Not recorded again').waitFor();
    assert.equal(project.read(name), old);
  });

  it('uses an edited command for one run, from the quick fix, and keeps the recorded one', async () => {
    await bench.runCommand('View: Close All Editors');
    await bench.openFile('fails.session.json');
    await (await bench.openQuickFixes('"exit"')).getByText('Record again').waitFor();
    await bench.page.keyboard.press('Enter');
    await bench.answerInput('This runs live', "echo 'from the edit'");
    await bench.notification('Recorded fails.session.json again').waitFor();
    assert.match(project.read('fails.session.json'), /fails\.sh"[^]*"from the edit\\n"/);
  });

  it("records a folder again from the tree's menu", async () => {
    const names = ['many/a.session.json', 'many/b.session.json'];
    project.write({
      'new.sh': 'echo new\n',
      ...Object.fromEntries(names.map((name) => [name, ofScript('new')])),
    });
    await bench.openTesting();
    await bench.openMenu('many');
    await bench.chooseFromMenu('Record Again');
    const confirm = bench.page.locator('.quick-input-list .monaco-list-row', {
      hasText: 'Record 2 fixtures again',
    });
    await confirm.waitFor();
    await ui.screenshot('record-many');
    await confirm.click();
    await bench.notification('Recorded 2 fixtures again').getByText('Replay').click();
    await bench.row('many', 'Passed').waitFor();
    for (const name of names) assert.match(project.read(name), /"new\\n"/);
  });

  it('leaves the old fixture when its terminal is closed', async () => {
    const [name, old] = ['slow.session.json', ofScript('slow')];
    project.write({ [name]: old, 'slow.sh': 'echo started; echo $$ >"$(dirname "$0")/pid"; sleep 600\n' });
    await bench.openFile(name);
    await bench.lens('Record again').click();
    await bench.answerInput('This runs live');
    const [pid = 0] = await pidsIn(project.path('pid'));
    await bench.runCommand('Terminal: Kill All Terminals');
    await until(() => hasEnded(pid));
    assert.equal(project.read(name), old);
  });

  it('updates a recorded request from its quick fix, after showing the field', async () => {
    const name = 'web/town.session.json';
    const old = fixtureText(
      { args: ['curl', '-s', '${peer.api.url}/a?n=2'] },
      get('/a?n=1'),
      answer('ok'),
      stdout('ok'),
    );
    project.write({ 'web/retake.jsonc': '{"peers": {"api": {"protocol": "http"}}}', [name]: old });
    await bench.openFile('town.session.json');
    await bench.lens('Replay').click();
    await bench.page.locator('.codelens-decoration', { hasText: 'diverged' }).first().waitFor();
    await bench.openQuickFixes(/"kind":."http"/);
    const focused = bench.page.locator('.action-widget .monaco-list-row.focused');
    await focused.getByText('Update Recorded Requests').waitFor();
    await bench.page.locator('.action-widget').getByText('Record again').waitFor();
    await bench.page.keyboard.press('Enter');
    const dialog = bench.page.locator('.monaco-dialog-box', {
      hasText: /query\.n[^]*responses stay as recorded/,
    });
    await dialog.waitFor();
    await ui.screenshot('amend');
    await dialog.getByRole('button', { name: 'Update' }).click();
    await bench.notification('Updated the requests').waitFor();
    assert.equal(project.read(name), old.replace('n=1', 'n=2'));
  });
});
