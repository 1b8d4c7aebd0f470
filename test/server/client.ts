import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { TextDocument } from 'vscode-languageserver-textdocument';
import {
  CancellationToken,
  createProtocolConnection,
  FileChangeType,
  type ApplyWorkspaceEditParams,
  type CodeAction,
  type CodeLens,
  type PublishDiagnosticsParams,
  type TextEdit,
} from 'vscode-languageserver/node';
import type {
  Debuggee,
  Report,
  Requests,
  RunEvent,
  FixtureStates,
  TerminalEvent,
  ToClient,
  ToServer,
} from '../../src/server/protocol';
import { UNSET } from '../support/cli';
import { REPOSITORY, type Files, type TestProject } from '../support/project';

export const SERVER_ENV = { MADE_UP_TOKEN: 'made-up-value' };

/** Speaks to the built server as the extension does, for what needs no editor. */
export class Client {
  fixtureStates: FixtureStates = { blessable: [], unblessable: [], withDiff: [], outdated: [] };
  /** All that its recording terminals have shown. */
  terminal = '';
  /** How often it has said that fixtures are due a replay. */
  dueNotices = 0;
  /** The fixtures that have fallen due, by their names in the project. */
  readonly due = new Set<string>();
  readonly ownOutput: string[] = [];
  /** The messages of each file's diagnostics. */
  readonly diagnostics = new Map<string, string[]>();
  /** All that has happened in its recording terminals. */
  readonly events: TerminalEvent[] = [];
  /** All that its runs have told. */
  readonly runEvents: RunEvent[] = [];
  /** The text of each file with unsaved edits. */
  readonly buffers = new Map<string, string>();
  /** The fixtures that it last listed, by their names in the project. */
  fixtures: string[] = [];
  isInUse = false;
  onDebuggee: (debuggee: Debuggee) => void = () => undefined;
  private version = 0;
  private readonly child;
  private readonly connection;
  private readonly reports = new Map<number, Report[]>();

  private constructor(
    private readonly project: TestProject,
    env: NodeJS.ProcessEnv,
  ) {
    this.child = spawn(process.execPath, [path.join(REPOSITORY, 'dist', 'server.js'), '--stdio'], {
      env: { ...process.env, ...UNSET, ...SERVER_ENV, ...env },
    });
    this.connection = createProtocolConnection(this.child.stdout, this.child.stdin);
  }

  static async start(project: TestProject, { folder = '.', trusted = true, env = {} } = {}): Promise<Client> {
    const client = new Client(project, env);
    const { connection } = client;
    connection.onNotification('retake/fixtureStates', (fixtureStates: FixtureStates) => {
      client.fixtureStates = fixtureStates;
    });
    connection.onNotification('retake/runEvent', ({ runId, event }: ToClient['retake/runEvent']) => {
      client.runEvents.push(event);
      if (event.kind === 'result') client.reports.get(runId)?.push(event.report);
    });
    connection.onNotification('retake/terminal', ({ event }: ToClient['retake/terminal']) => {
      client.events.push(event);
      if (event.kind === 'text') client.terminal += event.text;
    });
    connection.onNotification('retake/due', ({ paths }: ToClient['retake/due']) => {
      client.dueNotices++;
      for (const file of paths) client.due.add(path.relative(project.root, file));
    });
    connection.onNotification('retake/ownOutput', ({ paths }: ToClient['retake/ownOutput']) => {
      client.ownOutput.push(...paths.map((file) => path.relative(project.root, file)));
    });
    connection.onNotification(
      'textDocument/publishDiagnostics',
      ({ uri, diagnostics }: PublishDiagnosticsParams) => {
        client.diagnostics.set(
          path.relative(project.root, fileURLToPath(uri)),
          diagnostics.map(({ message }) => (typeof message === 'string' ? message : message.value)),
        );
      },
    );
    connection.onNotification('retake/fixturesChanged', ({ paths }: ToClient['retake/fixturesChanged']) => {
      client.fixtures = paths.map((file) => path.relative(project.root, file));
    });
    connection.onNotification('retake/debuggee', ({ debuggee }: ToClient['retake/debuggee']) =>
      client.onDebuggee(debuggee),
    );
    connection.onNotification('retake/inUse', () => {
      client.isInUse = true;
    });
    connection.onRequest('workspace/applyEdit', async ({ edit }: ApplyWorkspaceEditParams) => {
      for (const [uri, edits] of Object.entries(edit.changes ?? {})) {
        const name = path.relative(project.root, fileURLToPath(uri));
        const document = TextDocument.create(uri, '', 0, client.buffers.get(name) ?? '');
        await client.type(name, TextDocument.applyEdits(document, edits));
      }
      return { applied: true };
    });
    connection.listen();
    await connection.sendRequest('initialize', {
      processId: process.pid,
      capabilities: { workspace: { workspaceFolders: true } },
      workspaceFolders: [{ name: folder, uri: client.uriOf(folder) }],
      initializationOptions: { trusted, unsaved: [] },
    });
    await connection.sendNotification('initialized', {});
    return client;
  }

