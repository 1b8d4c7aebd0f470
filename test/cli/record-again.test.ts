import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { recordedOutput } from '../../src/model/channels';
import { retake, retakeJson, startRetake, verdicts } from '../support/cli';
import { event, exit, fixtureText, shell, shellWith, stderr, stdin, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { parsed } from '../support/parsed';
import { hasEnded, pidsIn } from '../support/processes';
import { TestProject } from '../support/project';

const A = 'a.session.json';
const projectOf = (fixture: string, config: object = {}) =>
  TestProject.create({ [A]: fixture, 'retake.jsonc': JSON.stringify(config) });
const again = (project: TestProject, ...more: string[]) =>
  retake(project, ['record', '--again', '--yes', '.', ...more]);
const printed = (project: TestProject, name = A) => recordedOutput(parsed(project.read(name))).stdout;

async function assertRenews(project: TestProject, text: string): Promise<string> {
  const call = await again(project);
  assert.equal(call.status, 0, call.stderr);
  assert.equal(printed(project), text);
  assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [A]: 'passed' });
  return call.stderr;
}

async function assertRefuses(project: TestProject, why: RegExp, ...flags: string[]): Promise<void> {
  const old = project.read(A);
  const call = await again(project, ...flags);
  assert.match(call.stderr, why);
  assert.equal(call.status, 2);
  assert.equal(project.read(A), old);
}

