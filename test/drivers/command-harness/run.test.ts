import assert from 'node:assert/strict';
import path from 'node:path';
import { retakeJson, verdicts, type JsonResult } from '../../support/cli';
import { event, exit, fixtureText, stdin, stdout } from '../../support/fixtures';
import { TestProject } from '../../support/project';

const NAME = 'my dir/a+(1) [x].session.json';
const args = ['app', 'greet'];
const call = (role: string, payload: object) =>
  event('grpc', { method: '/app.Api/Get', event: role, payload });
const RECORDED = fixtureText(
  { args },
  stdin('a'),
  stdin('b\n'),
  call('request', { id: 1 }),
  call('response', {}),
  stdout('hello\n'),
  stdout('world\n'),
  exit({ code: 0 }),
);

/** An update mode that merges stdout into one last event, and prints the copy on one line. `body` runs in between. */
function harness(body: string): string {
  return `
    const fs = require('node:fs');
    const [file, name] = process.argv.slice(2);
    const copy = JSON.parse(fs.readFileSync(file, 'utf8'));
    let lines = ['hello\\n', 'world\\n'];
    copy.events = copy.events.filter(({ kind }) => kind !== 'stdout');
    ${body};
    copy.events.push({ time_ms: 9, kind: 'stdout', data: { lines } });
    fs.writeFileSync(file, JSON.stringify(copy));`;
}

function withHarness(body: string, config: object = {}, fixture = RECORDED): TestProject {
  const command = [process.execPath, 'replay.cjs', '${retake.fixture}', '${retake.name}'];
  return TestProject.create({
    'retake.jsonc': JSON.stringify({ harness: { command }, ...config }, undefined, 2),
    'replay.cjs': harness(body),
    [NAME]: fixture,
  });
}

/** Tries to bless, which must leave the fixture as it is. */
async function assertUnblessed(project: TestProject, verdict: string, reason: RegExp): Promise<JsonResult> {
  const before = project.read(NAME);
  const [result] = (await retakeJson(project, ['bless'])).results;
  assert.equal(result?.verdict, verdict, result?.reason);
  assert.match(result.reason, reason);
  assert.equal(project.read(NAME), before);
  return result;
}

