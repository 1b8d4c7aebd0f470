import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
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

  before(async () => {
    bench = await ui.start(project, false);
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

  it('records a terminal session key by key, at the size of its terminal', async () => {
    const name = 'pick.session.json';
    project.write({ 'pick.sh': `stty raw -echo; printf 'Pick\\none'; head -c 3 | od -An -c\n` });
    await bench.runCommand('Retake: Record Terminal Session');
    await bench.answerInput('The command to record', 'sh pick.sh');
    await bench.answerInput('Where to save', name);
    await bench.terminalShows('one');
    await bench.typeInTerminal('', 'ArrowDown');
    await bench.terminalShows('Replay it once');
    await bench.typeInTerminal('y');
    await bench.terminalShows('The replay passed.');
    await ui.screenshot('recorded-terminal');
    assert.match(project.read(name), /"cols": \d{3}[^]*" {4}one\\n"[^]*"text": "\\u001b\[B"/);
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
    await focused.getByText('Record again').waitFor();
    await bench.page.locator('.action-widget').getByText('Update Recorded Requests').waitFor();
    for (let rows = 0; rows < 9 && !(await focused.innerText()).includes('Update'); rows++)
      await bench.page.keyboard.press('ArrowDown');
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
