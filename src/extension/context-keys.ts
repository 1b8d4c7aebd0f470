import * as vscode from 'vscode';
import { transcriptUri } from './run-texts';
import type { Server } from './server';
import type { Tree } from './tree';

/** Keeps the context keys that package.json's menus test. */
export function keepContextKeys(server: Server, tree: Tree): vscode.Disposable {
  return server.on('retake/fixtureStates', ({ blessable, unblessable, withDiff, locked = [] }) => {
    const keys = {
      'retake.blessable': tree.withFolders(blessable),
      // The editor's `resourcePath` is the `fsPath` only of a file, and the two differ on Windows.
      'retake.blessableTranscripts': blessable.map((path) => transcriptUri(path, 'actual').path),
      'retake.anyBlessable': blessable.length > 0,
      'retake.unblessable': unblessable,
      'retake.locked': locked,
      'retake.withDiff': withDiff,
    };
    for (const [key, value] of Object.entries(keys))
      void vscode.commands.executeCommand('setContext', key, value);
  });
}
