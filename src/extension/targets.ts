import * as vscode from 'vscode';
import type { Choice } from '../server/protocol';
import { outputShownBy } from './messages';
import { notify, notifyFailure } from './notices';
import { fixtureOf } from './run-texts';
import { pathOfItem } from './step-items';
import type { Tree } from './tree';

const panels = new Map<vscode.WebviewPanel, string>();

/**
 * A lens passes a URI as text, a title bar a URI, the test tree its items, the Changes view a row,
 * a test message itself, and the palette nothing.
 */
export function targetOf(args: readonly unknown[]): Choice {
  const [first] = args;
  if (typeof first === 'string') return { paths: [fixtureOf(vscode.Uri.parse(first))] };
  if (first instanceof vscode.Uri) return { paths: [fixtureOf(first)] };
  if (typeof first === 'object' && first !== null && 'paths' in first) {
    const { paths, selection, shown } = first as Choice;
    return { paths, selection, shown };
  }
  if (typeof first === 'object' && first !== null && 'message' in first) {
    const { test, message } = first as { test?: vscode.TestItem; message: vscode.TestMessage };
    const path = test ? pathOfItem(test) : message.location?.uri.fsPath;
    return { paths: path === undefined ? [] : [path], shown: outputShownBy(message) };
  }
  const items = args.filter(
    (arg): arg is vscode.TestItem => typeof arg === 'object' && arg !== null && 'id' in arg,
  );
  if (items.length > 0) return { paths: items.map(pathOfItem) };
  const active = activeFile();
  return { paths: active === undefined ? [] : [active] };
}

/** Makes `file` the target of palette commands while `panel` is the active tab. */
export function setPanelTarget(panel: vscode.WebviewPanel, file: string): void {
  panels.set(panel, file);
  panel.onDidDispose(() => panels.delete(panel));
}

/** The file that the active tab shows, be it as text, as a diff or in a player. */
export function activeFile(): string | undefined {
  const { input } = vscode.window.tabGroups.activeTabGroup.activeTab ?? {};
  if (input instanceof vscode.TabInputWebview) return [...panels].find(([panel]) => panel.active)?.[1];
  const uri =
    input instanceof vscode.TabInputTextDiff
      ? input.modified
      : input instanceof vscode.TabInputText
        ? input.uri
        : vscode.window.activeTextEditor?.document.uri;
  return uri && fixtureOf(uri);
}

/** Registers a command that is about exactly one fixture. */
export function registerOnFixture(
  name: string,
  tree: Tree,
  action: (path: string) => Promise<void>,
): vscode.Disposable {
  return vscode.commands.registerCommand(name, async (...args: unknown[]) => {
    const [path, ...others] = tree.fixturesAt(targetOf(args).paths);
    if (path !== undefined && others.length === 0) await action(path).catch(notifyFailure);
    else notify('info', 'This needs one fixture. Open one, or choose one in the Testing view.');
  });
}
