import * as vscode from 'vscode';
import { AFTER_FIX_COMMAND } from '../server/protocol';
import { nameOf, notify } from './notices';
import type { Runs } from './runs';

/** The editor leaves a quick fix unsaved, and `retake run` would go on failing with a config that is so. */
export function followFixes(runs: Runs): vscode.Disposable {
  return vscode.commands.registerCommand(AFTER_FIX_COMMAND, async (fixture: string, ...others: string[]) => {
    for (const uri of others) {
      const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
      if (document.isDirty && !(await document.save()))
        notify(
          'warning',
          `${nameOf(document.uri.fsPath)} has the fix, but could not be saved. Save it yourself.`,
        );
    }
    await runs.replay([vscode.Uri.parse(fixture).fsPath]);
  });
}
