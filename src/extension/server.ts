import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import type { Answer, InitializationOptions, Params, Requests, ToClient, ToServer } from '../server/protocol';
import type { ClientLibrary } from './language-client';
import { jobsSetting } from './settings';

/** The language server: its lifetime, and the extension's end of protocol.ts. */
export class Server implements vscode.Disposable {
  private readonly client: LanguageClient;
  private readonly disposables: { dispose(): unknown }[];
  private readonly notices = new vscode.EventEmitter<{ method: keyof ToClient; params: unknown }>();
  private readonly heard = new Set<keyof ToClient>();
  private toldUnsaved: string | undefined;

  constructor(
    private readonly library: ClientLibrary,
    module: string,
  ) {
    const watcher = vscode.workspace.createFileSystemWatcher('**/*');
    this.client = new library.LanguageClient(
      'retake',
      'Retake',
      { module, transport: library.TransportKind.ipc },
      {
        // A config can make a fixture of a file in any language.
        documentSelector: [{ scheme: 'file' }],
        markdown: { supportHtml: true },
        synchronize: { fileEvents: watcher },
        initializationOptions: (): InitializationOptions => ({
          trusted: vscode.workspace.isTrusted,
          unsaved: unsavedPaths(),
          jobs: jobsSetting(),
        }),
      },
    );
    const tellUnsaved = () => void this.tellUnsaved();
    this.disposables = [
      watcher,
      // A restarted server has been told nothing.
      this.client.onDidChangeState(() => (this.toldUnsaved = undefined)),
      this.notices,
      vscode.workspace.onDidChangeTextDocument(tellUnsaved),
      vscode.workspace.onDidSaveTextDocument(tellUnsaved),
      vscode.workspace.onDidCloseTextDocument(tellUnsaved),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration('retake.jobs'))
          void this.tell('retake/jobs', { jobs: jobsSetting() });
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(() => void this.tell('retake/trusted', {})),
    ];
  }

  start(): Promise<void> {
    return this.client.start();
  }

  stop(): Promise<void> {
    return this.client.dispose();
  }

  dispose(): void {
    vscode.Disposable.from(...this.disposables).dispose();
  }

  async ask<Method extends keyof Requests>(
    method: Method,
    params: Params<Method>,
    token?: vscode.CancellationToken,
  ): Promise<Answer<Method>> {
    await this.tellUnsaved();
    return token ? this.client.sendRequest(method, params, token) : this.client.sendRequest(method, params);
  }

  /** The client keeps one handler for each method, so they are shared out from here. */
  on<Method extends keyof ToClient>(
    method: Method,
    listener: (params: ToClient[Method]) => void,
  ): vscode.Disposable {
    if (!this.heard.has(method)) {
      this.heard.add(method);
      this.disposables.push(
        this.client.onNotification(method, (params: unknown) => this.notices.fire({ method, params })),
      );
    }
    return this.notices.event((notice) => {
      if (notice.method === method) listener(notice.params as ToClient[Method]);
    });
  }

  private async tellUnsaved(): Promise<void> {
    const paths = unsavedPaths();
    if (this.client.state !== this.library.State.Running || paths.join('\0') === this.toldUnsaved) return;
    this.toldUnsaved = paths.join('\0');
    await this.tell('retake/unsaved', { paths });
  }

  tell<Method extends keyof ToServer>(method: Method, params: ToServer[Method]): Promise<void> {
    return this.client.sendNotification(method, params);
  }
}

function unsavedPaths(): string[] {
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file',
  );
  return unsaved.map(({ uri }) => uri.fsPath);
}
