import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Serving } from '../../src/model/serving';
import { answer, get } from '../peers/support';
import { CLI, retake, UNSET } from '../support/cli';
import { event, exit, run, shell, stdin, story } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';

const ENV = { API_TOKEN: 'hush-made-up-token' };
const LINK = 'see https://docs.test/a';

describe('retake serve', () => {
  const project = TestProject.create({
    'retake.jsonc': JSON.stringify({
      build: ['false'],
      secrets: ['API_TOKEN'],
      env: { URL: '${peer.api.url}/', OTHER: 'plain' },
      peers: { api: { protocol: 'http', replies: 'absent.mjs' }, tool: { protocol: 'exec' } },
    }),
    'a.session.json': story(
      'exit 9',
      get('/a'),
      stdin('typed\n'),
      answer(LINK),
      exit({ code: 0 }),
      run('exit 9'),
      get('/b', { headers: { authorization: 'Bearer ${secret.API_TOKEN}' } }),
      answer('second'),
      exit({ code: 0 }),
    ),
    'b.session.json': story(
      'true',
      get('/me', { origin: 'https://api.test' }),
      answer('proxied '),
      event('exec', { event: 'call', peer: 'tool', args: ['x'], open: true }),
      event('exec', { event: 'stdout', text: 'child' }),
      event('exec', { event: 'exit', code: 0 }),
    ),
  });

  function start(...flags: string[]) {
    const env = { ...process.env, ...UNSET, ...ENV };
    const child = spawn(process.execPath, [CLI, 'serve', 'a.session.json', ...flags], {
      cwd: project.root,
      env,
    });
    started.push(() => child.kill());
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const status = once(child, 'close').then(() => child.exitCode);
    return { child, status, nextLine: async () => String((await lines.next()).value) };
  }
  const started: (() => void)[] = [];
  after(() => started.forEach((stop) => stop()));

  it('prints JSON, serves all steps with a stand-in for the secret, and passes when stdin closes', async () => {
    const { child, status, nextLine } = start('--json', '--stdin');
    const { peers, env } = JSON.parse(await nextLine()) as Serving;
    const url = peers.api?.url ?? '';
    assert.deepEqual([Object.keys(env), env.URL], [['API_TOKEN', 'PATH', 'URL'], `${url}/`]);
    assert.doesNotMatch(JSON.stringify(env), /hush/);
    assert.equal(await (await fetch(`${url}/a`)).text(), LINK);
    const headers = { authorization: `Bearer ${env.API_TOKEN ?? ''}` };
    assert.equal(await (await fetch(`${url}/b`, { headers })).text(), 'second');
    child.stdin.end();
    assert.deepEqual(JSON.parse(await nextLine()), { verdict: 'passed', reason: '', warnings: [] });
    assert.equal(await status, 0);
    await assert.rejects(fetch(url));
  });

  it('prints lines for a shell, refuses a call that was not recorded, and fails at a signal', async () => {
    const { child, status, nextLine } = start();
    const lines: string[] = [];
    while (!['# ready', 'undefined'].includes(lines.at(-1) ?? '')) lines.push(await nextLine());
    const url = /^# peer api: (.*)/.exec(lines[0] ?? '')?.[1] ?? '';
    assert.ok(lines.includes(`export URL='${url}/'`), lines.join('\n'));
    const refused = await fetch(`${url}/other`, { method: 'DELETE' });
    assert.deepEqual(
      [refused.status, await refused.text()],
      [400, 'retake: now calls DELETE /other, which was not recorded\n'],
    );
    assert.equal(await (await fetch(`${url}/a`)).text(), LINK);
    child.kill('SIGTERM');
    assert.equal(await status, 1);
  });

  it("runs a command behind the proxy and a stand-in, and has that command's status", async function () {
    needsProgram(this, 'curl', '--version');
    const script = 'curl -s https://api.test/me; tool x; exit 7';
    const { status, stdout, stderr } = await retake(project, [
      'serve',
      'b.session.json',
      '--',
      'sh',
      '-c',
      script,
    ]);
    assert.deepEqual(
      [status, stdout, stderr],
      [7, 'proxied child', 'passed b.session.json: the calls were as recorded\n'],
    );
  });

  it('fails if a call is missing, or there is nothing to serve or run', async () => {
    const bare = TestProject.create({ 'a.session.json': shell('true') });
    const cases: [TestProject, string[], number, RegExp][] = [
      [
        project,
        ['a.session.json', '--', 'true'],
        1,
        /^diverged a.session.json: recorded call GET \/a was never made/,
      ],
      [project, ['a.session.json', '--', 'no-such-program'], 2, /cannot start "no-such-program"/],
      [project, ['gone.session.json'], 2, /^errored gone.session.json/],
      [bare, ['a.session.json'], 2, /there is no peer to serve/],
    ];
    for (const [where, args, expected, why] of cases) {
      const { status, stderr } = await retake(where, ['serve', ...args]);
      assert.match(stderr, why);
      assert.equal(status, expected);
    }
  });
});
