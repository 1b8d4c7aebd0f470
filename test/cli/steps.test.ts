import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { resultFor, retake, retakeJson, stepVerdicts, type JsonReport } from '../support/cli';
import { event, exit, fixtureText, run, shellWith, stdin, stdout, story } from '../support/fixtures';
import { TestProject } from '../support/project';

const OK = exit({ code: 0 });
const A = 'a.session.json';
const file = (path: string, text: string) => event('file', { path, text });
const screen = (text: string) => event('screen', { text });
const TERMINAL = { format: 2, terminal: { cols: 40, rows: 5 } };

function projectOf(fixtures: Record<string, string>): TestProject {
  return TestProject.create(
    Object.fromEntries(Object.entries(fixtures).map(([name, text]) => [`${name}.session.json`, text])),
  );
}

function lineOf(text: string, part: string): number {
  assert.ok(text.includes(part), part);
  return text.slice(0, text.indexOf(part)).split('\n').length;
}

describe('a fixture of several steps', () => {
  const fixtures = {
    state: story('echo milk >list', OK, run('echo eggs >>list'), OK, run('cat list'), stdout('milk\neggs\n')),
    middle: story('true', OK, run('exit 3'), exit({ code: 4 }), run('echo on'), stdout('on\n')),
    moved: story('true', stdout('a\n'), OK, run('echo a')),
    env: shellWith(
      { format: 2, env: { ALL: 'all' } },
      'echo $ALL $OWN',
      stdout('all\n'),
      run('echo $ALL $OWN', { env: { OWN: 'own' } }),
      stdout('all own\n'),
      run('echo $ALL $OWN', { env: { ALL: 'other' } }),
      stdout('other\n'),
      run('echo $ALL $OWN'),
      stdout('all\n'),
    ),
    stdin: story('cat', stdin('1\n'), stdout('1\n'), run('cat'), run('cat'), stdin('3\n'), stdout('3\n')),
    files: story('echo 1 >f', file('f', '1\n'), run('echo 2 >f'), file('f', '2\n')),
    'file-late': story('true', file('f', '1\n'), run('echo 1 >f')),
    outputs: shellWith({ format: 2, outputs: ['*'] }, 'touch f', run('touch g'), file('g', '')),
    once: shellWith({ format: 2, expect: { once: ['a'] } }, 'echo a', stdout('a\n'), run('echo a')),
    missing: story('true', event('run', { args: ['no-such-program'] }), run('true')),
    slow: shellWith({ format: 2, timeout_ms: 2500 }, 'true', run('sleep 60'), run('true')),
    varies: story('echo a', stdout('a\n'), run('echo $$'), stdout('0\n')),
    'format-1': shellWith({ format: 1 }, 'true', run('exit 1')),
    terminal: shellWith(
      TERMINAL,
      'printf "Name? "; read name; echo $name >name',
      screen('Name?\n'),
      stdin('Ada\r'),
      screen('Name? Ada\n'),
      OK,
      run('cat name'),
      screen('Ada\n'),
    ),
    'terminal-middle': shellWith(TERMINAL, 'true', OK, run('exit 1'), OK, run('echo b'), screen('a\n')),
  };
  let report: JsonReport;
  const resultOf = (name: keyof typeof fixtures) => resultFor(report, `${name}.session.json`);
  const verdictsOf = (name: keyof typeof fixtures) => stepVerdicts(report)[`${name}.session.json`];
  before(async () => {
    report = await retakeJson(projectOf(fixtures), ['run']);
  });

  it('runs them in one folder, each with its own variables, input and files', () => {
    assert.equal(verdictsOf('state'), 'passed: passed passed passed');
    assert.equal(verdictsOf('env'), 'passed: passed passed passed passed');
    assert.equal(verdictsOf('stdin'), 'passed: passed passed passed');
    assert.equal(verdictsOf('files'), 'passed: passed passed');
    assert.equal(verdictsOf('terminal'), 'passed: passed passed');
  });

  it('diverges at an exit in the middle, and still runs the rest', () => {
    assert.equal(verdictsOf('middle'), 'diverged: passed diverged passed');
    const { reason, location, steps } = resultOf('middle');
    assert.equal(reason, "exited 4 when recorded, now exits 3\nIn step 2: $ sh -c 'exit 3'");
    assert.equal(location?.line, lineOf(fixtures.middle, '"code": 4') - 2);
    assert.equal(steps?.[1]?.line, lineOf(fixtures.middle, '"exit 3"') - 3);
    assert.equal(verdictsOf('terminal-middle'), 'diverged: passed diverged changed');
  });

  it('does not take what one step does for another', () => {
    assert.equal(verdictsOf('moved'), 'changed: changed changed');
    assert.equal(verdictsOf('file-late'), 'diverged: diverged passed');
  });

  it('holds "outputs" and "once" against the whole run', () => {
    assert.equal(verdictsOf('outputs'), 'diverged: passed diverged');
    assert.match(resultOf('outputs').reason, /"f"/);
    assert.match(resultOf('once').reason, /must appear once, and is printed 2 times/);
  });

  it('names the step that cannot start, hangs or varies', () => {
    assert.equal(verdictsOf('missing'), 'errored: passed errored skipped');
    assert.equal(verdictsOf('slow'), 'errored: passed errored skipped');
    assert.equal(verdictsOf('varies'), 'unstable: passed unstable');
  });

  it('is refused in format 1, where its later steps would never run', async () => {
    assert.equal(resultOf('format-1').verdict, 'errored');
    assert.match(resultOf('format-1').reason, /several steps needs format 2/);
    const project = projectOf({ a: fixtures['format-1'] });
    assert.match((await retake(project, ['record', '--again', '-y', A])).stderr, /needs format 2/);
    assert.equal(project.read(A), fixtures['format-1']);
  });

  it('is refused by a harness, which would run only the first', async () => {
    const project = projectOf({ a: fixtures.state }).write({
      'retake.jsonc': JSON.stringify({ harness: { command: ['touch', 'ran'] } }),
    });
    for (const args of [['run'], ['record', '--again', '-y', A], ['record', A, '--append', '--', 'true']]) {
      const { status, stdout: out, stderr } = await retake(project, args);
      assert.equal(status, 2);
      assert.match(out + stderr, /a harness replays no fixture of several steps/);
    }
    assert.ok(!existsSync(project.path('ran')));
  });

  it('has its failing step in the text, JUnit and annotation reports', async () => {
    const project = projectOf({ a: fixtures.middle });
    const { stdout: text } = await retake(project, ['run', '--github', '--junit', 'r.xml']);
    const line = resultOf('middle').location?.line ?? 0;
    assert.match(text, new RegExp(`In step 2: \\$ sh -c 'exit 3'\n +a.session.json:${line}\n`));
    assert.match(text, new RegExp(`^::error file=a.session.json,line=${line},.*%0AIn step 2: `, 'm'));
    assert.match(project.read('r.xml'), new RegExp(`a.session.json:${line}: exited 4.*\nIn step 2: `));
  });

  it('is blessed by group and whole, each hunk in its own step', async () => {
    const textWith = (first: string, second: string, last: string) =>
      story('echo x', stdout(first), OK, run('echo y'), stdout(second), OK, run('echo x'), stdout(last));
    const project = projectOf({ a: textWith('a\n', 'a\n', 'a\n') });
    const { groups } = await retakeJson(project, ['run']);
    await retake(project, ['bless', '--group', groups.find(({ added }) => added === 'x')?.id ?? '']);
    assert.equal(project.read(A), textWith('x\n', 'a\n', 'x\n'));
    await retake(project, ['bless']);
    assert.equal(project.read(A), textWith('x\n', 'y\n', 'x\n'));
  });

  it('gets a stream or a screen that a step lacked in that step', async () => {
    const project = projectOf({
      a: story('echo 1', run('echo 2 >&2'), run('echo 3'), OK),
      b: shellWith(TERMINAL, 'echo 1', run('echo 2'), OK, run('echo 3')),
    });
    assert.equal((await retake(project, ['bless'])).status, 0);
    assert.deepEqual(Object.values(stepVerdicts(await retakeJson(project, ['run']))), [
      'passed: passed passed passed',
      'passed: passed passed passed',
    ]);
  });

  it('is recorded again with the new exit and text of each step, and nothing else changes', async () => {
    const textWith = (code: number, last: string) =>
      story(
        'cat',
        stdin('in\n'),
        stdout('in\n'),
        OK,
        run('exit 3'),
        exit({ code }),
        run('echo b'),
        stdout(last),
        OK,
      ).replace('"format": 2', '"format": 2,\n    "stdin_closed": true');
    const project = projectOf({ a: textWith(0, 'a\n') });
    const again = (...flags: string[]) => retake(project, ['record', '--again', '-y', A, ...flags]);
    assert.match((await again()).stderr, /in step 2, it succeeded when recorded, now exits 3/);
    assert.match((await again('--', 'true')).stderr, /commands cannot be changed for one run/);
    assert.equal(project.read(A), textWith(0, 'a\n'));
    await again('--allow-failure');
    assert.equal(project.read(A), textWith(3, 'b\n'));
  });

  it('has all its commands in list and doctor', async () => {
    const project = projectOf({
      a: fixtureText(
        { format: 2, args: ['true'] },
        event('run', { args: ['./built'] }),
        event('run', { args: ['no-such-program'] }),
        exit({ code: 1 }),
      ),
    });
    const listed = (await retake(project, ['list'])).stdout;
    assert.match(listed, /^true +1 +- /m);
    assert.match(listed, /^no-such-program +- +1 /m);
    const { problems } = await retakeJson(project, ['doctor']);
    assert.deepEqual(
      problems.filter(({ severity }) => severity === 'error').map(({ line }) => line),
      [lineOf(project.read(A), 'no-such-program') - 1],
    );
  });
});
