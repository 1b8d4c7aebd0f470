import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Retake } from '../../src/extension/main';
import type { Shown } from '../../src/extension/runs';
import { TestProject, type Files } from '../support/project';

/* Helpers for the suites that run inside the extension host. */

export type ShownResult = Extract<Shown, { kind: 'result' }>;

const PATIENCE_MS = 25_000;

export function extension(): vscode.Extension<Retake> {
  const found = vscode.extensions.getExtension<Retake>('retake.retake');
  assert.ok(found);
  return found;
}

export function retake(): Retake {
  return extension().exports;
}

/** VS Code has no event for most of what a test waits for, so `check` is retried until it stops throwing. */
export async function eventually<T>(check: () => T | PromiseLike<T>): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; ;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await delay(25);
    }
  }
}

export function rootNamed(name: string): TestProject {
  const folder = vscode.workspace.workspaceFolders?.find((each) => each.name === name);
  assert.ok(folder, `no workspace folder "${name}"`);
  return new TestProject(folder.uri.fsPath);
}

let projects = 0;

/** A new folder in the first workspace folder, once its fixtures are in the tree. */
export async function projectWith(files: Files): Promise<TestProject> {
  const root = path.join(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? '', `case${++projects}`);
  mkdirSync(root);
  const project = new TestProject(root).write(files);
  await vscode.commands.executeCommand('testing.refreshTests');
  for (const name of Object.keys(files).filter((each) => each.endsWith('.session.json'))) {
    await eventually(() => itemAt(project.path(name)));
  }
  return project;
}

export function childrenOf(items: vscode.TestItemCollection): vscode.TestItem[] {
  return Array.from(items, ([, item]) => item).sort((a, b) =>
    (a.sortText ?? '').localeCompare(b.sortText ?? ''),
  );
}

/** Expands the folders on the way, as a user would. */
export async function itemAt(file: string, items = retake().controller.items): Promise<vscode.TestItem> {
  const item = childrenOf(items).find(({ id }) => file === id || file.startsWith(id + path.sep));
  assert.ok(item, `no test item for ${file}`);
  if (item.id === file) return item;
  await retake().controller.resolveHandler?.(item);
  return itemAt(file, item.children);
}

export async function treeText(items = retake().controller.items, indent = ''): Promise<string> {
  let text = '';
  for (const item of childrenOf(items)) {
    if (item.canResolveChildren) await retake().controller.resolveHandler?.(item);
    text += `${indent}${item.label}${item.description ? `: ${item.description}` : ''}\n`;
    text += await treeText(item.children, `${indent}  `);
  }
  return text;
}

/** Everything that reached a test run while `action` ran. `shown` fills as it goes. */
export async function watching(
  action: (shown: Shown[]) => PromiseLike<unknown>,
): Promise<{ results: ShownResult[]; output: string }> {
  const shown: Shown[] = [];
  const listener = retake().runs.onDidShow((each) => shown.push(each));
  try {
    await action(shown);
  } finally {
    listener.dispose();
  }
  const output = shown.map((each) => (each.kind === 'output' ? each.text : '')).join('');
  return { results: shown.filter((each) => each.kind === 'result'), output };
}

/** Runs tests as Test Explorer does. */
export async function startRun(
  include: string[],
  exclude: string[] = [],
  token = new vscode.CancellationTokenSource().token,
): Promise<void> {
  const itemsAt = (files: string[]) => Promise.all(files.map((file) => itemAt(file)));
  const profile = retake().runs.profile();
  await profile.runHandler(
    new vscode.TestRunRequest(await itemsAt(include), await itemsAt(exclude), profile),
    token,
  );
}

export async function replay(file: string): Promise<ShownResult> {
  const { results } = await watching(() => startRun([file]));
  assert.equal(results.length, 1);
  return results[0] as ShownResult;
}

export function verdictsOf(results: readonly ShownResult[]): string[] {
  return results.map(({ item, report }) => `${item.label} ${report.verdict}`).sort();
}

/** The verdicts of the replays that a command caused. */
export async function command(name: string, ...args: unknown[]): Promise<string[]> {
  return verdictsOf((await watching(() => vscode.commands.executeCommand(name, ...args))).results);
}

export async function open(file: string): Promise<vscode.TextEditor> {
  return vscode.window.showTextDocument(vscode.Uri.file(file), { preview: false });
}

/** Replaces `from` in an editor, and does not save. */
export async function type(editor: vscode.TextEditor, from: string, to: string): Promise<void> {
  const { document } = editor;
  const offset = document.getText().indexOf(from);
  assert.notEqual(offset, -1, `no ${from} in the editor`);
  const range = new vscode.Range(document.positionAt(offset), document.positionAt(offset + from.length));
  assert.ok(await editor.edit((edit) => edit.replace(range, to)));
}

export async function lensesOf(file: string): Promise<string[]> {
  const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>(
    'vscode.executeCodeLensProvider',
    vscode.Uri.file(file),
  );
  return lenses.map((lens) => `${lens.range.start.line + 1}: ${lens.command?.title ?? ''}`);
}

/** The line, counted from 1, on which `needle` first stands. */
export function lineOf(text: string, needle: string): number {
  assert.ok(text.includes(needle));
  return text.slice(0, text.indexOf(needle)).split('\n').length;
}

export async function closeEditors(): Promise<void> {
  for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
    await vscode.window.showTextDocument(document);
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
  }
  await vscode.commands.executeCommand('workbench.action.closeAllEditors');
}
