import * as vscode from 'vscode';
import { nameOf, notify } from './notices';
import { transcriptUri } from './run-texts';
import type { Server } from './server';
import { registerOnFixture } from './targets';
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
    vscode.window.setStatusBarMessage(
      line.includes('\n') ? 'Copied the commands' : 'Copied the command',
      STATUS_MS,
    );
  }

  async function openTranscript(path: string): Promise<void> {
    await vscode.window.showTextDocument(transcriptUri(path, 'recorded'));
  }

  return vscode.Disposable.from(
    registerOnFixture('retake.copyCommand', tree, copyCommand),
    registerOnFixture('retake.openTranscript', tree, openTranscript),
  );
}
