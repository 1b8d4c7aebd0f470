import assert from 'node:assert/strict';
import { retake, retakeJson, startRetake } from '../support/cli';
import { shell, shellWith, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';
import { retakeOnTerminal } from '../support/terminal';

const ESC = '\x1b';

describe('reports', () => {
  const project = TestProject.create({
    'a/changed.session.json': shell('echo Total: 5', stdout('Amount: 5\n')),
    'diverged.session.json': shell('false'),
    'errored.session.json': '{',
    'passed.session.json': shell('true'),
    'skipped.session.json': shellWith({ skip: 'later' }, 'false'),
    'unstable.session.json': shell('echo $$'),
  });

  for (const [status, ...args] of [
    [0, 'run', 'passed.session.json', 'skipped.session.json'],
    [1, 'run', 'a'],
    [1, 'run', 'diverged.session.json'],
    [1, 'run', 'unstable.session.json'],
    [2, 'run'],
    [2, 'bless', 'diverged.session.json', 'errored.session.json'],
    [2, 'run', 'passed.session.json', 'missing'],
    [2, 'bless', '--force'],
    [2, 'run', '--watch', '--json'],
    [2, 'run', '--watch', 'missing'],
    [0, 'check', 'diverged.session.json'],
    [2, 'check'],
  ] as const) {
    it(`exit ${status} for "${args.join(' ')}"`, async () => {
      assert.equal((await retake(project, [...args])).status, status);
    });
  }

  it('are one JSON document, with paths from the current folder and no colour', async () => {
    const args = ['run', '.', '../passed.session.json', '--verbose'];
    const report = await retakeJson(project, args, { cwd: 'a', env: { FORCE_COLOR: '1' } });
    const [changed, passed] = report.results;
    assert.deepEqual(
      { ...changed, durationMs: typeof changed?.durationMs, executable: typeof changed?.executable },
      {
        fixture: 'changed.session.json',
        verdict: 'changed',
        reason: '1 line of stdout changed',
        diff: '@@ stdout, line 15 of the fixture @@\n-Amount: 5\n+Total: 5\n',
        durationMs: 'number',
        blessed: false,
        location: { file: 'changed.session.json', line: 15 },
        executable: 'string',
      },
    );
    assert.equal(passed?.fixture, '../passed.session.json');
    const { id } = (await retakeJson(project, ['run', 'a'])).groups[0] ?? {};
    assert.deepEqual(report.groups, [
      { id, removed: 'Amount:', added: 'Total:', fixtures: ['changed.session.json'] },
    ]);
  });

  it('are a JSON document also when no fixture is found', async () => {
    assert.deepEqual(await retakeJson(TestProject.create(), ['run']), {
      status: 2,
      results: [],
      groups: [],
      causes: [],
      problems: [],
    });
  });

  describe('of many fixtures', () => {
    const many = TestProject.create({
      'a.session.json': shell('echo odd', stdout('even\n')),
      'b.session.json': shell('echo Total: 1', stdout('Amount: 1\n')),
      'c.session.json': shell('echo Total: 2; echo; echo Total: 3', stdout('Amount: 2\n\nAmount: 3\n')),
      'd.session.json': shell('exit 2'),
      'e f.session.json': shell('false'),
      'g.session.json': shell('false'),
    });

    it('show each change and each cause once, largest first', async () => {
      const { stdout: text } = await retake(many, ['run']);
      assert.deepEqual(
        text
          .slice(0, text.indexOf('\nRan '))
          .replace(/group \w+/g, 'group ID')
          .split('\n'),
        [
          'changed  Amount: → Total: (group ID, 2 fixtures)',
          '  @@ stdout, line 15 of the fixture @@',
          '  -Amount: 1',
          '  +Total: 1',
          '  b.session.json:15',
          '  c.session.json:15, 17',
          '',
          'changed  even → odd (group ID, 1 fixture)',
          '  @@ stdout, line 15 of the fixture @@',
          '  -even',
          '  +odd',
          '  a.session.json:15',
          '',
          'diverged succeeded when recorded, now exits 1 (2 fixtures)',
          '  e f.session.json:3',
          '  g.session.json:3',
          "  If that is intended, run: retake record --again 'e f.session.json' g.session.json",
          '',
          'diverged succeeded when recorded, now exits 2 (1 fixture)',
          '  d.session.json:3',
          '  If that is intended, run: retake record --again d.session.json',
          '',
        ],
      );
    });

    it('show every diff with --verbose', async () => {
      const { stdout: text } = await retake(many, ['run', '--verbose']);
      assert.deepEqual(text.match(/(?<=^ {2}\+).*/gm), ['odd', 'Total: 1', 'Total: 2', 'Total: 3']);
    });

    it('hold the causes in JSON', async () => {
      const { causes } = JSON.parse((await retake(many, ['run', '--json'])).stdout) as { causes: unknown };
      assert.deepEqual(causes, [
        { reason: 'succeeded when recorded, now exits 1', fixtures: ['e f.session.json', 'g.session.json'] },
        { reason: 'succeeded when recorded, now exits 2', fixtures: ['d.session.json'] },
      ]);
    });
  });

  it('suggest a bless of no more than was shown', async () => {
    assert.match((await retake(project, ['run', 'a'])).stdout, /run: retake bless a\n$/);
  });

  it('hold no colour or progress when redirected, even under CI', async () => {
    const call = await retake(project, ['run'], { env: { CI: '1' } });
    assert.match(
      call.stdout,
      /6 fixtures: 1 passed, 1 changed, 1 unstable, 1 diverged, 1 errored, 1 skipped/,
    );
    assert.deepEqual([call.stdout.includes(ESC), call.stderr], [false, '']);
  });

  it('make control bytes harmless, wherever they come from', async () => {
    const noisy = String.raw`printf '\033[31m]]>\000\302\233'`;
    const noisyProject = TestProject.create({
      [`${ESC}[2J.session.json`]: shell(noisy),
      'b.session.json': shellWith({ setup: [['sh', '-c', `${noisy}; false`]] }, 'true'),
      'c.session.json': shellWith({ skip: `${ESC}[2J` }, 'true'),
    });
    for (const command of ['run', 'bless']) {
      const { stdout: text } = await retake(noisyProject, [command]);
      const pictured = '␛[31m]]>␀‹U+009B›';
      const leads = text.split('\n').flatMap((line) => line.split(pictured).slice(0, -1));
      // The group's title, its diff, and the failed setup's output.
      assert.deepEqual(leads, [`${command === 'run' ? 'changed' : 'blessed'}  + `, '  +', '    ']);
      assert.doesNotMatch(text.replaceAll('\n', ''), /\p{Cc}/u);
    }
  });

  it('keep the exit status when their reader has left', async () => {
    const { child, done } = startRetake(project, ['run', 'missing']);
    const closed = new Promise((resolve) => child.once('exit', resolve));
    child.stderr.destroy();
    await assert.rejects(done, /Premature close/);
    assert.equal(await closed, 2);
  });

  describe('on a terminal', () => {
    before(function () {
      needsProgram(this, 'python3', '--version');
    });

    it('show progress, clear it, and mark the changed words', async () => {
      const { status, shown } = await retakeOnTerminal(project, ['run', 'a']);
      const [progress = '', report = ''] = shown.split(`\r${ESC}[K`);
      assert.equal(status, 1);
      assert.match(progress, /Replaying 0\/1/);
      assert.doesNotMatch(report, /Replaying/);
      assert.ok(report.includes(`${ESC}[31m-${ESC}[7mAmount:${ESC}[27m 5`), report);
      assert.ok(report.includes(`${ESC}[32m+${ESC}[7mTotal:${ESC}[27m 5`), report);
    });

    it('have no colour under NO_COLOR', async () => {
      const { shown } = await retakeOnTerminal(project, ['run', 'a'], { NO_COLOR: '1' });
      assert.match(shown, /^ {2}\+Total: 5/m);
      assert.equal(shown.replaceAll(`${ESC}[K`, '').includes(ESC), false);
    });

    it("are all that reaches it: a program cannot prompt on the user's terminal", async () => {
      const script = "(printf 'Name: ' >/dev/tty; read x </dev/tty) 2>/dev/null || echo none";
      const prompting = TestProject.create({ 'a.session.json': shell(script, stdout('none\n')) });
      const { status, shown } = await retakeOnTerminal(prompting, ['run']);
      assert.deepEqual([status, shown.includes('Name:')], [0, false]);
    });
  });

  it('show a very long line from where it differs, with no part of a credential, and whole if verbose', async () => {
    const [pad, token] = ['x'.repeat(5000), `ghp_${'Q7'.repeat(18)}`];
    const line = (word: string) => `${pad} ${token} ${'-'.repeat(40)} ${word} ${pad}\n`;
    const long = TestProject.create({
      'a.session.json': shell('cat "${retake.root}/printed"', stdout(line('old'))),
      printed: `heading\n${line('new')}`,
    });
    const short = (await retake(long, ['run'])).stdout;
    assert.match(short, /^ {2}-….* old x+… \(--verbose shows the rest\)\n {2}\+heading\n {2}\+….* new x+…/m);
    assert.doesNotMatch(short, /Q7|x{600}/);
    assert.match((await retake(long, ['run', '--verbose'])).stdout, /\+x{5000} .* new x{5000}$/m);
  });
});
