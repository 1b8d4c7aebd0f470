import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import {
  createProtocolConnection,
  type ApplyWorkspaceEditParams,
  type CodeAction,
  type Command,
  type InitializeResult,
  type PublishDiagnosticsParams,
  type ShowMessageParams,
  type ShowMessageRequestParams,
} from 'vscode-languageserver/node';
import type { UndoSummary } from '../../src/server/protocol';
import { CLI } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { until } from '../support/processes';
import { TestProject } from '../support/project';

const OLD = shell('echo new', stdout('old\n'));
const LINE = OLD.split('\n').findIndex((line) => line.includes('"old'));

describe('retake lsp, with a client that knows only standard LSP', () => {
  const project = TestProject.create({
    'a.session.json': OLD,
    'b.session.json': OLD,
    'bad.session.json': '{"metadata": {}}',
  });
  const uriOf = (name: string) => pathToFileURL(project.path(name)).href;
  const diagnostics = new Map<string, string[]>();
  const edits: ApplyWorkspaceEditParams[] = [];
  const strangers: string[] = [];
  let child: ReturnType<typeof start>;
  let client: ReturnType<typeof createProtocolConnection>;
  let initialized: InitializeResult;

  const start = () => spawn(process.execPath, [CLI, 'lsp', '--stdio'], { cwd: project.root });
  const execute = ({ command, arguments: args }: Command) =>
    client.sendRequest('workspace/executeCommand', { command, arguments: args });
  const diagnosed = (name: string, ...wanted: string[]) =>
    until(() => JSON.stringify(diagnostics.get(uriOf(name))) === JSON.stringify(wanted));
  async function choose(name: string, title: string): Promise<void> {
    const range = { start: { line: LINE, character: 0 }, end: { line: LINE, character: 0 } };
    const params = { textDocument: { uri: uriOf(name) }, range, context: { diagnostics: [] } };
    const actions = await client.sendRequest<CodeAction[]>('textDocument/codeAction', params);
    for (const { command } of actions)
      assert.ok(
        !command || initialized.capabilities.executeCommandProvider?.commands.includes(command.command),
      );
    const command = actions.find((action) => action.title.startsWith(title))?.command;
    assert.ok(command, `no action "${title}"`);
    await execute(command);
  }
  const open = (name: string, text: string) =>
    client.sendNotification('textDocument/didOpen', {
      textDocument: { uri: uriOf(name), languageId: 'json', version: 1, text },
    });

  before(async () => {
    child = start();
    client = createProtocolConnection(child.stdout, child.stdin);
    client.onNotification(
      'textDocument/publishDiagnostics',
      ({ uri, diagnostics: list }: PublishDiagnosticsParams) => {
        diagnostics.set(
          uri,
          list.map(
            ({ range, message }) => `${range.start.line}: ${typeof message === 'string' ? message : ''}`,
          ),
        );
      },
    );
    client.onRequest('workspace/applyEdit', (params: ApplyWorkspaceEditParams) => ({
      applied: edits.push(params) > 0,
    }));
    client.onUnhandledNotification(({ method }) => method.startsWith('retake/') && strangers.push(method));
    client.listen();
    initialized = await client.sendRequest('initialize', {
      processId: null,
      rootUri: uriOf('.'),
      capabilities: {},
    });
    await client.sendNotification('initialized', {});
  });
  after(() => child.kill());

  it('publishes the faults of fixtures', () =>
    diagnosed('bad.session.json', '0: "metadata.args" is missing. Add it.'));

  it('replays, shows the change as a diagnostic, and blesses a saved file on disk', async () => {
    await open('a.session.json', OLD);
    await choose('a.session.json', 'Replay');
    await diagnosed('a.session.json', `${LINE}: changed: stdout changed\nrecorded: old\nreplayed: new`);
    await choose('a.session.json', 'Bless');
    assert.equal(project.read('a.session.json'), OLD.replace('"old', '"new'));
    await diagnosed('a.session.json');
    await execute({ title: '', command: 'retake.undo' });
    assert.equal(project.read('a.session.json'), OLD);
  });

  it('undoes the change that the user picks from the history, or that an argument names', async () => {
    client.onRequest(
      'window/showMessageRequest',
      ({ actions }: ShowMessageRequestParams): unknown => actions?.[0],
    );
    const { change } = (await execute({ title: '', command: 'retake.history' })) as UndoSummary;
    assert.equal(project.read('a.session.json'), OLD.replace('"old', '"new'));
    await execute({ title: '', command: 'retake.undo', arguments: [{ change }] });
    assert.equal(project.read('a.session.json'), OLD);
  });

  it('names the error that keeps it from blessing', async () => {
    const messages: string[] = [];
    client.onNotification(
      'window/showMessage',
      ({ message }: ShowMessageParams) => void messages.push(message),
    );
    await execute({ title: '', command: 'retake.bless', arguments: [uriOf('bad.session.json')] });
    assert.match(messages.join('\n'), /bad\.session\.json:1: .*"metadata.args" is missing/);
  });

  it('blesses an unsaved buffer by a workspace edit', async () => {
    await open('b.session.json', OLD.replace('"old', '"typed'));
    await choose('b.session.json', 'Replay');
    await choose('b.session.json', 'Bless the');
    assert.deepEqual(
      edits.map(({ edit }) => edit.changes?.[uriOf('b.session.json')]?.map(({ newText }) => newText.trim())),
      [['"new\\n"']],
    );
    assert.equal(project.read('b.session.json'), OLD);
  });

  it("sends none of the extension's notices, and exits when told", async () => {
    assert.deepEqual(strangers, []);
    await client.sendRequest('shutdown');
    await client.sendNotification('exit');
    assert.deepEqual(await once(child, 'exit'), [0, null]);
  });
});
