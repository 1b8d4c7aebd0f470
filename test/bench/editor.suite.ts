import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { extension, itemAt, replay, retake } from '../extension/harness';
import { TestProject } from '../support/project';
import type { EditorFigures } from './editor';

/** For the editor's own start, and later for the check of every fixture, to be over. */
const SETTLE_MS = 8000;

it('opens 10,000 fixtures, and replays one', async function () {
  this.timeout(120_000);
  const workspace = new TestProject(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? '');
  await delay(SETTLE_MS);
  assert.equal(extension().isActive, false);
  renameSync(workspace.read('fixtures.txt'), workspace.path('suite'));

  const blocks = monitorEventLoopDelay({ resolution: 1 });
  blocks.enable();
  await delay(20);
  const start = performance.now();
  await extension().activate();
  assert.ok(retake().controller.items.size > 0);
  const treeMs = performance.now() - start;
  await delay(SETTLE_MS);
  blocks.disable();

  const { id: file } = await itemAt(workspace.path('suite/0/0.session.json'));
  const times: number[] = [];
  for (let round = 0; round < 31; round++) {
    const before = performance.now();
    assert.equal((await replay(file)).report.verdict, 'passed');
    times.push(performance.now() - before);
    await delay(300);
  }
  const figures: EditorFigures = {
    treeMs,
    blockedMs: blocks.max / 1e6,
    replayMs: times.sort((a, b) => a - b)[15] ?? NaN,
  };
  workspace.write({ 'figures.txt': JSON.stringify(figures) });
});