  async stop(): Promise<void> {
    await this.connection.sendRequest('shutdown');
    this.connection.dispose();
    this.child.kill();
  }

  ask<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method]['params'],
    token = CancellationToken.None,
  ): Promise<Requests[Method]['answer']> {
    return this.connection.sendRequest(method, params, token);
  }

  tell<Method extends keyof ToServer>(method: Method, params: ToServer[Method]): Promise<void> {
    return this.connection.sendNotification(method, params);
  }

  async run(names: string[], token?: CancellationToken, isPlayed = false): Promise<Report[]> {
    const runId = this.reports.size;
    this.reports.set(runId, []);
    const paths = names.map((name) => this.project.path(name));
    await this.ask('retake/run', { runId, paths, played: isPlayed ? paths : [] }, token);
    return this.reports.get(runId) ?? [];
  }

  /** Writes files, and tells the server as a file watcher would. */
  async write(files: Files): Promise<void> {
    this.project.write(files);
    await this.tellOfChanges(...Object.keys(files));
  }

  /** Gives a file this text in the editor, and does not save it. */
  async type(name: string, text: string): Promise<void> {
    const textDocument = { uri: this.uriOf(name), languageId: '', version: ++this.version, text };
    this.buffers.set(name, text);
    await this.connection.sendNotification('textDocument/didOpen', { textDocument });
    await this.tell('retake/unsaved', {
      paths: [...this.buffers.keys()].map((each) => this.project.path(each)),
    });
  }

  async tellOfChanges(...names: string[]): Promise<void> {
    await this.tellOfEvents(FileChangeType.Changed, ...names);
    await this.ask('retake/refresh', {});
  }

  /** As the editor's watcher does, with no search after it. */
  tellOfEvents(type: FileChangeType, ...names: string[]): Promise<void> {
    const changes = names.map((name) => ({ uri: this.uriOf(name), type }));
    return this.connection.sendNotification('workspace/didChangeWatchedFiles', { changes });
  }

  async lenses(name: string, fromLine = 2): Promise<string[]> {
    const lenses = await this.connection.sendRequest<CodeLens[]>('textDocument/codeLens', {
      textDocument: { uri: this.uriOf(name) },
    });
    return lenses
      .filter(({ range }) => range.start.line + 1 >= fromLine)
      .map(({ range, command }) => `${range.start.line + 1}: ${command?.title ?? ''}`);
  }

  /** The code actions on the first line that holds `text`. */
  actions(name: string, text: string): Promise<CodeAction[]> {
    const line = this.project
      .read(name)
      .split('\n')
      .findIndex((each) => each.includes(text));
    const start = { line, character: 0 };
    return this.connection.sendRequest('textDocument/codeAction', {
      textDocument: { uri: this.uriOf(name) },
      range: { start, end: start },
      context: { diagnostics: [] },
    });
  }

  /** Applies an action's edits to the files, as an editor that then saves them would. */
  async apply({ edit }: CodeAction): Promise<void> {
    const edited = (edit?.documentChanges ?? []).flatMap((change) =>
      'textDocument' in change ? [[change.textDocument.uri, change.edits as TextEdit[]] as const] : [],
    );
    for (const [uri, edits] of [...Object.entries(edit?.changes ?? {}), ...edited]) {
      const name = path.relative(this.project.root, fileURLToPath(uri));
      const text = existsSync(this.project.path(name)) ? this.project.read(name) : '';
      await this.write({ [name]: TextDocument.applyEdits(TextDocument.create(uri, 'json', 0, text), edits) });
    }
  }

  private uriOf(name: string): string {
    return pathToFileURL(this.project.path(name)).href;
  }
}
