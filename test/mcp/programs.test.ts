import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { sh } from '../api/session/support';
import { startRetake } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { hasEnded, pidsIn, until } from '../support/processes';
import { REPOSITORY, TestProject } from '../support/project';
import { Agent, changeIdsIn } from './agent';

const TOKEN = 'made-up-token-0123456789';
const PASSWORD = 'made-up-password';

const TOOL = `case $1 in
  greet) printf 'Name? '; read name; echo "Hello, $name"; echo; echo; echo Bye; cat >/dev/null;;
  login) printf 'Password: '; stty -echo; read password; stty echo; echo; echo "In with $password and $API_TOKEN"; read key;;
esac
`;

describe('retake mcp, on pipes and a terminal', () => {
  let project: TestProject;
  let agent: Agent;
  before(async () => {
    project = TestProject.create({
      'retake.jsonc': '{"programs": {"tool": ["sh", "${retake.root}/tool.sh"]}}',
      'tool.sh': TOOL,
    });
    agent = await Agent.start(project);
  });
  after(() => Agent.closeAll());

  it('describes each tool and each of its inputs', async () => {
    const { tools } = await agent.client.listTools();
    assert.equal(
      tools.map(({ name }) => name).join(' '),
      'start_recording act look save_recording discard_recording replay diff bless check',
    );
    const page = new TestProject(REPOSITORY).read('docs/reference/mcp.md');
    for (const { name, description, inputSchema } of tools) {
      assert.ok(description, name);
      assert.equal(inputSchema.additionalProperties, false, name);
      for (const [key, schema] of Object.entries(inputSchema.properties ?? {})) {
        assert.ok('description' in schema, `${name} ${key}`);
        assert.ok(page.includes(`\`${key}\``), `the reference lacks ${key} of ${name}`);
      }
    }
  });

  it('answers bad input with a tool error that has a remedy', async () => {
    const cases: [string, object, RegExp][] = [
      ['start_recording', { kind: 'pipes', args: ['no-such-program'] }, /no-such-program/],
      ['start_recording', { kind: 'pipes', args: ['true'], url: '/' }, /"url" means nothing.*Remove it/],
      ['start_recording', { kind: 'pipes', args: ['true'], cwd: 'none' }, /not a folder. Correct "cwd"/],
      ['start_recording', { kind: 'pipes', args: ['true'], evn: {} }, /evn/],
      ['start_recording', { kind: 'browser', args: ['true'] }, /told no port/],
      ['look', { recording: 99 }, /99 does not exist. Call start_recording/],
      ['diff', {}, /Call replay first/],
      ['bless', { changes: ['0123456789'] }, /Call replay first/],
      ['replay', { paths: ['none'] }, /none/],
    ];
    for (const [name, input, says] of cases) assert.match(await agent.refusal(name, input), says);
  });

  it('records on pipes, and never replaces a file', async () => {
    const { recording, text } = await agent.record({ kind: 'pipes', args: ['tool', 'greet'] });
    assert.match(text, /Name\?/);
    const refused = (action: object) => agent.refusal('act', { recording, actions: [action] });
    assert.match(await refused({ do: 'click' }), /have no "click". Use one of type/);
    assert.match(await refused({ do: 'type', text: 'Ada' }), /"type" needs "value"/);
    const answer = await agent.act(recording, { do: 'type', value: 'Ada\n' }, { do: 'wait', text: 'Bye' });
    assert.match(answer.text, /Hello, Ada.*Bye.*still running/s);

    assert.match(await agent.refusal('save_recording', { recording, file: 'tool.sh' }), /exists already/);
    assert.equal(project.read('tool.sh'), TOOL);
    const saved = await agent.call('save_recording', { recording, file: 'greet.session.json' });
    assert.match(saved.text, /^Saved greet.session.json\s+Its first replay passed/);
    assert.match(await agent.refusal('look', { recording }), /has been saved/);
  });

  it('blesses only a change that it has shown, and only where it has shown it', async () => {
    project.write({ 'other.session.json': project.read('greet.session.json') });
    project.replace('tool.sh', 'Hello', 'Welcome').replace('tool.sh', 'Bye', 'Farewell');
    const paths = ['greet.session.json'];
    assert.match((await agent.call('replay', { paths })).text, /^1 fixture: 1 changed.*Call diff/s);
    const diff = await agent.call('diff');
    assert.match(diff.text, /-Name\? Hello, Ada\n +\+Name\? Welcome, Ada/);
    const changes = /^Change (\w+).*\n.*Hello/m.exec(diff.text)?.slice(1);
    assert.equal(changeIdsIn(diff).length, 2);

    await agent.call('replay', { paths });
    assert.match(await agent.refusal('bless', { changes }), /you have not read the change/);
    await agent.call('diff', { change: changes?.[0] });
    assert.match((await agent.call('bless', { changes })).text, /^Blessed 1 fixture.*other changes/s);
    assert.match(project.read('greet.session.json'), /Welcome, Ada.*Bye/s);
    assert.doesNotMatch(project.read('other.session.json'), /Welcome/);
  });

  it('cannot bless what diverged, even if it was only changed when it was shown', async () => {
    const [paths, before] = [['greet.session.json'], project.read('greet.session.json')];
    await agent.call('replay', { paths });
    const changes = changeIdsIn(await agent.call('diff'));
    project.replace('tool.sh', 'cat >/dev/null', 'exit 3');
    assert.match(await agent.refusal('bless', { changes }), /no longer replay as you were shown/);

    assert.match((await agent.call('replay', { paths })).text, /1 diverged.*exits 3/s);
    const diff = await agent.call('diff');
    assert.match(diff.text, /\+Farewell/);
    assert.deepEqual(changeIdsIn(diff), []);
    assert.match(await agent.refusal('bless', { changes }), /cannot be blessed: greet.*Fix the program/s);
    assert.equal(project.read('greet.session.json'), before);
  });

  it('records on a terminal, and neither stores nor shows a secret', async () => {
    const start = { kind: 'terminal', args: ['tool', 'login'], width: 70, env: { API_TOKEN: TOKEN } };
    const { recording } = await agent.record(start);
    const { text } = await agent.act(
      recording,
      { do: 'wait', text: 'Password:' },
      { do: 'type', value: `${PASSWORD}\n` },
      { do: 'wait', text: 'In with' },
    );
    assert.match(
      text,
      /The screen:\n {2}Password:\n {2}In with \$\{secret.TYPED_1\} and \$\{secret.API_TOKEN\}/,
    );
    await agent.act(recording, { do: 'press', key: 'Enter' });
    const saved = await agent.call('save_recording', { recording, file: 'login.session.json' });
    assert.match(saved.text, /taken for a password.*first replay passed/s);
    for (const each of [agent.heard, project.read('login.session.json')])
      assert.doesNotMatch(each, /made-up-/);
  });

  it('refuses an empty recording', async () => {
    const { recording } = await agent.record({ kind: 'terminal', args: ['true'] });
    const file = 'empty.session.json';
    assert.match(await agent.refusal('save_recording', { recording, file }), /the recording is empty/);
    assert.ok(!existsSync(project.path(file)));
    await agent.call('discard_recording', { recording });
  });

  it('fails a save whose first replay does not pass', async () => {
    const { recording } = await agent.record({ kind: 'pipes', args: ['sh', '-c', 'echo $$'] });
    const said = await agent.refusal('save_recording', { recording, file: 'varies/pid.session.json' });
    assert.match(said, /pid.session.json: unstable.*add a mask/s);
  });

  it('asks the gate', async () => {
    project.write({ 'gated/b.session.json': shell('true') });
    assert.match((await agent.call('check', { paths: ['gated'] })).text, /^The gate passes/);
    project.write({
      'gated/retake.jsonc': '{"require": ["notes add"]}',
    });
    assert.match(
      await agent.refusal('check', { paths: ['gated'] }),
      /^The gate fails.*"notes add" is required/s,
    );
  });

  it('does not let a change that is too long for an answer be blessed unread', async () => {
    project.write({ 'long.session.json': shell('seq 9000', stdout('none\n')) });
    await agent.call('replay', { paths: ['long.session.json'] });
    const { text } = await agent.call('diff');
    const [change] = /(?<="change": )\w+/.exec(text) ?? [];
    assert.ok(text.length < 10_000);
    assert.match(await agent.refusal('bless', { changes: [change] }), /not read/);
    assert.match((await agent.call('diff', { change })).text, /\\n9000/);
  });
});

