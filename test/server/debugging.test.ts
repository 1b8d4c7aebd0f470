import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { WebSocket } from 'ws';
import type { Debuggee } from '../../src/server/protocol';
import { event, exit, fixtureText, shell, stdin, stdout } from '../support/fixtures';
import { until } from '../support/processes';
import { TestProject, type Files } from '../support/project';
import { Client } from './client';

const runId = 1;

/** As a debugger with no breakpoint does. */
function letRun(debuggee: Debuggee): void {
  assert.equal(debuggee.kind, 'node');
  const socket = new WebSocket(debuggee.url);
  const post = (method: string, params = {}) => socket.send(JSON.stringify({ id: 1, method, params }));
  socket.on('error', () => undefined);
  socket.on('message', (data: Buffer) => data.includes('waitingForDisconnect') && socket.close());
  socket.on('open', () => {
    post('NodeRuntime.notifyWhenWaitingForDisconnect', { enabled: true });
    post('Runtime.runIfWaitingForDebugger');
  });
}

describe('the language server, for the debugger and a shell', () => {
  let client: Client;
  let project: TestProject;
  const start = async (files: Files, trusted = true) => {
    project = TestProject.create(files);
    mkdirSync(project.path('.tmp'));
    client = await Client.start(project, { trusted, env: { TMPDIR: project.path('.tmp') } });
    client.onDebuggee = letRun;
  };
  const debug = (name: string) => client.ask('retake/debug', { runId, path: project.path(name) });
  const output = () => client.runEvents.map((each) => (each.kind === 'output' ? each.text : '')).join('');
  afterEach(() => client.stop());

  it('has no time limit, sends no signal to a program that is paused, and leaves nothing to bless', async () => {
    // It is silent for longer than a replay would wait with its signal.
    const script = `setTimeout(() => {
      process.on('SIGINT', () => { console.log('handled'); process.exit(); });
      console.log('ready');
      setInterval(() => {}, 1000);
    }, 2300)`;
    await start({
      'a.session.json': fixtureText(
        { args: ['node', '-e', script], timeout_ms: 1, setup: [['node', '-e', '0']] },
        stdout('ready\n'),
        event('signal', { signal: 'SIGINT' }),
        stdout('old\n'),
      ),
    });
    const pause = (paused: boolean) =>
      client.tell('retake/debugger', { runId, message: { kind: 'paused', paused } });
    let debuggees = 0;
    client.onDebuggee = (debuggee) => {
      debuggees++;
      void pause(true).then(() => letRun(debuggee));
    };
    const done = debug('a.session.json');
    await until(() => output().includes('ready'));
    await pause(false);
    assert.equal(await done, null);
    assert.match(output(), /^handled$/m);
    assert.doesNotMatch(output(), /ws:/);
    assert.equal(debuggees, 1, 'the setup is not debugged');
    assert.equal(await client.ask('retake/report', { path: project.path('a.session.json') }), null);
    assert.deepEqual(readdirSync(project.path('.tmp')), []);
  });

  it('types the keys of a terminal session, and gives a launched program all of its paced input', async () => {
    const script = `process.stdout.write('name? ');
      process.stdin.once('data', (name) => { fs.writeFileSync(process.argv[1], name); process.exit(); })`;
    await start({
      'retake.jsonc': '{"debug": {"cat": "Any"}}',
      'keys.session.json': fixtureText(
        { format: 2, args: ['node', '-e', script, '${retake.root}/name'], terminal: { cols: 40, rows: 5 } },
        event('screen', { lines: ['name?\n'] }),
        stdin('Ada\r'),
        exit({ code: 0 }),
      ),
      'paced.session.json': fixtureText(
        { format: 2, args: ['cat', '-n'], paced: true },
        stdout('first? '),
        stdin('one\n'),
        stdout('second? '),
        stdin('two\n'),
      ),
    });
    assert.equal(await debug('keys.session.json'), null);
    assert.equal(project.read('name'), 'Ada\n');

    const launched: unknown[] = [];
    client.onDebuggee = (debuggee) => {
      if (debuggee.kind === 'launch')
        launched.push(debuggee.configuration, debuggee.args, readFileSync(debuggee.stdin, 'utf8'));
      const message = { kind: 'ended', id: debuggee.id, code: 0, stdout: '', stderr: '' } as const;
      void client.tell('retake/debugger', { runId, message });
    };
    assert.equal(await debug('paced.session.json'), null);
    assert.deepEqual(launched, ['Any', ['-n'], 'one\ntwo\n']);
  });

  it('says why a fixture cannot be debugged', async () => {
    const configs = {
      harness: ['{"harness": {"command": ["true"]}}', /harness replays it/],
      isolated: ['{"network": "isolated"}', /cannot reach into an isolated network/],
      other: ['{}', /started no Node process.*"debug" in retake\.jsonc/],
      build: ['{"build": ["false"]}', /build.*exited 1/],
      missing: ['{"programs": {"sh": ["./nothing"]}, "debug": {"sh": "Any"}}', /"\.\/nothing" not found/],
    } as const;
    const files = Object.entries(configs).flatMap(([name, [config]]): [string, string][] => [
      [`${name}/retake.jsonc`, config],
      [`${name}/a.session.json`, shell('true')],
    ]);
    await start(Object.fromEntries(files));
    for (const [name, [, why]] of Object.entries(configs))
      assert.match((await debug(`${name}/a.session.json`))?.text ?? 'debugged', why);
    assert.ok(!(await client.lenses('harness/a.session.json', 1)).includes('1: Debug'));
  });

  it('debugs nothing in an untrusted workspace', async () => {
    await start({ 'a.session.json': shell('touch "${retake.root}/ran"') }, false);
    await assert.rejects(debug('a.session.json'), /not trusted/);
    assert.ok(!existsSync(project.path('ran')));
  });

  it('keeps the folders of the latest 20 failures, and none once it has stopped', async () => {
    const names = Array.from({ length: 22 }, (_, index) => `${index}.session.json`);
    await start(Object.fromEntries(names.map((name) => [name, shell('touch left; exit 1')])));
    const count = () =>
      readdirSync(project.path('.tmp'), { recursive: true, encoding: 'utf8' }).filter((name) =>
        name.endsWith('left'),
      ).length;
    const open = (name: string) => client.ask('retake/openShell', { path: project.path(name) });
    for (const some of [names.slice(0, 2), names.slice(2), ['2.session.json']]) await client.run(some);
    assert.equal(count(), 20);
    assert.equal(await open('0.session.json'), null);

    await client.write({ '2.session.json': shell('true') });
    await client.run(['2.session.json']);
    assert.equal(count(), 19);
    assert.ok(await open('3.session.json'));
    await client.stop();
    assert.deepEqual(readdirSync(project.path('.tmp')), []);
    client = await Client.start(project);
  });
});
