import { sep } from 'node:path';
import * as vscode from 'vscode';
import type { StepRow } from '../server/protocol';
import { withoutIcons } from './notices';
import { fixturesUnder, labelOf, outlineOf, type Entry, type Outline } from './outline';
import type { Server } from './server';
import { showSteps } from './step-items';

const FIRST_LINE = new vscode.Range(0, 0, 0, 0);

/** The test items. A folder or a fixture gets its children only when it is expanded, opened or run. */
export class Tree implements vscode.Disposable {
  private fixtures: readonly string[] = [];
  private outline: Outline = { top: [], byPath: new Map() };
  private readonly filled = new WeakSet<vscode.TestItem>();
  private readonly subscriptions: vscode.Disposable;

  private made: vscode.TestController | undefined;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      server.on('retake/fixturesChanged', ({ paths }) => this.show(paths)),
      server.on('retake/edited', ({ paths }) => this.update(paths)),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.made && this.show(this.fixtures)),
      vscode.workspace.onDidOpenTextDocument(({ uri }) => this.open(uri.fsPath)),
    );
  }

  /** It is made when it is first needed, since it brings up the Testing view. */
  get controller(): vscode.TestController {
    if (this.made) return this.made;
    this.made = vscode.tests.createTestController('retake', 'Retake');
    this.made.resolveHandler = (item) => item && this.fill(item);
    this.made.refreshHandler = async () => {
      await this.server.ask('retake/refresh', {});
    };
    return this.made;
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.made?.dispose();
  }

  /** File events can be lost, so whatever is about a whole folder starts with this. */
  async search(): Promise<void> {
    // A server that has died is reported by the request that follows.
    await this.server.ask('retake/search', {}).catch(() => undefined);
  }

  /** The fixtures at or under `paths`; with no `paths`, all of them. */
  fixturesAt(paths?: readonly string[]): string[] {
    // A folder has no entry of its own once all that it holds is one other folder.
    const below = (folder: string) => this.fixtures.filter((each) => each.startsWith(folder + sep));
    const entryAt = (path: string) => this.outline.byPath.get(path) ?? [];
    const entries = paths?.flatMap((path) => this.outline.byPath.get(path) ?? below(path).flatMap(entryAt));
    return [...new Set(fixturesUnder(entries ?? this.outline.top))];
  }

  isFolder(path: string): boolean {
    return this.outline.byPath.get(path)?.children !== undefined;
  }

  /** `paths`, and the folders above them. */
  withFolders(paths: readonly string[]): string[] {
    const all = new Set<string>();
    for (const path of paths) {
      for (let entry = this.outline.byPath.get(path); entry; entry = entry.parent) all.add(entry.path);
    }
    return [...all];
  }

  /** Creates the item if need be. Undefined if there is no such fixture, or no longer. An item's id is its path. */
  item(path: string): vscode.TestItem | undefined {
    const parent = this.outline.byPath.get(path)?.parent;
    const folder = parent && this.item(parent.path);
    if (folder) void this.fill(folder);
    return (folder?.children ?? this.made?.items)?.get(path);
  }

  existingItem(path: string): vscode.TestItem | undefined {
    const parent = this.outline.byPath.get(path)?.parent;
    return (parent ? this.existingItem(parent.path)?.children : this.made?.items)?.get(path);
  }

  /** Returns their items. */
  showSteps(fixture: vscode.TestItem, rows: readonly StepRow[]): vscode.TestItem[] {
    this.filled.add(fixture);
    return showSteps(this.controller, fixture, rows);
  }

  /** Brings the descriptions and steps of fixtures up to date. */
  update(paths: readonly string[]): void {
    const items = paths.flatMap((path) => this.existingItem(path) ?? []);
    void this.describe(items);
    for (const item of items) if (this.filled.has(item)) void this.loadSteps(item);
  }

  /** The gutter shows a run button only for an item that exists. */
  private open(path: string): void {
    const item = this.item(path);
    if (item) void this.fill(item);
  }

  private show(fixtures: readonly string[]): void {
    const roots = (vscode.workspace.workspaceFolders ?? []).map(({ uri, name }) => ({
      path: uri.fsPath,
      name,
    }));
    this.fixtures = fixtures;
    // Sending a long list takes as long as the rest, so it gets a turn of its own.
    setImmediate(() => void vscode.commands.executeCommand('setContext', 'retake.fixtures', fixtures));
    this.outline = outlineOf(fixtures, roots);
    void this.reconcile(this.controller.items, this.outline.top);
    for (const { uri } of vscode.workspace.textDocuments) this.open(uri.fsPath);
  }

  private fill(item: vscode.TestItem): Promise<void> | undefined {
    if (this.filled.has(item)) return undefined;
    this.filled.add(item);
    const entries = this.outline.byPath.get(item.id)?.children;
    return entries ? this.reconcile(item.children, entries) : this.loadSteps(item);
  }

  private async loadSteps(fixture: vscode.TestItem): Promise<void> {
    const rows = await this.server.ask('retake/steps', { path: fixture.id }).catch(() => undefined);
    if (rows) this.showSteps(fixture, rows);
  }

  /** In place, so that items keep their results. The items are there at once; their command lines follow. */
  private reconcile(items: vscode.TestItemCollection, entries: readonly Entry[]): Promise<void> {
    const created: vscode.TestItem[] = [];
    const wanted = entries.map((entry) => {
      const name = labelOf(entry);
      const label = withoutIcons(name);
      let item = items.get(entry.path);
      if (!item) {
        item = this.controller.createTestItem(entry.path, label, vscode.Uri.file(entry.path));
        item.sortText = `${entry.children ? 0 : 1} ${name}`;
        if (entry.children) item.canResolveChildren = true;
        else created.push(Object.assign(item, { range: FIRST_LINE }));
      }
      item.label = label;
      if (entry.children && this.filled.has(item)) void this.reconcile(item.children, entry.children);
      return item;
    });
    items.replace(wanted);
    return this.describe(created);
  }

  private async describe(items: readonly vscode.TestItem[]): Promise<void> {
    if (items.length === 0) return;
    // If the server has just died, its successor reports every fixture as edited, and they are described then.
    const summaries = await this.server
      .ask('retake/summaries', { paths: items.map((item) => item.id) })
      .catch(() => []);
    items.forEach((item, index) => {
      item.description = summaries[index]?.description;
      item.canResolveChildren = summaries[index]?.hasSteps ?? false;
    });
  }
}
