import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import type { Row } from '../../src/extension/changes-tree';
import { exit, shell, stdout } from '../support/fixtures';
import type { TestProject } from '../support/project';
import {
  closeEditors,
  command,
  eventually,
  itemAt,
  open,
  projectWith,
  retake,
  startRun,
  watching,
} from './harness';

const prints = (now: string, recorded: string) => shell(`printf '${now}'`, stdout(recorded));
const TWICE = ['Total: 3\\n-\\nTotal: 4\\n-\\nFee: 9\\n', 'Amount: 3\n-\nAmount: 4\n-\nFee: 1\n'] as const;

/** Other suites leave their own results pending. */
function rowsIn(project: TestProject): Row[] {
  return retake().changes.rows.filter(({ paths }) =>
    paths.some((path) => path.startsWith(`${project.root}/`)),
  );
}

function rowsText(rows: readonly Row[], depth: number, indent = ''): string[] {
  return rows.flatMap(({ item: { label, contextValue }, children }) => [
    `${indent}${typeof label === 'string' ? label : ''}${indent ? '' : ` (${contextValue ?? ''})`}`,
    ...(depth > 1 ? rowsText(children, depth - 1, `${indent}  `) : []),
  ]);
}

describe('the Changes view', () => {
  let project: TestProject;
  const shows = (depth: number, ...lines: string[]) =>
    eventually(() => assert.deepEqual(rowsText(rowsIn(project), depth), lines));
  const RENAMED = '"Amount" is now "Total" in 3 fixtures (changed)';
  const FEE = '"1" is now "9" in 1 fixture (changed)';
  const DIVERGED = '2 fixtures diverge: succeeded when recorded, now exits 41 (diverged)';

  before(async () => {
    project = await projectWith({
      'a.session.json': prints('Total: 1\\n', 'Amount: 1\n'),
      'b.session.json': prints('x Total:22\\n', 'x Amount:22\n'),
      'c.session.json': prints(...TWICE),
      'd.session.json': shell('exit 41', exit({ code: 0 })),
      'e.session.json': shell('true; exit 41', exit({ code: 0 })),
    });
    await startRun([project.root]);
  });
  afterEach(closeEditors);

  it('shows each change once, largest first, and divergences by cause', async () => {
    await shows(
      3,
      RENAMED,
      '  a.session.json',
      '  b.session.json',
      '  c.session.json',
      '    Line 15',
      '    Line 17',
      FEE,
      '  c.session.json',
      DIVERGED,
      '  d.session.json',
      '  e.session.json',
    );
    assert.equal(retake().changes.view.badge?.value, retake().changes.rows.length);
  });

  it('steps to the next and the previous change', async () => {
    const cursor = () =>
      `${vscode.window.activeTextEditor?.document.uri.path.split('/').at(-1) ?? ''}:${(vscode.window.activeTextEditor?.selection.active.line ?? 0) + 1}`;
    (await open(project.path('b.session.json'))).selection = new vscode.Selection(14, 0, 14, 0);
    const visited: string[] = [];
    for (const step of ['next', 'next', 'previous', 'previous', 'previous']) {
      await vscode.commands.executeCommand(`retake.${step}Change`);
      visited.push(cursor().replace('.session.json', ''));
    }
    assert.deepEqual(visited, ['c:15', 'c:17', 'c:15', 'b:15', 'a:15']);
  });

  it('blesses one hunk, and leaves the rest pending', async () => {
    await command('retake.bless', rowsIn(project)[0]?.children[2]?.children[1]);
    assert.equal(project.read('c.session.json'), prints(TWICE[0], 'Amount: 3\n-\nTotal: 4\n-\nFee: 1\n'));
    await shows(1, RENAMED, FEE, DIVERGED);
  });

  it('blesses a group and nothing else, and undoes it in one step', async () => {
    const texts = () => ['a', 'b', 'c'].map((name) => project.read(`${name}.session.json`));
    const before = texts();
    assert.deepEqual(await command('retake.bless', rowsIn(project)[0]), [
      'a passed',
      'b passed',
      'c changed',
    ]);
    assert.deepEqual(
      texts(),
      before.map((text) => text.replaceAll('Amount', 'Total')),
    );
    await shows(1, FEE, DIVERGED);
    await command('retake.undo');
    assert.deepEqual(texts(), before);
  });
});

describe('a continuous run', () => {
  it('reruns a changed fixture, and all of them after a watched source changes, last failures first', async () => {
    const reads = (text: string) => shell('cat "${retake.root}/built"', stdout(text));
    const project = await projectWith({
      'retake.jsonc': '{"watch": ["*.src"], "build": ["cp", "main.src", "built"]}',
      'main.src': 'one\n',
      'a.session.json': reads('one\n'),
      'z.session.json': reads('one\n'),
    });
    const profile = retake().runs.profile();
    const stop = new vscode.CancellationTokenSource();
    const due: string[][] = [];
    const listener = retake().runs.onDidShow(
      (shown) => shown.kind === 'queued' && due.push(shown.items.map(({ label }) => label)),
    );
    await profile.runHandler(
      new vscode.TestRunRequest([await itemAt(project.root)], undefined, profile, true),
      stop.token,
    );
    const after = (change: () => void, ...wanted: string[]) =>
      watching(async (shown) => {
        change();
        await eventually(() => {
          const latest = new Map(
            shown.flatMap((each) =>
              each.kind === 'result' ? [[each.item.label, each.report.verdict] as const] : [],
            ),
          );
          for (const each of wanted)
            assert.ok([...latest].some(([label, verdict]) => `${label} ${verdict}` === each));
        });
      });
    try {
      await after(() => project.write({ 'z.session.json': reads('two\n') }), 'z changed');
      await after(() => project.write({ 'z.session.json': reads('three\n') }), 'z changed');
      assert.deepEqual(due.at(-1), ['z']);
      // One write may be reported twice, and by the second run the other fixture is the one that failed.
      const next = due.length;
      await after(() => project.write({ 'main.src': 'three\n' }), 'a changed', 'z passed');
      assert.deepEqual(
        due.slice(next).find((labels) => labels.length > 1),
        ['z', 'a'],
      );
    } finally {
      stop.cancel();
      listener.dispose();
    }
  });
});