describe('retake mcp leaves no process or folder', () => {
  const hanging = (project: TestProject, name: string) =>
    sh(`echo $$ > ${project.path(name)}; echo up; exec sleep 600`);
  afterEach(() => Agent.closeAll());

  it('of a call that is cancelled: an action, a build or a replay', async () => {
    const project = TestProject.create();
    project.write({
      'built/retake.jsonc': JSON.stringify({ build: hanging(project, 'build.pid') }),
      'a.session.json': shell(`echo $$ > ${project.path('replay.pid')}; exec sleep 600`),
    });
    const agent = await Agent.start(project);
    const { recording } = await agent.record({ kind: 'pipes', args: hanging(project, 'act.pid') });
    const calls: [string, string, object][] = [
      ['act', 'act', { recording, actions: [{ do: 'wait', text: 'never' }] }],
      ['build', 'start_recording', { kind: 'pipes', args: ['true'], cwd: 'built' }],
      ['replay', 'replay', {}],
    ];
    for (const [what, name, input] of calls) {
      const cancel = new AbortController();
      const call = agent.call(name, input, cancel.signal);
      const pids = [...(await pidsIn(project.path(`${what}.pid`))), ...agent.processes()];
      cancel.abort();
      await assert.rejects(call);
      await agent.expectNothingLeft(pids);
    }
    assert.match(await agent.refusal('look', { recording }), /discarded, since a call on it was cancelled/);
  });

  for (const signal of ['SIGTERM', 'SIGKILL'] as const)
    it(`after ${signal}`, async () => {
      const project = TestProject.create();
      const agent = await Agent.start(project);
      await agent.record({ kind: 'pipes', args: hanging(project, 'pid') });
      const pids = [agent.pid, ...agent.processes(), ...(await pidsIn(project.path('pid')))];
      process.kill(agent.pid, signal);
      await agent.expectNothingLeft(pids);
    });

  it('when its input ends in the middle of a call, and prints only messages', async () => {
    const project = TestProject.create();
    const { child, done } = startRetake(project, ['mcp'], { input: null });
    const params = { name: 'start_recording', arguments: { kind: 'pipes', args: hanging(project, 'pid') } };
    child.stdin.write(
      `not json ${PASSWORD}\n${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })}\n`,
    );
    const [pid = 0] = await pidsIn(project.path('pid')).finally(() => child.stdin.end());
    const { status, stdout: printed, stderr } = await done;
    assert.equal(status, 0);
    assert.match(printed, /^(?:\{.*"jsonrpc".*\}\n)?$/);
    assert.match(stderr, /^retake: a message could not be handled/);
    assert.ok(!stderr.includes('made-up'));
    await until(() => hasEnded(pid));
  });
});