describe('retake record --again, with no terminal', () => {
  it('shows the command and upstreams, and without --yes builds and runs nothing', async () => {
    const peers = { api: { protocol: 'http', upstream: 'http://127.0.0.1:1' } };
    const project = projectOf(fixtureText({ args: ['touch', '${retake.root}/ran'] }), {
      peers,
      build: ['touch', 'ran'],
    });
    const call = await retake(project, ['record', '--again', A]);
    assert.equal(call.status, 2);
    assert.match(
      call.stderr,
      /a\.session\.json: touch \$\{retake\.root\}\/ran\nUpstreams: api at http:\/\/127\.0\.0\.1:1\n.*Pass --yes/,
    );
    assert.equal(existsSync(project.path('ran')), false);
  });

  it('changes only the run, and shows old against new', async () => {
    const textWith = (word: string, mask = '', format = '') =>
      `\ufeff// Kept.
{
\t"metadata": {
\t\t"args": ["sh", "-c", "echo $WORD"], /* too */
\t\t"env": {"WORD": "new"},
\t\t"duration": 1,
\t\t"description": "d\\u00e9j\\u00e0",
\t\t"masks": [{"pattern": "\\\\d+ms"}${mask}],
\t\t"ticket": 1.50,${format}
\t},
\t"events": [
\t\t// The word.
\t\t{"time_ms": 1, "kind": "stdout", "data": {"lines": ["${word}\\n"]}},
\t\t{"time_ms": 900, "kind": "exit", "data": {"code": 0}},
\t],
}
`.replaceAll('\n', '\r\n');
    const project = projectOf(textWith('old'));
    const call = await again(project);
    assert.equal(call.status, 0, call.stderr);
    assert.match(call.stdout, /\[stdout\]\n {2}- {2}old\n {2}\+ {2}new\n/);
    assert.equal(project.read(A), textWith('new', ', "instants"', '\n\t\t"format": 2,'));
  });

  it('leaves the file alone where only timing or masked text differs', async () => {
    const old = shellWith(
      { masks: [{ pattern: '\\d+ms' }] },
      'echo took 2ms',
      stdout('to'),
      stdout('ok 1ms\n'),
    );
    const project = projectOf(old);
    const call = await again(project);
    assert.equal(call.status, 0);
    assert.match(call.stderr, /Left a\.session\.json alone/);
    assert.equal(project.read(A), old);
  });

  it('runs the command after "--", and keeps its own', async () => {
    const project = projectOf(shell('echo own', stdout('own\n')));
    assert.equal((await again(project, '--', 'echo', 'other')).status, 0);
    assert.equal(printed(project), 'other\n');
    assert.deepEqual(parsed(project.read(A)).steps[0].args, ['sh', '-c', 'echo own']);
  });

  it('runs fixtures at once with --jobs, and one refusal holds no other back', async () => {
    const meet = (own: string, other: string) =>
      shell(`cd "\${retake.root}"; touch ${own}; until [ -e ${other} ]; do sleep 0.05; done; echo ${own}`);
    const project = projectOf(meet('a', 'b')).write({
      'b.session.json': meet('b', 'a'),
      '0.session.json': '{',
      '1.session.json': shell('exit 3'),
    });
    const call = await again(project, '--jobs', '2');
    assert.equal(call.status, 2);
    assert.match(call.stderr, /0\.session\.json:1: invalid JSON.*1\.session\.json: left as it was/s);
    assert.deepEqual([printed(project), printed(project, 'b.session.json')], ['a\n', 'b\n']);
  });

  it('feeds the recorded input, and closes stdin where the recording did', async () => {
    const project = projectOf(shellWith({ stdin_closed: true }, 'sort', stdin('b\na\n')));
    await assertRenews(project, 'a\nb\n');
    assert.equal(parsed(project.read(A)).steps[0].stdinClosed, true);
  });

  it('leaves stdin open otherwise', () =>
    assertRefuses(projectOf(shell('read a; read b', stdin('a\n'))), /waits for input/));

  it('answers a new [Y/n] once the recorded input is used up', async () => {
    const script = 'printf "Name: "; read a; printf "Go on? [Y/n] "; read b; echo "$a $b"';
    const project = projectOf(shell(script, stdout('Name: '), stdin('Ada\n')));
    assert.match(await assertRenews(project, 'Name: Go on? [Y/n] Ada y\n'), /^AUTO a\.session\.json: /m);
  });

  it('answers no new [y/N]', () =>
    assertRefuses(projectOf(shell('printf "Wipe? [y/N] "; read a')), /Wipe\? \[y\/N\]/));

  it('sends the recorded signal', async () => {
    const script = 'trap "echo new; exit" INT; echo ready; while :; do sleep 0.05; done';
    const interrupt = event('signal', { signal: 'interrupt' }, 10_000);
    const project = projectOf(
      shell(script.replace('exit', 'exit 0'), stdout('ready\n'), interrupt, stdout('old\n')),
    );
    await assertRenews(project, 'ready\nnew\n');
    assert.deepEqual(
      parsed(project.read(A)).steps[0].events.map(({ kind }) => kind),
      ['stdout', 'signal', 'stdout', 'exit'],
    );
  });

  it('closes stdin after a signal where an empty input says so, and keeps that', async () => {
    const code = `process.on('SIGINT', () => console.log('caught'));
      process.stdin.on('end', () => console.log('new')).resume();
      console.log('ready')`;
    const project = projectOf(
      fixtureText(
        { args: ['node', '-e', code], stdin_closed: true },
        stdout('ready\n'),
        event('signal', { signal: 'interrupt' }, 10_000),
        stdout('caught\n'),
        stdin(''),
        stdout('old\n'),
      ),
    );
    await assertRenews(project, 'ready\ncaught\nnew\n');
    assert.deepEqual(
      parsed(project.read(A)).steps[0].events.map(({ kind }) => kind),
      ['stdout', 'signal', 'stdout', 'stdin', 'stdout', 'exit'],
    );
  });

  describe('keeps the old bytes, even with --allow-failure,', () => {
    const check = (name: string, fixture: string, why: RegExp, config?: object) =>
      it(name, () => assertRefuses(projectOf(fixture, config), why, '--allow-failure'));
    check('after a timeout', shell('echo new; sleep 60'), /timeoutMs/, { timeoutMs: 300 });
    check('if the program is missing', fixtureText({ args: ['./missing'] }), /not found/);
    check(
      'if it cannot start',
      fixtureText({ args: ['./x'], files: { x: { lines: ['#!/missing\n'], mode: '755' } } }),
      /could not be started/,
    );
    check('if the build fails', shell('echo new'), /the build exited 1/, { build: ['false'] });
    check('if setup fails', shell('echo new'), /setup "false" exited 1/, { setup: [['false']] });

    it('when cancelled, and starts no further fixture', async () => {
      const old = shell('echo new; echo $$ > "${retake.root}/pid"; sleep 60');
      const project = projectOf(old).write({ 'b.session.json': shell('touch "${retake.root}/ran"') });
      const { child, done } = startRetake(project, ['record', '--again', '--yes', '--allow-failure', '.']);
      const [pid = 0] = await pidsIn(project.path('pid'));
      child.kill('SIGINT');
      assert.equal((await done).status, 2);
      assert.equal(project.read(A), old);
      assert.deepEqual([hasEnded(pid), existsSync(project.path('ran'))], [true, false]);
    });
  });

  it('keeps an edit to the inputs that was made during the run', async () => {
    const edited = shell('echo edited');
    const project = projectOf(shell('cd "${retake.root}"; cp edited a.session.json; echo new')).write({
      edited,
    });
    assert.match((await again(project)).stderr, /its inputs were edited during the run/);
    assert.equal(project.read(A), edited);
  });

  it('takes a new failure only with --allow-failure', async () => {
    const project = projectOf(shell('echo no >&2; exit 3', stderr('yes\n'), exit({ code: 0 })));
    await assertRefuses(project, /succeeded when recorded, now exits 3.*--allow-failure/);
    assert.equal((await again(project, '--allow-failure')).status, 0);
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [A]: 'passed' });
  });

  it("keeps a server's error when the server is down", async function () {
    needsProgram(this, 'curl', '--version');
    const server = createServer((_, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const project = TestProject.create();
    try {
      const script = `curl -fsS http://127.0.0.1:${(server.address() as AddressInfo).port}/ || exit 1`;
      await retake(project, ['record', A, '--', 'sh', '-c', script]);
    } finally {
      await once(server.close(), 'close');
    }
    assert.match(project.read(A), /404/);
    await assertRefuses(project, /it fails differently: curl: \(7\)/);
  });
});
