import path from 'node:path';
import {
  CodeActionKind,
  CodeLensRefreshRequest,
  createConnection,
  FileChangeType,
  TextDocumentSyncKind,
} from 'vscode-languageserver/node';
import { Pool } from '../engine/pool';
import { commandLine } from '../session/display';
import { parseFixture } from '../session/fixture';
import { Actions } from './actions';
import { OpenBuffers, pathOf } from './buffers';
import { Channel } from './channel';
import { Diagnostics } from './diagnostics';
import { LastChange } from './last-change';
import { codeActions, codeLenses } from './offers';
import type { InitializationOptions } from './protocol';
import { Recordings } from './recordings';
import { reportOf } from './report';
import { Results } from './results';
import { recordedTranscriptOf, transcriptOf } from './transcripts';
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
const workerScript = path.join(__dirname, 'worker.js');
const pool = new Pool(workerScript);

const buffers = new OpenBuffers(connection, (paths) => paths.forEach((file) => workspace.touch(file)));
const workspace: Workspace = new Workspace(buffers.read, (change) => {
  if (change.listChanged) channel.tell('retake/fixturesChanged', { paths: workspace.discovery.fixtures });
  if (change.edited.length > 0) channel.tell('retake/edited', { paths: change.edited });
  results.update(change);
  diagnostics.update(change);
});
const diagnostics = new Diagnostics(connection, workspace);

let standingsTimer: NodeJS.Timeout | undefined;
const results = new Results(workspace, () => (standingsTimer ??= setTimeout(tellStandings, STANDINGS_MS)));
const lastChange = new LastChange(workspace, buffers);
const actions = new Actions(workspace, results, buffers, lastChange, pool);
const recordings = new Recordings({
  workspace,
  results,
  buffers,
  lastChange,
  workerScript,
  emit: (terminalId, event) => channel.tell('retake/terminal', { terminalId, event }),
});

function tellStandings(): void {
  clearTimeout(standingsTimer);
  standingsTimer = undefined;
  channel.tell('retake/standings', results.standings());
  connection.sendRequest(CodeLensRefreshRequest.type).catch(() => undefined);
}

let folders: string[] = [];

connection.onInitialize((params) => {
  const options = params.initializationOptions as Partial<InitializationOptions> | undefined;
  workspace.trusted = options?.trusted === true;
  buffers.setUnsaved(options?.unsaved ?? []);
  folders = (params.workspaceFolders ?? []).map(({ uri }) => pathOf(uri));
  return {
    serverInfo: { name: 'Retake' },
    capabilities: {
      textDocumentSync: TextDocumentSyncKind.Incremental,
      codeLensProvider: {},
      codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
      workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
    },
  };
});

connection.onInitialized(() => {
  workspace.setFolders(folders);
  connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
    const gone = removed.map(({ uri }) => pathOf(uri));
    folders = [...folders.filter((folder) => !gone.includes(folder)), ...added.map(({ uri }) => pathOf(uri))];
    workspace.setFolders(folders);
  });
});
connection.onShutdown(() => pool.close());

connection.onDidChangeWatchedFiles(({ changes }) => {
  for (const { uri, type } of changes) workspace.touch(pathOf(uri), FILE_CHANGES[type]);
});

connection.onCodeLens(({ textDocument }) => {
  const file = pathOf(textDocument.uri);
  return workspace.isFixture(file) ? codeLenses(file, results.get(file)?.current) : [];
});
connection.onCodeAction(({ textDocument, range }) => {
  const file = pathOf(textDocument.uri);
  return codeActions(file, results.get(file)?.current, range);
});

channel.listen('retake/unsaved', ({ paths }) => buffers.setUnsaved(paths));
channel.listen('retake/keys', ({ terminalId, keys }) => recordings.press(terminalId, keys));
channel.listen('retake/trusted', () => {
  workspace.trusted = true;
  workspace.refresh();
});

channel.answer('retake/refresh', () => {
  workspace.refresh();
  return null;
});
channel.answer('retake/commandLines', ({ paths }) =>
  paths.map((file) => {
    const source = workspace.read(file);
    const fixture = source.ok ? parseFixture(source.value) : source;
    if (!fixture.ok) return '';
    const [program = '', ...args] = fixture.value.metadata.args;
    return commandLine([path.win32.basename(program), ...args]);
  }),
);
channel.answer('retake/run', async ({ runId, paths }, signal) => {
  await actions.run(paths, signal, (event) => channel.tell('retake/runEvent', { runId, event }));
  tellStandings();
  return null;
});
channel.answer('retake/bless', ({ paths, shown }, signal) => actions.bless(paths, shown, signal));
channel.answer('retake/suggestFile', (params) => recordings.suggestFile(params));
channel.answer('retake/record', (params, signal) => recordings.record(params, signal));
channel.answer('retake/planAgain', ({ paths }) => recordings.plan(paths));
channel.answer('retake/recordAgain', (params, signal) => recordings.recordAgain(params, signal));
channel.answer('retake/undo', () => lastChange.undo());
channel.answer('retake/report', ({ path: file }) => {
  const result = results.get(file)?.current;
  return result ? reportOf(result) : null;
});
channel.answer('retake/transcript', ({ path: file, side }) => {
  if (side === 'old' || side === 'new') return lastChange.transcript(file, side);
  if (side === 'recorded') return recordedTranscriptOf(workspace.read(file));
  const result = results.get(file)?.current;
  return result ? transcriptOf(result, side, workspace.projects) : null;
});

connection.listen();
