import assert from 'node:assert/strict';
import { resultFor, retake, retakeJson, verdicts, type JsonReport } from '../../support/cli';
import { event, shellWith, stdout } from '../../support/fixtures';
import type { TestProject } from '../../support/project';
import { assertAllPass } from '../support';
import { projectWith, realHasRun, recordScript, storedCalls } from './support';

const exec = (step: string, data: object = {}) => event('exec', { event: step, ...data });
const call = (args: string[], data: object = {}) => exec('call', { peer: 'tool', args, ...data });
const done = exec('exit');
const APPLY = [call(['apply', 'staging']), done];
const SENT = [call(['copy'], { text: 'staging\n' }), done];
const TALK = [
  call(['talk'], { text: 'a\n', open: true }),
  exec('stdout', { text: 're\n' }),
  exec('close'),
  done,
];

/** What the program does now, what was recorded, and the reason that it diverges for. */
const DEPARTURES: Record<string, [script: string, events: typeof APPLY, reason: RegExp]> = {
  argument: ['tool apply production', APPLY, /tool apply changed: args\[\]/],
  subcommand: ['tool delete staging', APPLY, /now calls tool delete, which was not recorded/],
  variable: ['KUBECONFIG=production tool apply staging', APPLY, /changed: env.KUBECONFIG/],
  listed: ['MINE=1 tool apply staging', APPLY, /changed: env.MINE/],
  removed: ['unset AWS_PROFILE; tool apply staging', APPLY, /changed: env.AWS_PROFILE/],
  folder: ['mkdir production; cd production; tool apply staging', APPLY, /changed: cwd/],
  stdin: ['echo production | tool copy', SENT, /changed: text/],
  longer: ['(echo staging; sleep 0.2; echo production) | tool copy', SENT, /changed: text/],
  gained: ['(sleep 0.2; echo production) | tool apply staging', APPLY, /changed: text/],
  unclosed: ['mkfifo f; exec 3<>f; echo staging >&3; tool copy <f', SENT, /changed: open/],
  dialogue: [`printf 'a\\nb\\n' | tool talk`, TALK, /a close to tool talk changed/],
  order: ['tool b; tool a', [call(['a']), done, call(['b']), done], /now calls tool b before tool a/],
  swallowed: ['tool apply staging 2>/dev/null || true', [], /now calls tool apply, which was not recorded/],
};

