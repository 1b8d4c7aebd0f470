import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { retake } from '../support/cli';
import { event, exit, fixtureText } from '../support/fixtures';
import { TestProject } from '../support/project';

describe('retake list', () => {
  const project = TestProject.create({
    'retake.jsonc': '{"build": ["touch", "built"]}',
    'a/1.session.json': fixtureText({ args: ['/bin/notes', 'add', '--tag=x', '--tag=y', 'milk'] }),
    'a/2.session.json': fixtureText({ args: ['notes', 'add', '--due'] }, exit({ code: 2 })),
    'b/3.session.json': fixtureText({ args: ['notes', 'watch'] }, exit({ signal: 'interrupt' })),
  });

  it('counts outcomes by command and flag, and runs nothing', async () => {
    assert.deepEqual(await retake(project, ['list']), {
      status: 0,
      stderr: '',
      stdout: `\
command      succeeds  fails  signal
notes add           1      1       -
  --due             -      1       -
  --tag             1      -       -
notes watch         -      -       1

2 commands in 3 fixtures
`,
    });
    assert.equal(existsSync(project.path('built')), false);
  });

  it('prints Markdown', async () => {
    assert.deepEqual((await retake(project, ['list', '--markdown', 'a'])).stdout.split('\n'), [
      '| Command | Succeeds | Fails | Signal | Flags |',
      '| --- | --: | --: | --: | --- |',
      '| `notes add` | 1 | 1 | - | `--due` (only fails), `--tag` |',
      '',
      '1 command in 2 fixtures',
      '',
    ]);
  });

  it('prints JSON', async () => {
    const counts = { succeeds: 0, fails: 0, signal: 1, skipped: 0 };
    const fixtures = [{ fixture: 'b/3.session.json', outcome: 'signal' }];
    assert.deepEqual(JSON.parse((await retake(project, ['list', '--json', 'b'])).stdout), {
      commands: [{ command: 'notes watch', ...counts, flags: [], fixtures }],
      problems: [],
    });
  });

  it('counts a failure after an interrupt as a signal', async () => {
    const interrupt = event('signal', { signal: 'interrupt' });
    const harnessed = TestProject.create({
      'a.session.json': fixtureText({ args: ['loop', 'monitor'], run_error: 'canceled' }, interrupt),
    });
    assert.match((await retake(harnessed, ['list'])).stdout, /^loop monitor +- +- +1$/m);
  });

  it('keeps recorded text as text in Markdown', async () => {
    const odd = TestProject.create({
      'a.session.json': fixtureText({ args: ['<b>|``\n# \x1b', '--a\\|[b](c)'], skip: 'later' }),
    });
    assert.equal(
      (await retake(odd, ['list', '--markdown'])).stdout.split('\n')[2],
      "| ``` '<b>\\|``⏎# ␛' ``` | - | - | - | 1 | `'--a\\\\\\|[b](c)'` (only skipped) |",
    );
  });

  it('lists the rest beside a fixture that does not parse, and exits 2', async () => {
    const mixed = TestProject.create({
      'a.session.json': '{',
      'b.session.json': fixtureText({ args: ['ls'] }),
    });
    const { status, stdout, stderr } = await retake(mixed, ['list']);
    assert.equal(status, 2);
    assert.match(stdout, /^ls +1 /m);
    assert.match(stderr, /^a\.session\.json:1:\d+: error: /);
  });

  it('exits 2 with no fixture, or with two formats', async () => {
    assert.equal((await retake(TestProject.create(), ['list'])).status, 2);
    assert.equal((await retake(project, ['list', '--json', '--markdown'])).status, 2);
  });
});
