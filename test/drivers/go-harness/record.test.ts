import assert from 'node:assert/strict';
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { recordedOutput } from '../../../src/model/channels';
import { retake, type Call } from '../../support/cli';
import { parsed } from '../../support/parsed';
import { TestProject } from '../../support/project';
import {
  callRetake,
  COMMANDS,
  describeWithGo,
  fixturesOf,
  goTest,
  resultFor,
  SESSIONS,
  stock,
} from './stock';

const ADD = 'items/02_add.json';
const REMOVE = 'remove/02_confirmed.json';

describeWithGo('recording through a Go harness', () => {
  let project: TestProject;
  let daemon: ChildProcess;
  let env: NodeJS.ProcessEnv;
  const record = (args: string[], more: NodeJS.ProcessEnv = {}): Promise<Call> =>
    retake(project, ['record', ...args], { env: { ...env, ...more } });
  const again = (name: string, ...flags: string[]) =>
    record(['--again', '--yes', `${SESSIONS}/${name}`, ...flags]);
  const fixture = (name: string) => parsed(project.read(`${SESSIONS}/${name}`));

  before(async () => {
    project = stock();
    const tools = TestProject.create();
    execFileSync('go', ['build', '-o', tools.path('stock'), './cmd/stock'], { cwd: project.root });
    const child = spawn(tools.path('stock'), ['--server', '127.0.0.1:0', 'serve']);
    daemon = child;
    const [line] = (await once(createInterface(child.stdout), 'line')) as [string];
    env = {
      STOCK_SERVER: line.replace('Listening on ', ''),
      XDG_CACHE_HOME: tools.root,
      GOCACHE: execFileSync('go', ['env', 'GOCACHE'], { encoding: 'utf8' }).trim(),
    };
  });
  after(() => void (daemon as ChildProcess | undefined)?.kill());

  it('renews a fixture whose request changed, for "go test" too, and touches no other', async () => {
    const change = ['By: sign * count}', 'By: 2 * sign * count}'] as const;
    project.replace(COMMANDS, ...change);
    const [before, old] = [fixturesOf(project), fixture(ADD)];
    assert.equal(
      resultFor(await callRetake(project, ['run', `${SESSIONS}/${ADD}`]), ADD).verdict,
      'diverged',
    );

    const call = await again(ADD);
    assert.equal(call.status, 0, call.stderr);
    assert.match(call.stderr, /Upstreams: the live stock\.Inventory/);
    assert.match(call.stdout, /-\s+"by": 40\n\s+\+\s+"by": 80/);
    assert.equal(goTest(project)[ADD], 'pass');
    const { args, env: kept } = fixture(ADD).steps[0];
    assert.deepEqual([args, kept], [old.steps[0].args, old.steps[0].env]);
    assert.deepEqual({ ...fixturesOf(project), [ADD]: before[ADD] }, before);
  });

  it('feeds the recorded input', async () => {
    const name = fixture(REMOVE).steps[0].args.at(-1) ?? '';
    assert.equal(
      (await record([`${SESSIONS}/items/06_stock-up.json`, '--', 'stock', 'add', name, '111'])).status,
      0,
    );
    const call = await again(REMOVE);
    assert.equal(call.status, 0, call.stderr);
    assert.match(recordedOutput(fixture(REMOVE)).stdout, /\d{3} in stock\? \(y\/n\): Removed\.\n$/);
    assert.equal(goTest(project)[REMOVE], 'pass');
  });

  it('records a new fixture, with no secret in its arguments, calls or output', async () => {
    const [name, value] = ['items/07_secret.json', 'Zq7<&>Zq7'];
    project.write({ 'retake.jsonc': '{"secrets": ["PASS", "PIN"]}' });
    const call = await record([`${SESSIONS}/${name}`, '--', 'stock', 'add', value, '1'], {
      PASS: value,
      PIN: 'secret',
    });
    project.write({ 'retake.jsonc': '{}' });
    assert.equal(call.status, 0, call.stderr);
    assert.doesNotMatch(fixture(name).source.text + call.stdout + call.stderr, /Zq7/);
    assert.equal(recordedOutput(fixture(name)).stdout, '${secret.PASS}: 2 in stock\n');
    assert.equal(goTest(project)[name], 'pass');
  });

  it('keeps the old recordings when the daemon is down, unless told otherwise', async () => {
    daemon.kill();
    await once(daemon, 'close');
    const before = fixturesOf(project);
    const call = await again(ADD, `${SESSIONS}/items/05_take-too-many.json`);
    assert.equal(call.status, 2);
    assert.match(
      call.stderr,
      /02_add\.json: left as it was: it succeeded when recorded, now fails: cannot reach/,
    );
    assert.match(call.stderr, /too-many\.json: left as it was: it fails differently: cannot reach/);
    assert.deepEqual(fixturesOf(project), before);

    assert.equal((await again(ADD, '--allow-failure')).status, 0);
    assert.match(fixture(ADD).steps[0].runErrors[0]?.text ?? '', /^cannot reach the daemon/);
  });
});
