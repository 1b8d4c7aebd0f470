import {
  CodeActionKind,
  CodeLensRefreshRequest,
  createConnection,
  DidChangeWatchedFilesNotification,
  FileChangeType,
  TextDocumentSyncKind,
  type ClientCapabilities,
  type Command,
} from 'vscode-languageserver/node';
import { Pool, WORKER_SCRIPT } from '../engine/pool';
import { Actions } from './actions';
import { answerAmending } from './amending';
import { OpenBuffers, pathOf } from './buffers';
import { Channel } from './channel';
import type { Context } from './context';
import { answerDebugging } from './debugging';
import { Diagnostics } from './diagnostics';
import { History } from './history';
import { answerLineCoverage } from './line-coverage';
import { KeptFolders } from './kept-folders';
import { registerMaskedRanges } from './masks';
import { codeLenses, replayAction } from './offers';
import { OwnWrites } from './own-writes';
import { PLAIN_COMMANDS, resultProblems, servePlainCommands } from './plain-client';
import { registerPlayer } from './player';
import type { InitializationOptions } from './protocol';
import { actionsAt } from './quick-fixes';
import { onReadingInitialized, readingCapabilities, registerReading } from './reading/register';
import { Recordings } from './recordings';
import { traitsOf } from './remedy';
import { answerRequests } from './requests';
import { Results } from './results';
import { answerUnnamed } from './unnamed';
import { Watching } from './watching';
import { Workspace } from './workspace';

/** Results arrive by the thousand, and the editor redraws for each notice. */
const STANDINGS_MS = 100;
const FILE_CHANGES = {
  [FileChangeType.Created]: 'created',
  [FileChangeType.Changed]: 'edited',
  [FileChangeType.Deleted]: 'deleted',
} as const;

const connection = createConnection();
const channel = new Channel(connection);
const pool = new Pool(WORKER_SCRIPT);

let client: ClientCapabilities = {};
let folders: string[] = [];
let isInUse = false;
let statesTimer: NodeJS.Timeout | undefined;

const buffers = new OpenBuffers(connection, (paths) =>
  paths.forEach((file) => {
    workspace.touch(file);
    ownWrites.noteOpen(file);
  }),
);
const workspace: Workspace = new Workspace(buffers.read, (change) => {
  const { fixtures, configs } = workspace.discovery;
  if (!isInUse && fixtures.length + configs.length > 0) {
    isInUse = true;
    channel.tell('retake/inUse', {});
  }
  if (change.listChanged) channel.tell('retake/fixturesChanged', { paths: fixtures });
  if (change.edited.length > 0) channel.tell('retake/edited', { paths: change.edited });
  results.update(change);
  diagnostics.update(change);
});
const tellStatesSoon = () => (statesTimer ??= setTimeout(sendStates, STANDINGS_MS));
const diagnostics = new Diagnostics(connection, workspace, tellStatesSoon);
const results = new Results(workspace, tellStatesSoon);
const history = new History(workspace, buffers);
const ownWrites = new OwnWrites();
const kept = new KeptFolders();
const actions = new Actions(workspace, results, buffers, history, pool, ownWrites, kept);
const context: Context = { connection, channel, workspace, results };
const recordings = new Recordings(context, buffers, history);

function sendStates(): void {
  clearTimeout(statesTimer);
  statesTimer = undefined;
  channel.tell('retake/fixtureStates', results.fixtureStates());
  const current = results.current();
  const failures = channel.hasExtension ? [] : current.flatMap(resultProblems);
  diagnostics.showResults([...failures, ...current.flatMap(({ warnings = [] }) => warnings)]);
  if (client.workspace?.codeLens?.refreshSupport)
    connection.sendRequest(CodeLensRefreshRequest.type).catch(() => undefined);
}

