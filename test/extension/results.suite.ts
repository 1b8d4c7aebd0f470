import assert from 'node:assert/strict';
import { existsSync, renameSync } from 'node:fs';
import * as vscode from 'vscode';
import { exit, fixtureText, shell, stderr, stdin, stdout } from '../support/fixtures';
import { WORKER_PID } from '../support/processes';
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
  verdictsOf,
  watching,
} from './harness';

/** Says that it has started, waits for the test to create "go", and prints "new". */
const WAITS =
  'touch "${retake.root}/started"; until [ -e "${retake.root}/go" ]; do sleep 0.05; done; echo new';

function diagnosticsOf(file: string): string[] {
  const own = vscode.languages
    .getDiagnostics(vscode.Uri.file(file))
    .filter(({ source }) => source === 'retake');
  return own.map(
    ({ range: { start, end }, message }) =>
      `${start.line}:${start.character}-${end.line}:${end.character} ${message}`,
  );
}

describe('results', () => {
  afterEach(closeEditors);

  it('puts a message with decoded text at the fixture line of each hunk', async () => {
    const text = shell(String.raw`printf 'say "hi"\nsame\n1%%\r9%%\n'`, stdout('say "bye"\nsame\nold\n'));
    const file = (await projectWith({ 'a.session.json': text })).path('a.session.json');
    const { messages } = await replay(file);
    assert.deepEqual(
      messages.map(({ location, expectedOutput, actualOutput }) => [
        location?.uri.fsPath,
        (location?.range.start.line ?? 0) + 1,
        expectedOutput,
        actualOutput,
      ]),
      [
        [file, lineOf(text, 'bye'), 'say "bye"', 'say "hi"'],
        [file, lineOf(text, '"old'), 'old', '1%␍9%'],
      ],
    );
  });

  it('says at the exit what diverged, and offers no Bless anywhere', async () => {
    const text = shell('echo new; exit 2', stdout('old\n'), exit({ code: 0 }));
    const project = await projectWith({ 'a.session.json': text });
    const file = project.path('a.session.json');
    await open(file);
    const { messages } = await replay(file);
    const line = lineOf(text, '"exit"');
    assert.deepEqual(
      messages.map(({ message, location, contextValue }) => [
        typeof message === 'string' && message.split('\n')[0],
        (location?.range.start.line ?? 0) + 1,
        contextValue,
      ]),
      [['succeeded when recorded, now exits 2', line, 'retake.diverged']],
    );
    assert.deepEqual(await lensesOf(file), [
      '1: Replay',
      '1: Debug',
      '1: Record again',
      '1: Play',
      '1: Add a Step',
      `${line}: diverged: succeeded when recorded, now exits 2`,
      `${line}: Record again`,
      `${line}: Show Diff`,
    ]);
    await command('retake.bless', vscode.Uri.file(file));
    assert.equal(project.read('a.session.json'), text);
  });

  it('shows both outputs of an unstable fixture', async () => {
    const project = await projectWith({
      'retake.jsonc': '{"cwd": "${retake.root}"}',
      'a.session.json': shell('echo x >>runs; grep -c x runs', stdout('0\n')),
    });
    const { report, messages } = await replay(project.path('a.session.json'));
    assert.deepEqual(
      [report.verdict, messages[0]?.expectedOutput, messages[0]?.actualOutput, messages[0]?.contextValue],
      ['unstable', '1', '2', undefined],
    );
  });

  it('opens a diff of transcripts', async () => {
    const args = ['sh', '-c', 'read x; echo "got $x"; echo oops >&2; exit 3'];
    const text = fixtureText({ args }, stdin('y\n'), stdout('had y\n'), stderr('oops\n'), exit({ code: 3 }));
    const file = (await projectWith({ 'a.session.json': text })).path('a.session.json');
    await command('retake.showDiff', vscode.Uri.file(file));
    const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    assert.ok(input instanceof vscode.TabInputTextDiff);
    const sides = await Promise.all(
      [input.original, input.modified].map((uri) => vscode.workspace.openTextDocument(uri)),
    );
    const transcript = (line: string) =>
      `$ sh -c '${args[2] ?? ''}'\n\n[stdin]\n  y\n\n[stdout]\n  ${line}\n\n[stderr]\n  oops\n\n[exit 3]\n`;
    assert.deepEqual(
      sides.map((side) => [side.languageId, side.getText()]),
      [
        ['retake-transcript', transcript('had y')],
        ['retake-transcript', transcript('got y')],
      ],
    );
  });

  it('replays an open fixture as it stands in the editor', async () => {
    const file = (await projectWith({ 'a.session.json': shell('echo disk', stdout('buffer\n')) })).path(
      'a.session.json',
    );
    await type(await open(file), 'echo disk', 'echo buffer');
    assert.equal((await replay(file)).report.verdict, 'passed');
  });

  it('shows build output, and a failed build at its line of the config', async () => {
    const project = await projectWith({
      'retake.jsonc': '{\n"build": ["sh", "-c", "echo compiling$((1+1)); exit 1"]}',
      'a.session.json': shell('true'),
    });
    const { results, output } = await watching(() => startRun([project.root]));
    assert.match(output, /^compiling2$/m);
    const location = results[0]?.messages[0]?.location;
    assert.deepEqual(
      [verdictsOf(results), location?.uri.fsPath, location?.range.start.line],
      [['a errored'], project.path('retake.jsonc'), 1],
    );
  });

  it('shows a result while another fixture still runs', async () => {
    const project = await projectWith({
      'retake.jsonc': '{}',
      'a.session.json': shell('true'),
      'b.session.json': shell(WAITS, stdout('new\n')),
    });
    const { results } = await watching(async (shown) => {
      const run = startRun([project.root]);
      await eventually(() => assert.ok(shown.some(({ kind }) => kind === 'result')));
      project.write({ go: '' });
      await run;
    });
    assert.deepEqual(
      results.map(({ item, report }) => `${item.label} ${report.verdict}`),
      ['a passed', 'b passed'],
    );
  });

  it('skips a cancelled fixture, and leaves nothing to bless', async () => {
    const project = await projectWith({
      'retake.jsonc': '{}',
      'a.session.json': shell(`echo early; ${WAITS}`),
    });
    const file = project.path('a.session.json');
    await open(file);
    const cancel = new vscode.CancellationTokenSource();
    const { results } = await watching(async () => {
      const run = startRun([file], [], cancel.token);
      await eventually(() => assert.ok(existsSync(project.path('started'))));
      cancel.cancel();
      await run;
    });
    assert.deepEqual(verdictsOf(results), ['a skipped']);
    assert.deepEqual(await lensesOf(file), [
      '1: Replay',
      '1: Debug',
      '1: Record again',
      '1: Play',
      '1: Add a Step',
    ]);
  });

  for (const [what, from, to, renamed] of [
    ['folder', 'old', 'new', 'new/a.session.json'],
    ['file', 'old/a.session.json', 'old/b.session.json', 'old/b.session.json'],
  ] as const) {
    it(`drops the test and result of a fixture whose ${what} is renamed during a run`, async () => {
      const project = await projectWith({
        'retake.jsonc': '{}',
        'old/a.session.json': shell(WAITS, stdout('old\n')),
      });
      const { results } = await watching(async () => {
        const run = startRun([project.path('old/a.session.json')]);
        await eventually(() => assert.ok(existsSync(project.path('started'))));
        renameSync(project.path(from), project.path(to));
        await eventually(() => itemAt(project.path(renamed)));
        project.write({ go: '' });
        await run;
      });
      assert.deepEqual(results, []);
      await assert.rejects(itemAt(project.path('old/a.session.json')));
      await open(project.path(renamed));
      assert.deepEqual(await lensesOf(project.path(renamed)), [
        '1: Replay',
        '1: Debug',
        '1: Record again',
        '1: Play',
        '1: Add a Step',
      ]);
    });
  }

  it('errors the run of a server that dies, and works again afterwards', async () => {
    const killServer = `kill -9 $(ps -o ppid= -p ${WORKER_PID})`;
    const project = await projectWith({
      'a.session.json': shell(`${killServer}; sleep 60`),
      'b.session.json': shell('true'),
    });
    const { report } = await replay(project.path('a.session.json'));
    assert.deepEqual([report.verdict, report.reason.includes('server stopped')], ['errored', true]);
    await eventually(async () =>
      assert.equal((await replay(project.path('b.session.json'))).report.verdict, 'passed'),
    );
  });
});

