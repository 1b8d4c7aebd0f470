import * as vscode from 'vscode';
import { nameOf, notify, notifyFailure } from './notices';
import type { Server } from './server';
import { targetOf } from './targets';
import { transcriptUri } from './transcripts';
import type { Tree } from './tree';

const STATUS_MS = 4000;

/** Neither command runs anything, so both work in an untrusted workspace. */
export function registerReadingCommands(server: Server, tree: Tree): vscode.Disposable {
  async function copyCommand(path: string): Promise<void> {
    const line = await server.ask('retake/shellCommand', { path });
    if (line === null) {
      notify('warning', `Nothing was copied, because ${nameOf(path)} is invalid. See the Problems view.`);
      return;
    }
    await vscode.env.clipboard.writeText(line);
    vscode.window.setStatusBarMessage('Copied the command', STATUS_MS);
  }

  async function openTranscript(path: string): Promise<void> {
    await vscode.window.showTextDocument(transcriptUri(path, 'recorded'));
  }

  const register = (name: string, action: (path: string) => Promise<void>) =>
    vscode.commands.registerCommand(name, async (...args: unknown[]) => {
      const [path, ...others] = tree.fixturesAt(targetOf(args).paths);
      if (path !== undefined && others.length === 0) await action(path).catch(notifyFailure);
      else notify('info', 'This needs one fixture. Open one, or choose one in the Testing view.');
    });
  return vscode.Disposable.from(
    register('retake.copyCommand', copyCommand),
    register('retake.openTranscript', openTranscript),
  );
}