connection.onInitialize((params) => {
  const options = params.initializationOptions as Partial<InitializationOptions> | null | undefined;
  client = params.capabilities;
  channel.hasExtension = options?.unsaved !== undefined;
  // Whoever sets this server up in another editor has chosen to, and it runs nothing unasked.
  workspace.trusted = options?.trusted ?? true;
  pool.resize(options?.jobs);
  kept.isWanted = channel.hasExtension;
  buffers.takesVersions = client.workspace?.workspaceEdit?.documentChanges === true;
  if (options?.unsaved) buffers.setUnsaved(options.unsaved);
  else buffers.inferUnsaved();
  // Older clients give only the one root.
  const { rootUri } = params as { rootUri?: string | null };
  const uris = params.workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : undefined);
  folders = uris?.map(pathOf) ?? (channel.hasExtension ? [] : [process.cwd()]);
  return {
    serverInfo: { name: 'Retake' },
    capabilities: {
      ...readingCapabilities(client),
      textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
      codeLensProvider: {},
      codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, CodeActionKind.RefactorRewrite] },
      ...(!channel.hasExtension && { executeCommandProvider: { commands: PLAIN_COMMANDS } }),
      workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
    },
  };
});

connection.onInitialized(() => {
  workspace.setFolders(folders);
  onReadingInitialized(context);
  if (!channel.hasExtension && client.workspace?.didChangeWatchedFiles?.dynamicRegistration) {
    connection.client
      .register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: '**/*' }] })
      .catch(() => undefined);
  }
  if (!client.workspace?.workspaceFolders) return;
  connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
    const gone = removed.map(({ uri }) => pathOf(uri));
    folders = [...folders.filter((folder) => !gone.includes(folder)), ...added.map(({ uri }) => pathOf(uri))];
    workspace.setFolders(folders);
  });
});
connection.onShutdown(() => pool.close().then(() => kept.removeAll()));
// The editor may go away without a word, or end the server with a signal.
process.on('exit', () => kept.removeAll());
for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT']) process.on(signal, () => process.exit(1));

const watching = new Watching(context, ownWrites);
connection.onDidChangeWatchedFiles(({ changes }) => {
  for (const { uri, type } of changes) watching.hear(pathOf(uri), FILE_CHANGES[type]);
});

/** A command with no name is a label. */
function isAvailable({ command }: { command?: Command }): boolean {
  return channel.hasExtension || !command?.command || PLAIN_COMMANDS.includes(command.command);
}

connection.onCodeLens(({ textDocument }) => {
  const file = pathOf(textDocument.uri);
  if (!workspace.isFixture(file)) return [];
  const setting = workspace.projects.settingOf(file);
  return codeLenses(file, results.get(file)?.current, {
    ...traitsOf(workspace.projects.read(file)),
    runsProgram: setting.ok && setting.value.driver.can.runsProgram,
  }).filter(isAvailable);
});
connection.onCodeAction(({ textDocument, range }) => {
  const file = pathOf(textDocument.uri);
  if (!workspace.isFixture(file)) return [];
  // Not every editor shows lenses.
  const replay = channel.hasExtension ? [] : [replayAction(file)];
  return [...actionsAt(context, file, range), ...replay].filter(isAvailable);
});

channel.listen('retake/unsaved', ({ paths }) => buffers.setUnsaved(paths));
channel.listen('retake/jobs', ({ jobs }) => pool.resize(jobs));
channel.answer('retake/openShell', ({ path }) => kept.lend(path) ?? null);
channel.listen('retake/closedShell', ({ folder }) => kept.takeBack(folder));
channel.listen('retake/trusted', () => {
  workspace.trusted = true;
  workspace.refresh();
});
answerRequests(context, { actions, recordings, history, diagnostics, sendStates });
answerUnnamed(context, buffers);
answerDebugging(context);
answerLineCoverage(context, pool, ownWrites);
answerAmending(context, pool, buffers, history);
servePlainCommands(context, actions, history);
registerMaskedRanges(context);
registerReading(context);
registerPlayer(context);

connection.listen();
