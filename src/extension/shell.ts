import path from 'node:path';
import * as vscode from 'vscode';
import type { ShellSite } from '../server/protocol';
import { mayExecute, nameOf, notify } from './notices';
import type { Runs } from './runs';
import type { Server } from './server';
import { registerOnFixture } from './targets';
import type { Tree } from './tree';

/** "Open a Shell Here": a terminal in the scratch folder of a fixture's failed replay. */
export function registerShells(server: Server, tree: Tree, runs: Runs): vscode.Disposable {
  const folders = new Map<vscode.Terminal, string>();

  async function findSite(fixture: string): Promise<ShellSite | null> {
    const kept = await server.ask('retake/openShell', { path: fixture });
    if (kept) return kept;
    const [report] = await runs.replay([fixture]);
    const site = await server.ask('retake/openShell', { path: fixture });
    if (!site && report)
      notify(
        'info',
        report.verdict === 'passed' || report.verdict === 'skipped'
          ? `${nameOf(fixture)} ${report.verdict === 'passed' ? 'passes' : 'is skipped'}, and only a failed replay keeps its scratch folder.`
          : `${nameOf(fixture)} has no scratch folder, since Retake did not start its program: ${report.reason}`,
      );
    return site;
  }

  return vscode.Disposable.from(
    registerOnFixture('retake.openShell', tree, async (fixture) => {
      const site = mayExecute() ? await findSite(fixture) : null;
      if (!site) return;
      const { folder, env, note } = site;
      const terminal = vscode.window.createTerminal({
        name: `Retake: ${path.basename(fixture)}`,
        cwd: folder,
        // Not the user's profile: a login shell would put other programs before the run's.
        ...(env && { env, strictEnv: true, shellPath: vscode.env.shell, shellArgs: [] }),
        message: note,
        isTransient: true,
      });
      folders.set(terminal, folder);
      terminal.show();
    }),
    vscode.window.onDidCloseTerminal((terminal) => {
      const folder = folders.get(terminal);
      folders.delete(terminal);
      if (folder !== undefined) void server.tell('retake/closedShell', { folder });
    }),
  );
}
