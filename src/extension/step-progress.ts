import * as vscode from 'vscode';
import { nameOf, withoutIcons } from './notices';
import type { Tree } from './tree';

/** Says which step the long fixtures of one run have come to: on their rows, and in the status bar. */
export class StepProgress implements vscode.Disposable {
  private readonly messages = new Map<string, vscode.Disposable>();

  constructor(private readonly tree: Tree) {}

  show(path: string, index: number, count: number): void {
    const [item, text] = [this.tree.existingItem(path), `step ${index + 1} of ${count}`];
    if (item) item.description = text;
    const before = this.messages.get(path);
    this.messages.set(
      path,
      vscode.window.setStatusBarMessage(`$(loading~spin) ${withoutIcons(nameOf(path))}: ${text}`),
    );
    before?.dispose();
  }

  end(path: string): void {
    this.messages.get(path)?.dispose();
    if (this.messages.delete(path)) this.tree.update([path]);
  }

  dispose(): void {
    for (const path of this.messages.keys()) this.end(path);
  }
}