describe('calls of a child program', () => {
  describe('that are not as recorded', () => {
    let project: TestProject;
    let report: JsonReport;
    before(async () => {
      const files = Object.entries(DEPARTURES).map(
        ([name, [script, events]]) =>
          [`${name}.session.json`, shellWith({ format: 2 }, script, ...events)] as const,
      );
      project = projectWith(
        {},
        {
          peer: { matchEnv: ['MINE'] },
          config: { env: { AWS_PROFILE: 'staging' } },
          files: Object.fromEntries(files),
        },
      );
      report = await retakeJson(project, ['run']);
    });

    for (const [name, [, , expected]] of Object.entries(DEPARTURES)) {
      it(`diverge: ${name}`, () => {
        const { verdict, reason } = resultFor(report, `${name}.session.json`);
        assert.equal(verdict, 'diverged', reason);
        assert.match(reason, expected);
      });
    }

    it('never reach the real program', () => assert.equal(realHasRun(project), false));
  });

  it('are told apart by stdin in any order, with masks and ignored arguments', async () => {
    const copy = (text: string) => [call(['copy', 'tmp.1', 'old'], { text }), exec('stdout', { text }), done];
    const script = 'for x in b a; do echo $x | tool copy tmp.2 new; done';
    const project = projectWith(
      {},
      {
        peer: { order: 'any', ignore: ['args.2'] },
        config: { masks: [{ name: 'file', pattern: String.raw`tmp\.\d` }] },
        files: {
          'a.session.json': shellWith(
            { format: 2 },
            script,
            ...copy('a\n'),
            ...copy('b\n'),
            stdout('b\na\n'),
          ),
        },
      },
    );
    await assertAllPass(project, 1);
  });

  it('may change places if they overlapped', async () => {
    const both = (first: string, second: string) =>
      `mkfifo f; tool ${first} <f >one & exec 3>f; echo b | tool ${second} >two; echo a >&3; exec 3>&-; wait; cat one two`;
    const project = projectWith({ a: both('copy', 'talk') });
    assert.equal(await recordScript(project, 'a'), 'a\nre: b\nbye\n');
    await assertAllPass(project, 1);
  });

  it('are amended offline, and recorded again from the real program', async () => {
    const project = projectWith({ a: 'echo one | tool copy -v >/dev/null' });
    await recordScript(project, 'a');
    const recorded = project.read('a.session.json');
    assert.equal((await retake(project, ['record', '--again', '--yes', 'a.session.json'])).status, 0);
    assert.equal(project.read('a.session.json'), recorded);
    assert.equal(realHasRun(project), true);

    project.write({ 'a.sh': 'echo two | tool copy -q >/dev/null' });
    assert.equal((await retake(project, ['amend', '--yes'])).status, 0);
    assert.deepEqual(storedCalls(project, 'a').slice(0, 2), [
      { peer: 'tool', event: 'call', args: ['copy', '-q'], lines: ['two\n'] },
      { event: 'stdout', lines: ['one\n'] },
    ]);

    project.write({ 'a.sh': 'echo two | tool talk -q >/dev/null' });
    await retake(project, ['amend', '--yes']);
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { 'a.session.json': 'diverged' });
    assert.equal(realHasRun(project), false);
    const again = ['record', '--again', '--yes', '--allow-failure', 'a.session.json'];
    assert.equal((await retake(project, again)).status, 0);
    assert.deepEqual(storedCalls(project, 'a')[1], { event: 'stdout', lines: ['re: two\n', 'bye\n'] });
  });

  it('are stored without their secrets', async () => {
    const secrets = [
      't0ken-9f8e7d6c5b',
      'pw1x',
      'b4re-stdin-77aa',
      'issued-4c3b2a19f0',
      'sh0rt-opt-5566',
      'env-7h6g5f4d3s',
    ];
    const script = [
      `tool say --token ${secrets[0]} --password=${secrets[1]} -p ${secrets[4]}`,
      `echo ${secrets[2]} | tool copy --password-stdin >/dev/null`,
      `key=$(tool run cat "$(dirname "$0")/answer" | cut -d'"' -f4); tool say $key`,
      `TOOL_TOKEN=${secrets[5]} tool say "$PWD/file"`,
    ].join('\n');
    const files = { answer: `{"access_token":"${secrets[3]}"}\n` };
    const project = projectWith({ a: script }, { peer: { credentials: ['p'] }, files });
    await recordScript(project, 'a');
    const stored = project.read('a.session.json');
    assert.deepEqual(
      secrets.filter((secret) => stored.includes(secret)),
      [],
    );
    assert.deepEqual(storedCalls(project, 'a').at(-3)?.args, ['say', '${retake.work}/file']);
    await assertAllPass(project, 1);
  });

  it('are stored without the password of a login, and without credentials in a variable', async () => {
    const project = projectWith({ a: 'TOOL_CREDENTIALS=hush9Xq27LmPz4 tool say login -p hush8Yr31KnQw5' });
    await recordScript(project, 'a');
    assert.doesNotMatch(project.read('a.session.json'), /hush/);
    await assertAllPass(project, 1);
  });

  it('are stored without a secret that comes in two pieces of stdin', async () => {
    const script = [
      'mkfifo answers',
      `(printf 'first\\nkey %.9s' "$KEY"; read -r answer <answers; printf '%s\\n' "$KEY" | cut -c10-) |`,
      '  tool talk | (read -r answer; echo "$answer" >answers; cat >/dev/null)',
    ].join('\n');
    const project = projectWith({ a: script }, { config: { secrets: ['KEY'] } });
    const args = ['record', 'a.session.json', '--', 'sh', project.path('a.sh')];
    const { status, stderr } = await retake(project, args, { env: { KEY: 'Zq99x8Kp2Lm9Vt4Rw7' } });
    assert.equal(status, 0, stderr);
    assert.doesNotMatch(project.read('a.session.json'), /Zq99x8|Vt4Rw7/);
    await assertAllPass(project, 1);
  });

  it('still compare an argument that only may be a secret, and hide an output that is listed as one', async () => {
    const script = (name: string) =>
      `tool run cat "$(dirname "$0")/answer" | wc -l; tool get --secret ${name}`;
    const files = { answer: 'bare-0a1b2c3d4e\n' };
    const project = projectWith({ a: script('staging-db') }, { peer: { credentials: ['stdout'] }, files });
    await recordScript(project, 'a');
    assert.doesNotMatch(project.read('a.session.json'), /bare-0|staging-db/);
    await assertAllPass(project, 1);
    project.write({ 'a.sh': script('production-db') });
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { 'a.session.json': 'diverged' });
  });
});
