import * as vscode from 'vscode';
import { counted, leavesOf, rowsOf, type Row } from './changes-tree';
import { notify } from './notices';
import type { Server } from './server';

/** The Changes view, and stepping through its rows from the keyboard. */
export class ChangesView implements vscode.Disposable {
  rows: Row[] = [];
  readonly view: vscode.TreeView<Row>;
  private readonly changed = new vscode.EventEmitter<undefined>();
  private readonly subscriptions: vscode.Disposable;
  private shown = '';
  /** The index of the leaf last stepped to. Once that is blessed, the next one has it. */
  private position: { index: number; id: string | undefined } | undefined;

  constructor(private readonly server: Server) {
    this.view = vscode.window.createTreeView<Row>('retake.changes', {
      treeDataProvider: {
        onDidChangeTreeData: this.changed.event,
        getTreeItem: (row) => row.item,
        getChildren: (row) => row?.children ?? this.rows,
        getParent: (row) => row.parent,
      },
    });
    this.subscriptions = vscode.Disposable.from(
      this.view,
      this.changed,
      server.on('retake/fixtureStates', () => void this.refresh()),
      vscode.commands.registerCommand('retake.nextChange', () => this.step(1)),
      vscode.commands.registerCommand('retake.previousChange', () => this.step(-1)),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** The row of the change on the cursor's line. */
  rowAtCursor(): Row | undefined {
    const editor = vscode.window.activeTextEditor;
    const isHere = ({ location: { uri, range } }: Row) =>
      uri.fsPath === editor?.document.uri.fsPath && range.start.line === editor.selection.active.line;
    const here = leavesOf(this.rows).filter(isHere);
    return here.find((row) => row.item.id === this.position?.id) ?? here[0];
  }

  private async refresh(): Promise<void> {
    const changes = await this.server.ask('retake/changes', {}).catch(() => ({ groups: [], causes: [] }));
    const key = JSON.stringify(changes);
    if (key === this.shown) return;
    this.shown = key;
    this.rows = rowsOf(changes);
    const { length } = this.rows;
    const files = new Set(this.rows.flatMap((row) => row.paths));
    this.view.badge = length > 0 ? { value: length, tooltip: `${length} to review` } : undefined;
    this.view.description = length > 0 ? `${length} in ${counted(files.size, 'file')}` : undefined;
    this.changed.fire(undefined);
  }

  private async step(direction: 1 | -1): Promise<void> {
    await this.refresh();
    const leaves = leavesOf(this.rows);
    const current = this.rowAtCursor();
    const fallback = (this.position?.index ?? 0) + Math.min(direction, 0);
    const index =
      ((current ? leaves.indexOf(current) + direction : fallback) + leaves.length) % leaves.length;
    const row = leaves[index];
    if (!row) {
      notify('info', 'No change is pending.');
      return;
    }
    this.position = { index, id: row.item.id };
    if (this.view.visible) await this.view.reveal(row, { focus: false });
    await vscode.window.showTextDocument(row.location.uri, { selection: row.location.range });
  }
}
