import * as vscode from 'vscode';
import type { Server } from './server';
import { transcriptUri } from './transcripts';
import type { Tree } from './tree';

/** Keeps the context keys that package.json's menus test, and dims results that are out of date. */
export function followStandings(
  server: Server,
  controller: vscode.TestController,
  tree: Tree,
): vscode.Disposable {
  let dimmed = new Set<string>();
  return server.on('retake/standings', ({ blessable, unblessable, withDiff, outdated }) => {
    const keys = {
      'retake.blessable': tree.withFolders(blessable),
      'retake.blessableTranscripts': blessable.map((path) => transcriptUri(path, 'actual').fsPath),
      'retake.anyBlessable': blessable.length > 0,
      'retake.unblessable': unblessable,
      'retake.withDiff': withDiff,
    };
    for (const [key, value] of Object.entries(keys))
      void vscode.commands.executeCommand('setContext', key, value);

    const newly = outdated
      .filter((path) => !dimmed.has(path))
      .flatMap((path) => tree.existingItem(path) ?? []);
    if (newly.length > 0) controller.invalidateTestResults(newly);
    dimmed = new Set(outdated);
  });
}
