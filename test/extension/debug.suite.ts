import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { cramFile, event, exit, fixtureText, shell, stdin, stdout } from '../support/fixtures';
import { hasEnded } from '../support/processes';
import {
  closeEditors,
  command,
  eventually,
  itemAt,
  lineOf,
  projectWith,
  replay,
  retake,
  verdictsOf,
  watching,
} from './harness';

const PROGRAM = `#!/usr/bin/env node
import { readFileSync } from 'node:fs';
const input = readFileSync(0, 'utf8').trim();
const file = readFileSync('given.txt', 'utf8');
const answer = await (await fetch(process.env.API + '/a')).text();
let seen = [process.argv[2], input, file, process.env.COLOUR, answer].join();
console.log(seen);
`;

const NODE_PROJECT = {
  'retake.jsonc': JSON.stringify({
    programs: { show: ['${retake.root}/show.mjs'] },
    peers: { api: { protocol: 'http', upstream: 'http://127.0.0.1:1' } },
    env: { API: '${peer.api.url}' },
  }),
  'show.mjs': PROGRAM,
  'a.session.json': fixtureText(
    {
      format: 2,
      args: ['sh', '-c', 'show word'],
      env: { COLOUR: 'red' },
      files: { 'given.txt': { text: 'text' } },
    },
    stdin('typed\n'),
    event('http', { peer: 'api', event: 'request', method: 'GET', path: '/a' }),
    event('http', { event: 'response', status: 200, text: 'served' }),
    stdout('word,typed,text,red,served\n'),
    exit({ code: 0 }),
  ),
};

describe('debugging', function () {
  // The editor's debugger takes long to start on a busy machine.
  this.timeout(120_000);
  const stops: { session: vscode.DebugSession; threadId: number }[] = [];
  let tracking: vscode.Disposable;

  before(() => {
    tracking = vscode.debug.registerDebugAdapterTrackerFactory('*', {
      createDebugAdapterTracker: (session) => ({
        onDidSendMessage(message: { event?: string; body: { threadId: number } }) {
          if (message.event === 'stopped') stops.push({ session, threadId: message.body.threadId });
        },
      }),
    });
  });
  after(async () => {
    tracking.dispose();
    vscode.debug.removeBreakpoints(vscode.debug.breakpoints);
    await closeEditors();
  });

  async function nextStop() {
    const { session, threadId } = await eventually(() => stops.shift() ?? assert.fail('nothing has stopped'));
    const evaluate = async (expression: string) => {
      const { stackFrames } = (await session.customRequest('stackTrace', { threadId })) as {
        stackFrames: { id: number }[];
      };
      const asked = { expression, frameId: stackFrames[0]?.id, context: 'clipboard' };
      return ((await session.customRequest('evaluate', asked)) as { result: string }).result.replace(
        /^['"]|['"]$/g,
        '',
      );
    };
    return { session, evaluate, resume: () => session.customRequest('continue', { threadId }) };
  }

  function breakAt(file: string, text: string): void {
    const at = new vscode.Position(lineOf(readFileSync(file, 'utf8'), text) - 1, 0);
    vscode.debug.addBreakpoints([
      new vscode.SourceBreakpoint(new vscode.Location(vscode.Uri.file(file), at)),
    ]);
  }

  async function debugFromExplorer(file: string): Promise<void> {
    const profile = retake().debug.profile();
    const request = new vscode.TestRunRequest([await itemAt(file)], [], profile);
    await profile.runHandler(request, new vscode.CancellationTokenSource().token);
  }

  it('stops Node at a breakpoint with everything in place, and judges nothing that the debugger did', async () => {
    const project = await projectWith(NODE_PROJECT);
    breakAt(project.path('show.mjs'), 'console.log');
    const { results, output } = await watching(async () => {
      const done = debugFromExplorer(project.path('a.session.json'));
      const { evaluate, resume } = await nextStop();
      assert.equal(await evaluate('seen'), 'word,typed,text,red,served');
      await evaluate('seen = "made up"');
      await resume();
      await done;
    });
    assert.match(output, /^made up$/m);
    assert.deepEqual(verdictsOf(results), ['a passed']);
  });

  it('ends the program and removes its folder when the debugger is stopped', async () => {
    const project = await projectWith(NODE_PROJECT);
    breakAt(project.path('show.mjs'), 'console.log');
    const done = command('retake.debug', vscode.Uri.file(project.path('a.session.json')));
    const { session, evaluate } = await nextStop();
    await evaluate('console.log = () => { for (;;); }');
    const [pid, folder] = [Number(await evaluate('process.pid')), await evaluate('process.cwd()')];
    assert.ok(existsSync(folder) && !hasEnded(pid));
    await vscode.debug.stopDebugging(session);
    assert.deepEqual(await done, []);
    await eventually(() => assert.ok(!existsSync(folder) && hasEnded(pid)));
  });

  it('fills in the launch configuration that the config names', async () => {
    const launch = vscode.workspace.getConfiguration('launch');
    const configurations = [{ name: 'Tiny', type: 'tiny', request: 'launch', stdinFrom: '${retake.stdin}' }];
    await launch.update('configurations', configurations, vscode.ConfigurationTarget.Workspace);
    const project = await projectWith({
      'retake.jsonc': JSON.stringify({
        fixtures: ['*.t', '*.session.json'],
        programs: { greet: ['sh', '${retake.root}/greet.sh'] },
        debug: { greet: 'Tiny', other: 'Missing', true: 'Missing' },
      }),
      'greet.sh': '#!/bin/sh\necho "$1 $(cat) $(cat here.txt) $COLOUR"; exit 3\n',
      'a.t': cramFile(
        '$ mkdir in; cd in; echo file > here.txt',
        '$ said=$(echo piped | COLOUR=red greet \'${env:HOME}\'); echo "$? $said"',
        '3 ${env:HOME} piped file red',
      ),
      'b.session.json': fixtureText({ args: ['true'] }),
    });
    const { results, output } = await watching(async () => {
      const done = debugFromExplorer(project.root);
      await (await nextStop()).resume();
      await done;
    });
    assert.match(output, /^3 \$\{env:HOME\} piped file red$/m);
    assert.deepEqual(verdictsOf(results), ['a.t passed', 'b errored']);
    assert.match(output, /b\.session\.json: cannot be debugged: there is no launch configuration "Missing"/);
  });

  it("opens a shell in a failed run's folder, which stays until the shell closes", async () => {
    const project = await projectWith({
      'retake.jsonc': '{"env": {"COLOUR": "red"}, "programs": {"greet": ["echo", "hello"]}}',
      'a.session.json': shell('echo left > made.txt; echo new', stdout('old\n')),
    });
    const file = project.path('a.session.json');
    // With no result, it replays first.
    assert.deepEqual(await command('retake.openShell', vscode.Uri.file(file)), ['a changed']);
    const terminal = await eventually(
      () =>
        vscode.window.terminals.find(({ name }) => name === 'Retake: a.session.json') ??
        assert.fail('no terminal'),
    );
    const folder = String((terminal.creationOptions as vscode.TerminalOptions).cwd);
    await replay(file);
    terminal.sendText('greet "$COLOUR" "$(cat made.txt)" > said.txt');
    await eventually(() =>
      assert.equal(readFileSync(path.join(folder, 'said.txt'), 'utf8'), 'hello red left\n'),
    );
    terminal.dispose();
    await eventually(() => assert.ok(!existsSync(folder)));
  });
});