describe('diagnostics', () => {
  afterEach(closeEditors);

  it('marks the exact value in a closed fixture, and follows unsaved edits', async () => {
    const project = await projectWith({
      'bad.session.json': '{\n  "metadata": {"args": ["true", 42]}\n}',
      'good.session.json': shell('true'),
    });
    const file = project.path('bad.session.json');
    await eventually(() =>
      assert.deepEqual(diagnosticsOf(file), [
        '1:32-1:34 "metadata.args[1]" must be a string. Put it in double quotes.',
      ]),
    );
    assert.deepEqual(verdictsOf((await watching(() => startRun([project.root]))).results), [
      'bad errored',
      'good passed',
    ]);
    await type(await open(file), '42', '"42"');
    await eventually(() => assert.deepEqual(diagnosticsOf(file), []));
  });

  it('marks an unknown key of the config once, until it is corrected', async () => {
    const project = await projectWith({
      'retake.jsonc': '{"timeoutMS": 5}',
      'a.session.json': shell('true'),
      'b.session.json': shell('true'),
    });
    const file = project.path('retake.jsonc');
    await eventually(() =>
      assert.deepEqual(diagnosticsOf(file), [
        '0:1-0:12 "timeoutMS" is not a known key. Did you mean "timeoutMs"?',
      ]),
    );
    project.replace('retake.jsonc', 'MS', 'Ms');
    await eventually(() => assert.deepEqual(diagnosticsOf(file), []));
  });
});
