import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { retake as commandLine } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { TestProject, type Files } from '../support/project';
import {
  closeEditors,
  command,
  eventually,
  itemAt,
  lensesOf,
  lineOf,
  open,
  projectWith,
  replay,
  startRun,
  type,
} from './harness';

const NAME = 'a.session.json';
const expecting = (text: string) => shell('cat "${retake.root}/prints"', stdout(text));
const [OLD, NEW] = [expecting('old\n'), expecting('new\n')];
const LINE = lineOf(OLD, '"old');

/** A project whose program now prints "new" where its fixture expects "old". */
async function changedProject(files: Files = {}) {
  const project = await projectWith({ 'retake.jsonc': '{}', prints: 'new\n', [NAME]: OLD, ...files });
  const file = project.path(NAME);
  return { project, file, bless: () => command('retake.bless', vscode.Uri.file(file)) };
}

describe('bless', () => {
  afterEach(closeEditors);

  it('is offered as a lens and a code action, reruns the test, and can be undone', async () => {
    const { project, file } = await changedProject();
    const editor = await open(file);
    await replay(file);
    assert.deepEqual(await lensesOf(file), [
      '1: Replay',
      '1: Debug',
      '1: Record again',
      '1: Play',
      '1: Add a Step',
      `${LINE}: Bless`,
      `${LINE}: Show Diff`,
    ]);
    const actions = await vscode.commands.executeCommand<vscode.CodeAction[]>(
      'vscode.executeCodeActionProvider',
      editor.document.uri,
      new vscode.Range(LINE - 1, 0, LINE - 1, 0),
    );
    const action = actions.find(({ title }) => title.startsWith('Bless'))?.command;
    assert.ok(action);

    assert.deepEqual(await command(action.command, ...((action.arguments ?? []) as unknown[])), ['a passed']);
    assert.equal(project.read(NAME), NEW);
    await eventually(() =>
      assert.deepEqual([editor.document.getText(), editor.document.isDirty], [NEW, false]),
    );
    assert.deepEqual(await command('retake.undo'), ['a changed']);
    assert.equal(project.read(NAME), OLD);
  });

  it('writes nothing without a result, but replays and shows the diff', async () => {
    const { project, bless } = await changedProject();
    assert.deepEqual(await bless(), ['a changed']);
    assert.equal(project.read(NAME), OLD);
    assert.ok(vscode.window.tabGroups.activeTabGroup.activeTab?.input instanceof vscode.TabInputTextDiff);
  });

  it('acts on the fixture of the active diff or player when it is given no target', async () => {
    const { project, file, bless } = await changedProject();
    await bless();
    assert.deepEqual(await command('retake.replay'), ['a changed']);
    await command('retake.play', vscode.Uri.file(file));
    await eventually(() =>
      assert.ok(vscode.window.tabGroups.activeTabGroup.activeTab?.input instanceof vscode.TabInputWebview),
    );
    assert.deepEqual(await command('retake.bless'), ['a passed']);
    assert.equal(project.read(NAME), NEW);
  });

  it('gives each file to one of two blesses that overlap, and undoes them one by one', async () => {
    const names = [NAME, 'b.session.json', 'c.session.json'];
    const { project } = await changedProject(Object.fromEntries(names.map((name) => [name, OLD])));
    const paths = names.map((name) => project.path(name));
    const texts = () => names.map((name) => project.read(name));
    await startRun([project.root]);
    await Promise.all(
      [paths.slice(0, 2), paths.slice(1)].map((some) => command('retake.bless', { paths: some })),
    );
    assert.deepEqual(texts(), [NEW, NEW, NEW]);
    await command('retake.undo');
    assert.deepEqual(texts(), [NEW, NEW, OLD]);
    await command('retake.undo');
    assert.deepEqual(texts(), [OLD, OLD, OLD]);
  });

  it('writes the output that was shown, not what the program prints by now', async () => {
    const { project, file, bless } = await changedProject();
    await replay(file);
    project.write({ prints: 'newer\n' });
    assert.deepEqual(await bless(), ['a changed']);
    assert.equal(project.read(NAME), NEW);
  });

  it('does not write a newer output through the button of an older message', async () => {
    const { project, file } = await changedProject();
    const [older] = (await replay(file)).messages;
    project.write({ prints: 'newer\n' });
    const [newer] = (await replay(file)).messages;
    await command('retake.bless', { message: older });
    assert.equal(project.read(NAME), OLD);
    await command('retake.bless', { message: newer });
    assert.equal(project.read(NAME), expecting('newer\n'));
  });

  it('edits a dirty buffer, leaves it unsaved, and undoes there too', async () => {
    const { project, file, bless } = await changedProject();
    const editor = await open(file);
    await type(editor, '{', '{ // mine');
    await replay(file);
    assert.deepEqual(await bless(), ['a passed']);
    assert.deepEqual(
      [editor.document.getText(), editor.document.isDirty],
      [NEW.replace('{', '{ // mine'), true],
    );
    await command('retake.undo');
    assert.deepEqual([editor.document.getText(), project.read(NAME)], [OLD.replace('{', '{ // mine'), OLD]);
  });

  for (const [what, name, from, to] of [
    ['args', NAME, 'cat ', 'cat  '],
    ['the config', 'retake.jsonc', '{}', '{"env": {"A": "1"}}'],
  ] as const) {
    for (const where of ['on disk', 'in an editor']) {
      it(`refuses as stale after an edit to ${what} ${where}`, async () => {
        const { project, file, bless } = await changedProject();
        const { document } = await open(file);
        await replay(file);
        if (where === 'on disk') project.replace(name, from, to);
        else await type(await open(project.path(name)), from, to);
        assert.deepEqual(await bless(), ['a changed']);
        for (const text of [project.read(NAME), document.getText()]) assert.match(text, /"old\\n"/);
      });
    }
  }

  it('only updates the diff when the expected text is edited', async () => {
    const { file, bless } = await changedProject();
    const editor = await open(file);
    await replay(file);
    await type(editor, '"old', '"new');
    await eventually(async () =>
      assert.deepEqual(await lensesOf(file), [
        '1: Replay',
        '1: Debug',
        '1: Record again',
        '1: Play',
        '1: Add a Step',
      ]),
    );
    await type(editor, '"new', '"other');
    await eventually(async () => assert.ok((await lensesOf(file)).includes(`${LINE}: Bless`)));
    await bless();
    assert.equal(editor.document.getText(), NEW);
  });

  it('leaves its neighbours untouched and blessable, though its rerun rebuilds', async () => {
    const { project, bless } = await changedProject({
      'retake.jsonc': '{"build": ["true"]}',
      'b.session.json': OLD,
      'c.session.json': OLD,
    });
    const texts = () => [NAME, 'b.session.json', 'c.session.json'].map((name) => project.read(name));
    await startRun([project.root]);
    await bless();
    assert.deepEqual(texts(), [NEW, OLD, OLD]);
    assert.deepEqual(await command('retake.bless', await itemAt(project.root)), ['b passed', 'c passed']);
    assert.deepEqual(texts(), [NEW, NEW, NEW]);

    project.replace('b.session.json', '{\n  "metadata"', '{ "metadata"');
    await command('retake.undo');
    assert.deepEqual(texts(), [NEW, NEW.replace('{\n  "metadata"', '{ "metadata"'), OLD]);
  });

  it('does not write the output of an older build that the new one no longer prints', async () => {
    const { project, bless } = await changedProject({
      'retake.jsonc': '{"build": ["true"]}',
      'b.session.json': shell('true'),
    });
    await startRun([project.root]);
    project.write({ prints: 'newer\n' });
    await replay(project.path('b.session.json'));
    assert.deepEqual(await bless(), ['a changed']);
    assert.equal(project.read(NAME), OLD);
  });

  it('does not write old output over a checkout that changed both program and fixture', async () => {
    const { project, file, bless } = await changedProject({ prints: 'old\n' });
    await open(file);
    await replay(file);
    project.write({ prints: 'new\n', [NAME]: NEW });
    await eventually(async () => assert.ok((await lensesOf(file)).includes(`${LINE}: Bless`)));
    assert.deepEqual(await bless(), ['a passed']);
    assert.equal(project.read(NAME), NEW);
  });

  it('writes the same bytes as the command line, with format-on-save on', async () => {
    const odd = `\ufeff${OLD.replace('"args": [', '"args" :[ // why').replaceAll('  ', '\t').replaceAll('\n', '\r\n')}`;
    const { project, file, bless } = await changedProject({ [NAME]: odd });
    assert.equal(vscode.workspace.getConfiguration('editor').get('formatOnSave'), true);
    await open(file);
    await replay(file);
    await bless();

    const twin = TestProject.create({ 'retake.jsonc': '{}', prints: 'new\n', [NAME]: odd });
    await commandLine(twin, ['bless'], { env: { ELECTRON_RUN_AS_NODE: '1' } });
    assert.deepEqual(
      [project.read(NAME), twin.read(NAME)],
      [odd.replace('"old', '"new'), odd.replace('"old', '"new')],
    );
  });
});