describe('a command harness', () => {
  it("runs in the root with the user's environment, on a copy, and is told the fixture's name", async () => {
    const project = withHarness(`fs.writeFileSync('seen', [file, name, process.env.FROM_USER].join('\\n'))`);
    const report = await retakeJson(project, ['run'], { cwd: 'my dir', env: { FROM_USER: 'yes' } });
    assert.deepEqual(verdicts(report), { [path.basename(NAME)]: 'passed' });
    const [copy = '', ...rest] = project.read('seen').split('\n');
    assert.deepEqual(rest, [NAME, 'yes']);
    assert.equal(path.basename(copy), path.basename(NAME));
    assert.ok(path.isAbsolute(copy) && !copy.startsWith(project.root), copy);
    assert.equal(project.read(NAME), RECORDED);
  });

  it('has changed text blessed as the smallest edit, whatever it did to the copy', async () => {
    const recorded = `\ufeff// why\r\n${RECORDED.replaceAll('  ', '\t').replaceAll('\n', '\r\n')}`;
    const project = withHarness(`lines[1] = 'there\\n'`, {}, recorded);
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [NAME]: 'changed' });
    assert.equal((await retakeJson(project, ['bless'])).status, 0);
    assert.equal(project.read(NAME), recorded.replace('world', 'there'));
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [NAME]: 'passed' });
  });

  it('has a changed run_error blessed in both places', async () => {
    const recorded = fixtureText({ args, run_error: 'old' }, exit({ run_error: 'old' }));
    const project = withHarness(
      `lines = []; copy.metadata.run_error = copy.events[0].data.run_error = 'new'`,
      {},
      recorded,
    );
    assert.equal((await retakeJson(project, ['bless'])).status, 0);
    assert.equal(project.read(NAME), recorded.replaceAll('old', 'new'));
  });

  it('has a run_error blessed that it rewrote only in the exit event', async () => {
    const recorded = fixtureText({ args, run_error: 'old' }, exit({ run_error: 'old' }));
    const project = withHarness(`lines = []; copy.events[0].data.run_error = 'new'`, {}, recorded);
    assert.equal((await retakeJson(project, ['bless'])).status, 0);
    assert.equal(project.read(NAME), recorded.replaceAll('old', 'new'));
  });

  const idle: [string, string][] = [
    ['text', RECORDED],
    ['no stdout', fixtureText({ args })],
    ['stdout as base64', fixtureText({ args }, event('stdout', { base64: '/wA=' }))],
  ];
  for (const [title, fixture] of idle) {
    it(`is errored if it does nothing to a fixture with ${title}`, async () => {
      await assertUnblessed(
        withHarness('', { harness: { command: ['true'] } }, fixture),
        'errored',
        /did not replay/,
      );
    });
  }

  const outcomes: [string, string, string, RegExp][] = [
    ['merges stdin', `copy.events.splice(0, 2, { kind: 'stdin', data: { text: 'ab\\n' } })`, 'passed', /^$/],
    [
      'fails',
      `console.error('no match in ' + file); process.exit(1)`,
      'diverged',
      /^the harness failed: no match in my dir\/a\+/,
    ],
    ['fails in silence', 'process.exit(4)', 'diverged', /^the harness failed: it exited 4/],
    [
      'changes a request',
      'copy.events[2].data.payload.id = 2',
      'diverged',
      /request of \/app\.Api\/Get changed/,
    ],
    [
      'drops a payload',
      'delete copy.events[2].data.payload',
      'diverged',
      /request of \/app\.Api\/Get changed/,
    ],
    [
      'moves a call to another peer',
      `copy.events[2].data.peer = 'b'`,
      'diverged',
      /request of \/app\.Api\/Get changed/,
    ],
    ['drops a call', 'copy.events.splice(2, 2)', 'diverged', /request of \/app\.Api\/Get no longer happens/],
    ['adds a call', 'copy.events.push(copy.events[2])', 'diverged', /has a new request of/],
    ['changes stdin', `copy.events[1].data.text = 'c\\n'`, 'diverged', /stdin event changed/],
    ['changes the arguments', `copy.metadata.args.push('-v')`, 'diverged', /rewrote the command/],
    [
      'changes the exit code',
      'copy.events[4].data.code = 2',
      'diverged',
      /^succeeded when recorded, now exits 2/,
    ],
    ['prints a new panic', `lines.push('panic: oh\\n')`, 'diverged', /now prints a Go panic/],
    [
      'prints other text each time',
      `lines = [require('node:crypto').randomUUID()]`,
      'unstable',
      /Add a mask/,
    ],
    ['leaves broken JSON', `fs.writeFileSync(file, '{'); process.exit(0)`, 'errored', /unreadable copy/],
    ['removes the copy', 'fs.rmSync(file); process.exit(0)', 'errored', /unreadable copy/],
  ];
  for (const [behaviour, body, verdict, reason] of outcomes) {
    it(`is ${verdict} if it ${behaviour}`, async () => {
      await assertUnblessed(withHarness(body), verdict, reason);
    });
  }

  it('compares under masks', async () => {
    await assertUnblessed(
      withHarness(`lines[1] = 'wide\\n'`, { masks: [{ pattern: 'w\\w+' }] }),
      'passed',
      /^$/,
    );
  });

  it('is errored if it hangs, even after it rewrote the copy', async () => {
    const project = withHarness('setInterval(() => {}, 1000)', { timeoutMs: 1000 });
    await assertUnblessed(project, 'errored', /the harness timed out after 1000 ms/);
  });

  it('is errored at the config if the command is missing', async () => {
    const project = withHarness('', { harness: { command: ['./replay-one'] } });
    const result = await assertUnblessed(project, 'errored', /replay-one.*correct the harness's "command"/);
    assert.deepEqual(result.location, { file: 'retake.jsonc', line: 3 });
  });
});
