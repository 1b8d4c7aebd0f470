import path from 'node:path';
import * as vscode from 'vscode';
import { COMMANDS, type Choice, type PlayerRequest } from '../server/protocol';
import { notifyFailure } from './notices';
import type { Runs } from './runs';
import type { Server } from './server';
import { registerOnFixture, setPanelTarget } from './targets';
import type { Tree } from './tree';

/** One player for each fixture that has been played. */
export function registerPlayers(
  server: Server,
  tree: Tree,
  runs: Runs,
  extension: vscode.Uri,
): vscode.Disposable {
  const players = new Map<string, Player>();
  const refresh = (paths: Iterable<string>) => {
    for (const file of paths) void players.get(file)?.refresh();
  };

  async function play(file: string): Promise<void> {
    const page = await server.ask('retake/playerPage', {});
    const player = players.get(file) ?? open(file, page);
    player.panel.reveal();
    if (await server.ask('retake/lacksVideo', { path: file }))
      await player.whileReplaying(() => runs.replay([file]));
  }

  function open(file: string, page: string): Player {
    const player = new Player(server, file, page);
    setPanelTarget(player.panel, file);
    const icon = (theme: string) => vscode.Uri.joinPath(extension, 'media', `player-${theme}.svg`);
    player.panel.iconPath = { light: icon('light'), dark: icon('dark') };
    player.panel.onDidDispose(() => {
      players.delete(file);
      runs.played.delete(file);
    });
    runs.played.add(file);
    players.set(file, player);
    return player;
  }

  return vscode.Disposable.from(
    registerOnFixture(COMMANDS.play, tree, play),
    server.on('retake/edited', ({ paths }) => refresh(paths)),
    server.on('retake/fixtureStates', () => refresh(players.keys())),
    server.on('retake/fixturesChanged', () => refresh(players.keys())),
    { dispose: () => players.forEach(({ panel }) => void panel.dispose()) },
  );
}

class Player {
  readonly panel: vscode.WebviewPanel;
  private readonly uri: vscode.Uri;
  private shown: string | undefined;
  private isReplaying = false;
  private state: 'idle' | 'asking' | 'overtaken' | 'closed' = 'idle';

  constructor(
    private readonly server: Server,
    readonly file: string,
    page: string,
  ) {
    this.uri = vscode.Uri.file(file);
    this.panel = vscode.window.createWebviewPanel(
      'retake.player',
      `Play ${path.basename(file)}`,
      vscode.ViewColumn.Active,
      {
        enableScripts: true,
        enableForms: false,
        localResourceRoots: [],
        retainContextWhenHidden: true,
      },
    );
    this.panel.onDidDispose(() => (this.state = 'closed'));
    this.panel.onDidChangeViewState(() => void this.refresh());
    this.panel.webview.onDidReceiveMessage((request: PlayerRequest) =>
      this.answer(request).catch(notifyFailure),
    );
    this.panel.webview.html = page;
  }

  /** Says that a replay is under way. A second click on Play starts no other. */
  async whileReplaying(replay: () => Promise<unknown>): Promise<void> {
    if (this.isReplaying) return;
    this.isReplaying = true;
    void this.refresh();
    await replay().finally(() => (this.isReplaying = false));
    await this.refresh();
  }

  /** One request at a time, since a run of many fixtures gives notice ten times a second. */
  async refresh(): Promise<void> {
    if (this.state === 'asking') this.state = 'overtaken';
    if (this.state !== 'idle' || !this.panel.visible) return;
    this.state = 'asking';
    const show = await this.server
      .ask('retake/playerShow', { path: this.file, isReplaying: this.isReplaying })
      .catch((error: unknown) =>
        JSON.stringify({ notice: `The fixture cannot be played: ${String(error)}. Replay it to try again.` }),
      );
    await this.present(show);
  }

  private async present(show: string): Promise<void> {
    if (this.state === 'closed') return;
    const overtaken = this.state === 'overtaken';
    this.state = 'idle';
    // The page starts afresh with each show, so it is not sent the same again.
    if (show !== this.shown) void this.panel.webview.postMessage(show);
    this.shown = show;
    if (overtaken) await this.refresh();
  }

  private async answer(request: PlayerRequest): Promise<unknown> {
    switch (request.kind) {
      case 'ready':
        this.shown = undefined;
        return this.refresh();
      case 'reveal':
        return this.reveal(request.line - 1);
      case 'replay':
      case 'recordAgain':
        return vscode.commands.executeCommand(COMMANDS[request.kind], this.uri);
      case 'bless': {
        const choice: Choice = { paths: [this.file], shown: request.outputId };
        return vscode.commands.executeCommand(COMMANDS.bless, choice);
      }
    }
  }

  /** Beside the player, which keeps the focus. */
  private async reveal(line: number): Promise<void> {
    const visible = vscode.window.visibleTextEditors.find(
      ({ document }) => document.uri.toString() === this.uri.toString(),
    );
    const editor = await vscode.window.showTextDocument(this.uri, {
      viewColumn: visible?.viewColumn ?? vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: true,
    });
    const { range, firstNonWhitespaceCharacterIndex } = editor.document.lineAt(
      Math.min(line, editor.document.lineCount - 1),
    );
    editor.selection = new vscode.Selection(
      range.end,
      range.start.translate(0, firstNonWhitespaceCharacterIndex),
    );
    editor.revealRange(
      new vscode.Range(range.start, range.start),
      vscode.TextEditorRevealType.InCenterIfOutsideViewport,
    );
  }
}
