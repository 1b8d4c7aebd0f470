import * as vscode from 'vscode';
import { oneRunAtATime } from './continuous';
import type { Runs } from './runs';
import type { Server } from './server';
import { onSaveSetting } from './settings';
import type { Tree } from './tree';

/** Does what the setting "retake.onSave" asks. */
export function replayOnSave(server: Server, tree: Tree, runs: Runs): vscode.Disposable {
  /** The server has yet to say which fixtures these affect. */
  const saved = new Set<string>();
  const replay = oneRunAtATime((paths) => runs.replay(runs.withoutContinuous(paths)));
  return vscode.Disposable.from(
    vscode.workspace.onDidSaveTextDocument(({ uri }) => {
      if (uri.scheme !== 'file' || !vscode.workspace.isTrusted) return;
      const setting = onSaveSetting(uri);
      if (setting === 'replayAffected') saved.add(uri.fsPath);
      else if (setting === 'replayFixture') replay(tree.fixturesAt([uri.fsPath]));
    }),
    server.on('retake/due', ({ paths, changed }) => {
      if (changed.filter((file) => saved.delete(file)).length > 0) replay(paths);
    }),
  );
}
