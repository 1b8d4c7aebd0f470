import * as vscode from 'vscode';
import type { Server } from './server';
import type { Tree } from './tree';

/** Dims the results that the server calls outdated. */
export class OutdatedResults {
  private outdated: readonly string[] = [];
  private dimmed = new Set<string>();
  private readonly running = new Set<ReadonlySet<string>>();

  constructor(
    private readonly tree: Tree,
    server: Server,
  ) {
    server.on('retake/fixtureStates', ({ outdated }) => {
      this.outdated = outdated;
      this.dim();
    });
  }

  /** For the length of a run. VS Code would dim the result that is still to come, along with the old one. */
  spare(paths: readonly string[]): vscode.Disposable {
    const run = new Set(paths);
    this.running.add(run);
    return new vscode.Disposable(() => {
      this.running.delete(run);
      for (const path of run) this.dimmed.delete(path);
      this.dim();
    });
  }

  private dim(): void {
    const runs = [...this.running];
    const due = this.outdated.filter((path) => !runs.some((run) => run.has(path)));
    const items = due.flatMap((path) => (this.dimmed.has(path) ? [] : (this.tree.existingItem(path) ?? [])));
    if (items.length > 0) this.tree.controller.invalidateTestResults(items);
    this.dimmed = new Set(due);
  }
}
